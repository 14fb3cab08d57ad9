# -DMPI_C_COMPILER=PATH chooses a site's own MPI. Only its C interface is used.
find_package(MPI COMPONENTS C)
if(MPI_C_FOUND)
  # A site's MPI is often not on the loader's path. LD_LIBRARY_PATH still comes first.
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
  flopworth_module(mpi SOURCES mpi.cpp LIBRARIES MPI::MPI_C ${CMAKE_DL_LIBS})
  target_compile_definitions(mpi_module PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  # Users rebuild this module with their site's compiler.
  set_target_properties(mpi_module PROPERTIES CXX_STANDARD 20)
else()
  flopworth_omit_modules("no MPI was found (libopenmpi-dev, or -DMPI_C_COMPILER=PATH)" mpi)
endif()
