add_library(fuzzed_readers STATIC readers.cpp)
target_link_libraries(fuzzed_readers PUBLIC flopworth_reports flopworth_benchmarks)
target_compile_options(fuzzed_readers PRIVATE -O0)

# Every build compiles it, and only the fuzzer's links it.
add_library(fuzz_entry OBJECT fuzz_reader.cpp)
target_link_libraries(fuzz_entry PUBLIC fuzzed_readers)
target_compile_options(fuzz_entry PRIVATE -O0)
if(FLOPWORTH_FUZZ)
  add_executable(fuzz_reader)
  target_link_libraries(fuzz_reader PRIVATE fuzz_entry -fsanitize=fuzzer)
endif()
