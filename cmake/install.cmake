# What `cmake --install` and CPack add to the program and its modules.

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT flopworth.1 flopworth.bash DEPENDS flopworth_program
    COMMAND flopworth_program manual > flopworth.1
    COMMAND flopworth_program completion > flopworth.bash)
  add_custom_target(manual ALL DEPENDS flopworth.1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/flopworth.1 DESTINATION share/man/man1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/flopworth.bash DESTINATION share/bash-completion/completions
          RENAME flopworth)
endif()

install(PROGRAMS scripts/gpu-check DESTINATION bin RENAME flopworth-gpu-check)
install(FILES scripts/gpu-targets.awk DESTINATION share/flopworth)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/flopworth)
install(DIRECTORY docs examples DESTINATION share/doc/flopworth)

# The MPI module's source, so that a site can build it for its own MPI.
install(FILES backends/communicator.hpp DESTINATION share/flopworth/backends)
install(FILES common/errors.hpp DESTINATION share/flopworth/common)
install(FILES backends/mpi/mpi.cpp DESTINATION share/flopworth/backends/mpi)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The flopworth project" CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "measures CPUs and GPUs, and tells which give more for the money")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Checked benchmarks for CUDA, OpenCL and the CPU, on one host or an MPI cluster,
with a purchase verdict, burn-in and acceptance tests.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libopenblas0-openmp | libopenblas0, libfftw3-double3, libfftw3-single3")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "opencl-icd, openmpi-bin")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# NVIDIA's driver belongs to no package that this one could depend on.
if(TARGET flopworth_cuda)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/driver)
  file(CREATE_LINK ${CUDA_cuda_driver_LIBRARY} ${PROJECT_BINARY_DIR}/driver/libcuda.so.1 SYMBOLIC)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/driver)
endif()
include(CPack)
