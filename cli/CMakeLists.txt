find_path(CLI11_INCLUDE_DIR CLI/CLI.hpp REQUIRED)
add_compile_options(${FLOPWORTH_FAST_BUILD_OPTIONS})

flopworth_layer(cli)
target_include_directories(flopworth_cli SYSTEM PUBLIC ${CLI11_INCLUDE_DIR})
target_link_libraries(flopworth_cli PUBLIC flopworth_harness flopworth_reports)

add_executable(flopworth_program main.cpp)
set_target_properties(flopworth_program PROPERTIES OUTPUT_NAME flopworth)
target_link_libraries(flopworth_program PRIVATE flopworth_cli)
add_dependencies(flopworth_program modules)
install(TARGETS flopworth_program RUNTIME DESTINATION bin)
file(CREATE_LINK bin/flopworth ${PROJECT_BINARY_DIR}/flopworth SYMBOLIC)
