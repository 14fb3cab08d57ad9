flopworth_module(cpu SOURCES cpu_device.cpp LIBRARIES flopworth_highway)

# These two load their library by name at run time, and need only its header here.
find_path(CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas)
if(CBLAS_INCLUDE_DIR)
  flopworth_module(cblas SOURCES cblas.cpp)
  target_include_directories(cblas_module SYSTEM PRIVATE ${CBLAS_INCLUDE_DIR})
endif()

find_path(FFTW_INCLUDE_DIR fftw3.h)
if(FFTW_INCLUDE_DIR)
  flopworth_module(fftw SOURCES fftw.cpp)
  target_include_directories(fftw_module SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
endif()

find_path(EIGEN_INCLUDE_DIR Eigen/SparseCore PATH_SUFFIXES eigen3)
if(EIGEN_INCLUDE_DIR)
  flopworth_module(eigen SOURCES eigen.cpp LIBRARIES OpenMP::OpenMP_CXX)
  target_include_directories(eigen_module SYSTEM PRIVATE ${EIGEN_INCLUDE_DIR})
endif()

find_path(ONEDNN_INCLUDE_DIR dnnl.hpp)
find_library(ONEDNN_LIBRARY dnnl)
if(ONEDNN_INCLUDE_DIR AND ONEDNN_LIBRARY)
  flopworth_module(onednn SOURCES onednn.cpp LIBRARIES ${ONEDNN_LIBRARY})
  target_include_directories(onednn_module SYSTEM PRIVATE ${ONEDNN_INCLUDE_DIR})
endif()
