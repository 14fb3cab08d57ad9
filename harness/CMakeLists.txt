find_package(benchmark REQUIRED)

flopworth_layer(harness)
target_link_libraries(flopworth_harness PUBLIC flopworth_benchmarks flopworth_results PRIVATE benchmark::benchmark)
target_compile_options(flopworth_harness PRIVATE ${FLOPWORTH_FAST_BUILD_OPTIONS})
target_compile_definitions(flopworth_harness PUBLIC FLOPWORTH_VERSION="${PROJECT_VERSION}")
