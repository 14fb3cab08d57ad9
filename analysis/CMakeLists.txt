flopworth_embed(hardware/catalogue.toml purchase/input/presets.toml purchase/input/starter/study.toml
                purchase/input/starter/quotes.csv)

flopworth_layer(analysis purchase/solver/cbc.cpp)
target_link_libraries(flopworth_analysis PUBLIC flopworth_results)
target_compile_options(flopworth_analysis PRIVATE ${FLOPWORTH_FAST_BUILD_OPTIONS})

# CBC links a BLAS and OpenMP. The executable is also the measuring worker, which chooses its own, so
# the solver is a module that only `decide` loads.
pkg_check_modules(cbc REQUIRED IMPORTED_TARGET cbc cgl osi-clp clp osi coinutils)
flopworth_module(cbc SOURCES purchase/solver/cbc.cpp LIBRARIES PkgConfig::cbc)
target_compile_options(cbc_module PRIVATE ${FLOPWORTH_FAST_BUILD_OPTIONS})
