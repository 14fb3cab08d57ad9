find_path(RANDOM123_INCLUDE_DIR Random123/threefry.h REQUIRED)

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS *.kernel)
flopworth_embed(${kernels})

flopworth_layer(benchmarks)
target_include_directories(flopworth_benchmarks SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
target_link_libraries(flopworth_benchmarks PUBLIC flopworth_backends flopworth_highway)
# Strict C++ mode would otherwise forbid fusing a multiplication with an addition.
target_compile_options(flopworth_benchmarks PRIVATE -ffp-contract=fast)
