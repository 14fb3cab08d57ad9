find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(valijson REQUIRED)
include(GoogleTest)

# flopworth_test(NAME SOURCES file... LIBRARIES target...)
function(flopworth_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main rapidcheck)
  target_compile_definitions(${name} PRIVATE FLOPWORTH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Tests are quicker to build this way, and what they exercise is optimised all the same.
  target_compile_options(${name} PRIVATE -O0)
  flopworth_unity_build(${name})
  set(discovery ${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
  gtest_discover_tests(${discovery} TEST_FILTER -*OnAnIdleHost* PROPERTIES TIMEOUT 900)
  gtest_discover_tests(${discovery} TEST_FILTER *OnAnIdleHost* PROPERTIES TIMEOUT 900 RUN_SERIAL ON)
endfunction()

add_library(test_support STATIC support/results_fixtures.cpp support/schema_check.cpp)
target_link_libraries(test_support PUBLIC flopworth_cli PRIVATE GTest::gtest valijson)
target_compile_definitions(test_support PRIVATE FLOPWORTH_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  FLOPWORTH_SCHEMA_FILE="${PROJECT_SOURCE_DIR}/docs/results.schema.json")
target_compile_options(test_support PRIVATE -O0)

file(GLOB sources CONFIGURE_DEPENDS common/*_test.cpp)
flopworth_test(common_tests SOURCES ${sources} LIBRARIES flopworth_input)
flopworth_test(host_tests SOURCES backends/host_test.cpp backends/identification_test.cpp backends/sensors_test.cpp
               LIBRARIES flopworth_backends nlohmann_json::nlohmann_json)

# It has the real library's name, by which the test finds it once it is loaded.
add_library(nvml_mock SHARED backends/nvml_mock.cpp)
set_target_properties(nvml_mock PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(host_tests PRIVATE NVML_MOCK="$<TARGET_FILE:nvml_mock>")
add_dependencies(host_tests nvml_mock)

flopworth_test(benchmark_tests
  SOURCES benchmarks/checks_test.cpp benchmarks/every_benchmark_test.cpp benchmarks/inputs_test.cpp
          benchmarks/attention_test.cpp benchmarks/subgroups_test.cpp
  LIBRARIES flopworth_harness)
add_dependencies(benchmark_tests modules)

# Many threads and tiny caches, so that small problems take the paths of large ones.
foreach(threads 7 64)
  add_test(NAME EveryBenchmark.On${threads}ThreadsWithTinyCaches
           COMMAND benchmark_tests --gtest_filter=*OnTheCpu*)
  set_tests_properties(EveryBenchmark.On${threads}ThreadsWithTinyCaches PROPERTIES ENVIRONMENT
    "FLOPWORTH_THREADS=${threads};OMP_WAIT_POLICY=passive;HWLOC_SYNTHETIC=l3:1(size=4096) l2:1(size=2048) core:1024 pu:1")
endforeach()

add_executable(large_node_tests harness/large_node_test.cpp)
target_link_libraries(large_node_tests PRIVATE flopworth_harness GTest::gmock GTest::gtest_main)
target_compile_options(large_node_tests PRIVATE -O0)
add_dependencies(large_node_tests modules)
function(flopworth_large_node name topology)
  add_test(NAME LargeNode.${name} COMMAND large_node_tests)
  set_tests_properties(LargeNode.${name} PROPERTIES ENVIRONMENT "OMP_WAIT_POLICY=passive;HWLOC_SYNTHETIC=${topology}")
endfunction()
set(memory "[numa(memory=68719476736)]")
set(core "l1:1(size=49152) core:1")
flopworth_large_node(Of64CoresAndOneCache "pack:1 ${memory} l3:1(size=335544320) l2:64(size=2097152) ${core} pu:2")
flopworth_large_node(Of112CoresInClustersThatShareACache "pack:2 l3:1(size=110100480) group:4 ${memory} l2:14(size=2097152) ${core} pu:2")
flopworth_large_node(Of96CoresAndStackedCaches "pack:1 group:4 ${memory} l3:3(size=100663296) l2:8(size=1048576) ${core} pu:1")
flopworth_large_node(Of256Cores "pack:2 group:4 ${memory} l3:4(size=33554432) l2:8(size=1048576) ${core} pu:2")

if(CMAKE_CROSSCOMPILING)
  return()  # the rest starts programs of its own
endif()

file(GLOB sources CONFIGURE_DEPENDS analysis/*_test.cpp reports/*_test.cpp results/*_test.cpp)
flopworth_test(analysis_tests SOURCES ${sources} cli/purchase_commands_test.cpp fuzz/inputs_test.cpp
               LIBRARIES test_support fuzzed_readers)
add_dependencies(analysis_tests flopworth_program)

find_library(OCLGRIND_DRIVER oclgrind-rt-icd PATH_SUFFIXES oclgrind REQUIRED)
add_library(misbehaving_driver MODULE support/misbehaving_driver.cpp)
set_target_properties(misbehaving_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(misbehaving_driver PRIVATE -O0)
add_compile_definitions(OCLGRIND_DRIVER="${OCLGRIND_DRIVER}"
                        MISBEHAVING_DRIVER="$<TARGET_FILE:misbehaving_driver>")

flopworth_test(oclgrind_tests SOURCES benchmarks/oclgrind_test.cpp harness/failing_call_test.cpp
               LIBRARIES flopworth_harness)
add_dependencies(oclgrind_tests modules misbehaving_driver)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cli/*_test.cpp harness/*_test.cpp)
list(FILTER sources EXCLUDE REGEX "/(cluster|failing_call|large_node|purchase_commands|simulated_cuda)_test")
flopworth_test(harness_tests SOURCES ${sources} LIBRARIES test_support)
target_compile_definitions(harness_tests
  PRIVATE CMAKE_PROGRAM="${CMAKE_COMMAND}" BUILD_DIRECTORY="${PROJECT_BINARY_DIR}")
add_dependencies(harness_tests flopworth_program misbehaving_driver manual)

if(TARGET mpi_module)
  find_package(MPI REQUIRED COMPONENTS C)
  add_library(faulty_mpi MODULE cli/faulty_mpi.cpp)
  set_target_properties(faulty_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(faulty_mpi PRIVATE MPI::MPI_C)
  target_compile_definitions(faulty_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_sources(harness_tests PRIVATE cli/cluster_test.cpp)
  target_compile_definitions(harness_tests PRIVATE FAULTY_MPI="$<TARGET_FILE:faulty_mpi>")

  # cluster_test.cpp starts it on several ranks.
  add_executable(every_cluster_benchmark benchmarks/every_cluster_benchmark.cpp)
  target_link_libraries(every_cluster_benchmark PRIVATE flopworth_benchmarks)
  target_compile_options(every_cluster_benchmark PRIVATE -O0)
  add_dependencies(harness_tests faulty_mpi every_cluster_benchmark)
endif()

if(TARGET flopworth_cuda)
  flopworth_test(cuda_tests SOURCES backends/cuda_compiler_test.cpp
                 LIBRARIES flopworth_harness gpu_programs test_support)
  add_subdirectory(cuda_mock)
  target_sources(harness_tests PRIVATE cli/simulated_cuda_test.cpp)
  target_compile_definitions(harness_tests PRIVATE CUDA_MOCK_DIRECTORY="${CMAKE_CURRENT_BINARY_DIR}/cuda_mock")
  add_dependencies(harness_tests cuda_mocks benchmark_tests precompile)
  find_file(CUDA_STUB stubs/libcuda.so HINTS ${FLOPWORTH_CUDA_LIBRARY_DIR} NO_DEFAULT_PATH)
  if(CUDA_STUB)
    target_compile_definitions(harness_tests PRIVATE CUDA_STUB="${CUDA_STUB}")
  endif()
endif()

flopworth_unity_build(harness_tests)  # with the sources added since its declaration

add_test(NAME Layers.HaveNoForbiddenIncludeAndNoCycle COMMAND ${PROJECT_SOURCE_DIR}/scripts/check-layers)
set(tree ${CMAKE_CURRENT_BINARY_DIR}/faulty_layers)
file(WRITE ${tree}/harness/a/a.hpp "#include \"harness/b/b.hpp\"\n#include \"reports/page.hpp\"\n")
file(WRITE ${tree}/harness/b/b.hpp "#include \"harness/c.hpp\"\n")
file(WRITE ${tree}/harness/c.hpp "#include \"harness/a/a.hpp\"\n")
add_test(NAME Layers.AForbiddenIncludeAndACycleAreReported COMMAND ${PROJECT_SOURCE_DIR}/scripts/check-layers ${tree})
set_tests_properties(Layers.AForbiddenIncludeAndACycleAreReported PROPERTIES
  PASS_REGULAR_EXPRESSION "harness/ must not include reports/page.hpp.*include cycle: harness/a/ -> harness/b/")

# Every combination of benchmark, kernel configuration, size and precision: `ctest -C full -L full`.
foreach(program benchmark_tests oclgrind_tests cuda_tests harness_tests)
  if(TARGET ${program})
    add_test(NAME FullMatrix.${program} COMMAND ${program} CONFIGURATIONS full)
    set_tests_properties(FullMatrix.${program} PROPERTIES LABELS full TIMEOUT 7200 ENVIRONMENT FLOPWORTH_FULL_MATRIX=1)
  endif()
endforeach()
