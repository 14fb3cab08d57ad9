find_package(CUDAToolkit 12)
if(NOT TARGET CUDA::nvrtc OR NOT TARGET CUDA::cuda_driver)
  flopworth_omit_modules("no CUDA Toolkit 12 or newer with NVRTC was found (-DCUDAToolkit_ROOT=PATH)"
                         cuda cublas cublaslt cufft cusparse cudnn cub)
  return()
endif()
include_directories(SYSTEM ${CUDAToolkit_INCLUDE_DIRS})

# The toolkit's libraries are loaded by name. Where they are not on the loader's path, this directory
# is among those searched.
get_filename_component(directory ${CUDA_nvrtc_LIBRARY} DIRECTORY)
set(FLOPWORTH_CUDA_LIBRARY_DIR ${directory} CACHE PATH "Where the CUDA libraries are at run time")
flopworth_library(flopworth_cuda compiler.cpp image_provider.cpp toolkit.cpp)
target_link_libraries(flopworth_cuda PUBLIC flopworth_backends)
target_include_directories(flopworth_cuda SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(flopworth_cuda
  PRIVATE FLOPWORTH_CUDA_LIBRARY_DIR="${FLOPWORTH_CUDA_LIBRARY_DIR}/")

flopworth_module(cuda SOURCES cuda_device.cpp driver.cpp LIBRARIES flopworth_cuda CUDA::cuda_driver)
foreach(library cublas cublasLt cufft cusparse)
  string(TOLOWER ${library} module)
  if(TARGET CUDA::${library})
    flopworth_module(${module} SOURCES ${module}.cpp LIBRARIES flopworth_cuda)
  else()
    flopworth_omit_modules("the CUDA Toolkit has no lib${library}" ${module})
  endif()
endforeach()

function(flopworth_validate_cudnn is_valid directory)
  file(STRINGS ${directory}/cudnn_graph.h declaration REGEX CUDNN_BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR)
  if(NOT declaration)
    set(${is_valid} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_path(CUDNN_INCLUDE_DIR cudnn_graph.h HINTS ${CUDAToolkit_INCLUDE_DIRS} VALIDATOR flopworth_validate_cudnn)
if(CUDNN_INCLUDE_DIR)
  flopworth_module(cudnn SOURCES cudnn.cpp LIBRARIES flopworth_cuda)
  target_include_directories(cudnn_module SYSTEM PRIVATE ${CUDNN_INCLUDE_DIR})
else()
  flopworth_omit_modules("the headers of cuDNN 9.13 or newer were not found (-DCUDNN_INCLUDE_DIR=PATH)" cudnn)
endif()

include(cub.cmake)
