// Computes the host CPU's theoretical peak: cores * clock * flops per cycle.
#pragma once

#include "common/inventory.hpp"

namespace flopworth::backends {

// Sets the clock and the nominal peaks of a device that consists of `core_count` host cores. The
// peaks are 0 for an unknown architecture.
void set_host_nominal_peaks(DeviceInfo& device, unsigned core_count);

}  // namespace flopworth::backends
