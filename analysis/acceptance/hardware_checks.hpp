// Compares the hardware description of a host or a device with the reference's.
#pragma once

#include <vector>

#include "analysis/acceptance/acceptance.hpp"

namespace flopworth::analysis {

// The tolerance is 3%: less than one DIMM of 24, and more than the kernel reserves.
bool lacks_host_memory(const HostInfo& host, const HostInfo& reference);

// The tolerance is 10%, since ECC takes a sixteenth of a GDDR card's memory.
bool lacks_device_memory(const DeviceInfo& device, const DeviceInfo& reference);

std::vector<AcceptanceViolation> check_host_hardware(const HostInfo& host,
                                                     const HostInfo& reference);

// Checks the model, the memory size, the compute units and the maximum PCIe speed.
std::vector<AcceptanceViolation> check_device_hardware(const DeviceInfo& device,
                                                       const DeviceInfo& reference);

}  // namespace flopworth::analysis
