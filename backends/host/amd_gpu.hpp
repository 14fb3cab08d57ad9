// Reads the properties of an AMD GPU that ROCm's OpenCL omits from Linux's KFD topology.
#pragma once

#include <cstddef>
#include <filesystem>

#include "common/inventory.hpp"

namespace flopworth::backends {

struct AmdGpuLocation {
  unsigned location_id = 0;  // bus << 8 | device << 3 | function, without the PCI domain
  std::size_t ordinal = 0;   // the index in the driver's device list
};

// Sets the PCI address and link, the last-level cache, and for a partition its name and `part_of`.
// `device.architecture` must be the ISA. `root` is the directory that contains sys/.
void identify_amd_gpu(DeviceInfo& device, const AmdGpuLocation& location,
                      const std::filesystem::path& root = "/");

}  // namespace flopworth::backends
