flopworth_layer(results)
target_link_libraries(flopworth_results PUBLIC flopworth_input nlohmann_json::nlohmann_json)
target_compile_options(flopworth_results PRIVATE ${FLOPWORTH_FAST_BUILD_OPTIONS})
# Every row of a large cluster's files passes through these.
set_source_files_properties(bounded_json.cpp results_json.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
