# What scripts/compare-peers times beside flopworth, where no packaged program does it.
add_executable(std_sort std_sort.cpp)

add_executable(in_turns in_turns.cpp)
target_link_libraries(in_turns PRIVATE flopworth_harness)
add_dependencies(in_turns modules)

find_package(OpenMP REQUIRED COMPONENTS CXX)
if(TARGET opencl_module)
  find_package(OpenCL REQUIRED)
  add_executable(bare_launch bare_launch.cpp)
  target_link_libraries(bare_launch PRIVATE OpenCL::OpenCL OpenMP::OpenMP_CXX)
endif()
