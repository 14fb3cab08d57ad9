// Declares the OpenCL backend's capabilities and libraries.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "backends/interface/registration.hpp"

namespace flopworth::backends {

// ocl-icd accepts either a directory of .icd files or one such file in OCL_ICD_VENDORS.
inline std::vector<std::string> list_icd_settings() {
  const char* vendors_path = std::getenv("OCL_ICD_VENDORS");
  std::vector<std::string> settings;
  std::error_code ignored_error;
  for (const auto& entry : std::filesystem::directory_iterator(
           vendors_path != nullptr ? vendors_path : "/etc/OpenCL/vendors", ignored_error)) {
    if (entry.path().extension() == ".icd") {
      settings.push_back("OCL_ICD_VENDORS=" + std::filesystem::absolute(entry.path()).string());
    }
  }
  std::ranges::sort(settings);
  return settings;
}

inline BackendRegistration declare_opencl_backend() {
  return {.capabilities = {.name = "opencl",
                           .is_vendor_neutral = true,
                           .may_use_host_cores = true,
                           .list_driver_settings = list_icd_settings},
          .libraries = {{"clblast", "clblast", {"gemm"}},
                        {"vkfft", "vkfft", {"fft"}},
                        {"driver", "driver_copy", {"memory-bandwidth"}}}};
}

}  // namespace flopworth::backends
