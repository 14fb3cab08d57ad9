find_package(OpenCL)
find_path(OPENCL_HPP_DIR CL/opencl.hpp)
if(NOT OpenCL_FOUND OR NOT OPENCL_HPP_DIR)
  flopworth_omit_modules("the OpenCL loader or its headers were not found (ocl-icd-opencl-dev, opencl-clhpp-headers)"
                         opencl clblast vkfft)
  return()
endif()
include_directories(SYSTEM ${OPENCL_HPP_DIR})

flopworth_module(opencl SOURCES device_info.cpp opencl_device.cpp subgroups.cpp LIBRARIES OpenCL::OpenCL)

pkg_check_modules(clblast IMPORTED_TARGET clblast)
if(clblast_FOUND)
  flopworth_module(clblast SOURCES clblast.cpp LIBRARIES PkgConfig::clblast OpenCL::OpenCL)
  target_compile_definitions(clblast_module PRIVATE CL_TARGET_OPENCL_VERSION=120
                             CLBLAST_VERSION_TEXT="${clblast_VERSION}")
else()
  flopworth_omit_modules("CLBlast was not found (libclblast-dev)" clblast)
endif()

find_path(VKFFT_INCLUDE_DIR vkFFT.h PATH_SUFFIXES vkFFT VkFFT)
if(VKFFT_INCLUDE_DIR)
  flopworth_module(vkfft SOURCES vkfft.cpp LIBRARIES OpenCL::OpenCL)
  target_include_directories(vkfft_module SYSTEM PRIVATE ${VKFFT_INCLUDE_DIR})
  # The header is a 30,000-line code generator that takes minutes to optimise and is not timed.
  # It converts its limit of 2^64 - 1 groups to a double and back, which UBSan would stop at.
  target_compile_options(vkfft_module PRIVATE -O0 -fno-sanitize=float-cast-overflow)
else()
  flopworth_omit_modules("vkFFT.h was not found (libvkfft-dev)" vkfft)
endif()
