#include "backends/host/topology.hpp"

#include <hwloc.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>
#include <format>
#include <memory>
#include <stdexcept>

#include "backends/host/affinity.hpp"
#include "backends/host/arm_name.hpp"
#include "backends/host/limits.hpp"
#include "backends/host/threads.hpp"
#include "common/files.hpp"

namespace flopworth::backends {
namespace {

using HwlocTopology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;
using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

HwlocTopology load_hwloc_topology(const std::string& synthetic) {
  hwloc_topology_t raw = nullptr;
  hwloc_topology_init(&raw);
  HwlocTopology tree(raw, hwloc_topology_destroy);
  // HostInfo describes the whole node, including the cores outside a batch job's cpuset.
  if (!tree || hwloc_topology_set_flags(raw, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) != 0 ||
      (!synthetic.empty() && hwloc_topology_set_synthetic(raw, synthetic.c_str()) != 0) ||
      hwloc_topology_load(raw) != 0) {
    throw std::runtime_error("hwloc cannot read the host's topology");
  }
  return tree;
}

Bitmap make_bitmap(std::span<const unsigned> processors) {
  Bitmap bitmap(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  for (const unsigned processor : processors) {
    hwloc_bitmap_set(bitmap.get(), processor);
  }
  return bitmap;
}

std::vector<hwloc_obj_t> list_objects(const HwlocTopology& tree, hwloc_obj_type_t type) {
  std::vector<hwloc_obj_t> objects;
  for (hwloc_obj_t object = hwloc_get_obj_by_type(tree.get(), type, 0); object != nullptr;
       object = object->next_cousin) {
    objects.push_back(object);
  }
  return objects;
}

std::uint64_t get_last_level_cache_bytes(const HwlocTopology& tree,
                                         hwloc_const_cpuset_t processors) {
  std::uint64_t size_bytes = 0;
  for (const auto level : {HWLOC_OBJ_L4CACHE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L2CACHE}) {
    for (hwloc_obj_t cache : list_objects(tree, level)) {
      size_bytes +=
          hwloc_bitmap_intersects(cache->cpuset, processors) != 0 ? cache->attr->cache.size : 0;
    }
    if (size_bytes > 0) {
      break;
    }
  }
  return size_bytes;
}

// Selects one hardware thread per core, because SMT siblings share vector units and caches. With a
// `cpu_quota`, selects that many cores, evenly spaced.
std::vector<unsigned> choose_cores(std::span<const hwloc_obj_t> cores, const Bitmap& permitted,
                                   double cpu_quota) {
  std::vector<unsigned> candidates;
  const Bitmap intersection = make_bitmap({});
  for (hwloc_obj_t core : cores) {
    hwloc_bitmap_and(intersection.get(), core->cpuset, permitted.get());
    if (const int first = hwloc_bitmap_first(intersection.get()); first >= 0) {
      candidates.push_back(first);
    }
  }
  if (candidates.empty()) {
    throw std::runtime_error("the affinity mask contains none of the processors that hwloc found");
  }
  const std::size_t count =
      cpu_quota > 0
          ? std::clamp<std::size_t>(static_cast<std::size_t>(cpu_quota), 1, candidates.size())
          : candidates.size();
  std::vector<unsigned> chosen(count);
  for (std::size_t i = 0; i < count; ++i) {
    chosen[i] = candidates[i * candidates.size() / count];
  }
  return chosen;
}

std::vector<NumaNode> list_numa_nodes(const HwlocTopology& tree) {
  std::vector<NumaNode> nodes;
  const Bitmap assigned = make_bitmap({});
  for (hwloc_obj_t found : list_objects(tree, HWLOC_OBJ_NUMANODE)) {
    if (hwloc_bitmap_isset(hwloc_topology_get_allowed_nodeset(tree.get()), found->os_index) == 0) {
      continue;
    }
    NumaNode& node =
        nodes.emplace_back(NumaNode{found->os_index, found->attr->numanode.local_memory,
                                    get_last_level_cache_bytes(tree, found->cpuset)});
    for (int next = -1; (next = hwloc_bitmap_next(found->cpuset, next)) >= 0;) {
      if (hwloc_bitmap_isset(assigned.get(), next) == 0) {
        node.processors.push_back(next);
        hwloc_bitmap_set(assigned.get(), next);
      }
    }
  }
  return nodes;
}

std::string extract_between(const std::string& text, const std::string& open, char close) {
  const std::size_t found = text.find(open);
  if (found == std::string::npos) {
    return {};
  }
  const std::size_t start = found + open.size();
  return text.substr(start, text.find(close, start) - start);
}

}  // namespace

Topology read_topology(std::span<const unsigned> permitted, double cpu_quota,
                       const std::string& synthetic) {
  const HwlocTopology tree = load_hwloc_topology(synthetic);
  const Bitmap mask = make_bitmap(permitted);
  const auto packages = list_objects(tree, HWLOC_OBJ_PACKAGE);
  const auto processors = list_objects(tree, HWLOC_OBJ_PU);
  auto cores = list_objects(tree, HWLOC_OBJ_CORE);
  if (cores.empty()) {
    cores = processors;
  }
  const auto get_cpu_attribute = [&](const char* name) -> std::string {
    const char* value = hwloc_obj_get_info_by_name(
        packages.empty() ? hwloc_get_root_obj(tree.get()) : packages.front(), name);
    return value != nullptr ? value : "";
  };

  Topology topology{.vendor = get_cpu_attribute("CPUVendor"),
                    .family = std::atoi(get_cpu_attribute("CPUFamilyNumber").c_str()),
                    .model = std::atoi(get_cpu_attribute("CPUModelNumber").c_str()),
                    .usable_cores = choose_cores(cores, mask, cpu_quota)};
  topology.usable_cache_bytes =
      get_last_level_cache_bytes(tree, make_bitmap(topology.usable_cores).get());
  if (const auto caches = list_objects(tree, HWLOC_OBJ_L2CACHE); !caches.empty()) {
    topology.core_cache_bytes = caches.front()->attr->cache.size * caches.size() / cores.size();
  }

  for (const auto level : {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE}) {
    const auto caches = list_objects(tree, level);
    topology.cache_level_bytes.push_back(caches.empty() ? 0 : caches.front()->attr->cache.size);
  }
  topology.nodes = list_numa_nodes(tree);

  HostInfo& host = topology.host;
  host.cpu = get_cpu_attribute("CPUModel");
  host.cpu.erase(host.cpu.find_last_not_of(' ') + 1);
  if (host.cpu.empty()) {
    host.cpu = read_arm_cpu_name();
  }
  host.sockets = packages.size();
  host.numa_nodes = list_objects(tree, HWLOC_OBJ_NUMANODE).size();
  host.cores = cores.size();
  host.hardware_threads = processors.size();
  host.usable_cores = topology.usable_cores.size();
  host.affinity.resize(hwloc_bitmap_list_snprintf(nullptr, 0, mask.get()));
  hwloc_bitmap_list_snprintf(host.affinity.data(), host.affinity.size() + 1, mask.get());
  host.cpu_quota = cpu_quota;
  host.cache_bytes =
      get_last_level_cache_bytes(tree, hwloc_topology_get_topology_cpuset(tree.get()));
  return topology;
}

const Topology& get_host_topology() {
  static const Topology topology =
      read_topology(get_permitted_processors(), read_cgroup_limits().cpu_quota);
  return topology;
}

void bind_to_numa_node(void* address, std::size_t size_bytes, unsigned node) {
  ::madvise(address, size_bytes, MADV_DONTNEED);  // much faster than migrating the pages
  if (hwloc_set_area_membind(
          load_hwloc_topology("").get(), address, size_bytes, make_bitmap({&node, 1}).get(),
          HWLOC_MEMBIND_BIND,
          HWLOC_MEMBIND_BYNODESET | HWLOC_MEMBIND_MIGRATE | HWLOC_MEMBIND_STRICT) != 0) {
    throw Unsupported(
        std::format("the system does not permit binding memory to NUMA node {}", node));
  }
}

std::string read_boot_id() { return read_first_line("/proc/sys/kernel/random/boot_id"); }

HostInfo describe_host() {
  HostInfo host = get_host_topology().host;
  host.usable_cores = std::min(host.usable_cores, get_thread_count());
  utsname system{};
  ::uname(&system);
  host.name = system.nodename;
  host.kernel = std::string(system.sysname) + " " + system.release + " " + system.machine;
  host.boot_id = read_boot_id();
  const CgroupLimits limits = read_cgroup_limits();
  host.memory_bytes = limits.memory_bytes;
  host.usable_memory_bytes = limits.usable_memory_bytes;
  host.operating_system =
      extract_between(read_if_present("/etc/os-release"), "PRETTY_NAME=\"", '"');
  host.huge_pages =
      extract_between(read_if_present("/sys/kernel/mm/transparent_hugepage/enabled"), "[", ']');
  host.governor = read_first_line("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor");
  // x86 has a hypervisor flag. On other architectures, DMI identifies the common hypervisors.
  const std::string system_vendor = read_if_present("/sys/class/dmi/id/sys_vendor");
  host.is_virtual = read_if_present("/proc/cpuinfo").contains(" hypervisor") ||
                    system_vendor.starts_with("QEMU") || system_vendor.starts_with("VMware");
  return host;
}

}  // namespace flopworth::backends
