// Assembles a kernel's program text, and checks a launch against the device's limits.
#pragma once

#include <string>
#include <string_view>

#include "backends/interface/device.hpp"

namespace flopworth::backends {

// Concatenates the macro definitions, the API's `prelude`, the shared helpers and `call.source`.
std::string assemble_program_text(std::string_view prelude, const KernelCall& call);

// Returns GROUP_SIZE. Throws Unsupported if it exceeds `max_group_size`.
unsigned get_checked_group_size(const KernelCall& call, std::size_t max_group_size);

// Returns the size of the kernel's LARGE_SHARED array, or 0 if it has none.
std::uint64_t get_large_shared_bytes(const KernelCall& call);

// Throws Unsupported if the device has less local memory than `size_bytes`.
void require_local_memory(const KernelCall& call, std::uint64_t size_bytes,
                          const DeviceInfo& device);

}  // namespace flopworth::backends
