// Reads the limits on this process's CPU time and memory.
#pragma once

#include <cstdint>
#include <filesystem>

namespace flopworth::backends {

struct CgroupLimits {
  double cpu_quota = 0;  // in cores; 0 if unlimited
  std::uint64_t memory_bytes = 0;
  std::uint64_t usable_memory_bytes = 0;
};

// Returns the minimum over free memory, the address-space limit, and the limits of the process's
// cgroup (v1 or v2) and its ancestors. `root` is the directory that contains proc/ and sys/.
CgroupLimits read_cgroup_limits(const std::filesystem::path& root = "/");

}  // namespace flopworth::backends
