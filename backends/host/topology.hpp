// Describes the host's cores, caches and NUMA nodes, and the subset that this process may use.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "common/inventory.hpp"

namespace flopworth::backends {

struct NumaNode {
  unsigned os_index = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t cache_bytes = 0;     // total of its processors' last-level caches
  std::vector<unsigned> processors;  // empty for a memory-only node
};

struct Topology {
  HostInfo host;  // only the fields that describe the CPUs
  std::string vendor;
  int family = 0;
  int model = 0;
  std::vector<unsigned> usable_cores;            // one processor per core, in topology order
  std::uint64_t usable_cache_bytes = 0;          // total of those cores' last-level caches
  std::uint64_t core_cache_bytes = 0;            // L2 cache per core
  std::vector<std::uint64_t> cache_level_bytes;  // size of one L1, L2 and L3 data cache
  std::vector<NumaNode> nodes;                   // those that this process may allocate from
};

// `synthetic` is an hwloc synthetic topology description, or empty for this host.
Topology read_topology(std::span<const unsigned> permitted, double cpu_quota,
                       const std::string& synthetic = "");

const Topology& get_host_topology();

// Whether a working set of `size_bytes` exceeds the usable cores' last-level caches.
inline bool exceeds_host_cache(std::uint64_t size_bytes) {
  return size_bytes > get_host_topology().usable_cache_bytes;
}

// Discards the pages' contents and binds them to `node`. Throws Unsupported if binding fails.
void bind_to_numa_node(void* address, std::size_t size_bytes, unsigned node);

HostInfo describe_host();

std::string read_boot_id();

}  // namespace flopworth::backends
