// Detects how an OpenCL device implements subgroups.
#pragma once

#include <string>

#include "backends/interface/device.hpp"
#include "backends/opencl/opencl.hpp"

namespace flopworth::backends::opencl {

struct SubgroupSupport {
  MacroDefinitions definitions;  // for the prelude; empty if subgroups are emulated
  std::string language = "CL1.2";
  std::size_t queried_size = 0;  // if not 0, each compiled kernel must report this size
};

// FLOPWORTH_SUBGROUP_SIZE selects one of the sizes that a kernel may require on `device`, or with 0
// the emulation. Throws BadInput for any other value.
SubgroupSupport detect_subgroups(const cl::Context& context, const cl::Device& device);

// Throws Unsupported if the driver compiled `kernel` for a size other than `support.queried_size`.
void require_subgroup_size(const SubgroupSupport& support, const cl::Kernel& kernel,
                           const cl::Device& device, std::size_t group_size);

}  // namespace flopworth::backends::opencl
