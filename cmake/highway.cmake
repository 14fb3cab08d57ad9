# Highway compiles each CPU kernel for several instruction sets and picks one at run time. Left out:
# scalable vectors, which cannot be held in arrays (Arm uses NEON), and x86 sets that add nothing
# to floating-point work.
find_package(hwy REQUIRED)
add_library(flopworth_highway INTERFACE)
target_link_libraries(flopworth_highway INTERFACE hwy::hwy)

set(unused HWY_SSSE3 HWY_AVX3_DL HWY_SVE HWY_SVE2 HWY_SVE_256 HWY_SVE2_128 HWY_RVV)
if(hwy_VERSION VERSION_GREATER_EQUAL 1.0.7)
  list(APPEND unused HWY_AVX3_ZEN4 HWY_AVX3_SPR)
endif()
list(JOIN unused | unused)
target_compile_definitions(flopworth_highway INTERFACE "HWY_DISABLED_TARGETS=(${unused})")

# Highway 1.0 asks for this extension in its NEON code, and GCC then refuses to put such vectors in a
# std::array unless all the code has it. No kernel uses its instructions.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  target_compile_options(flopworth_highway INTERFACE -march=armv8-a+crypto)
endif()
