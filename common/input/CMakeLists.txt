find_library(FLOPWORTH_CSV_LIBRARY csv REQUIRED)

flopworth_layer(input)
target_compile_options(flopworth_input PRIVATE ${FLOPWORTH_FAST_BUILD_OPTIONS})
target_link_libraries(flopworth_input PUBLIC flopworth_common tomlplusplus::tomlplusplus PRIVATE ${FLOPWORTH_CSV_LIBRARY})
