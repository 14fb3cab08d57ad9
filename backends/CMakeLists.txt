find_package(OpenMP REQUIRED COMPONENTS CXX)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS *.kernel)
flopworth_embed(${kernels})

file(GLOB sources CONFIGURE_DEPENDS host/*.cpp kernel_language/*.cpp telemetry/*.cpp)
flopworth_library(flopworth_backends modules.cpp ${sources})
flopworth_unity_build(flopworth_backends)
target_link_libraries(flopworth_backends
  PUBLIC flopworth_common PRIVATE OpenMP::OpenMP_CXX PkgConfig::hwloc ${CMAKE_DL_LIBS})

flopworth_module(driver_copy SOURCES driver_copy.cpp)

# Every directory with a CMakeLists.txt builds modules. A backend is registered in modules.cpp.
file(GLOB module_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(module_list IN LISTS module_lists)
  cmake_path(GET module_list PARENT_PATH directory)
  add_subdirectory(${directory})
endforeach()
