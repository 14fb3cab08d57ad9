// Defines the descriptions of hosts, devices and ranks. Zero or an empty string means "unknown".
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace flopworth {

struct HostInfo {
  std::string name;
  std::string cpu;  // model name
  unsigned sockets = 0;
  unsigned numa_nodes = 0;
  unsigned cores = 0;  // of the whole host, regardless of the affinity mask
  unsigned hardware_threads = 0;
  unsigned usable_cores = 0;      // within the affinity mask and the cgroup's quota
  std::string affinity;           // a list such as "0-15,32-47"
  double cpu_quota = 0;           // the cgroup's, in cores
  std::uint64_t cache_bytes = 0;  // all the last-level caches together
  std::uint64_t memory_bytes = 0;
  std::uint64_t usable_memory_bytes = 0;  // free, and within the cgroup's and the process's limits
  std::string operating_system;
  std::string kernel;
  std::string boot_id;      // identifies a running machine, even under several host names
  std::string huge_pages;   // the transparent huge page policy
  std::string governor;     // the cpufreq governor
  bool is_virtual = false;  // known to run under a hypervisor
  // From the host's power meter, before and during a `burn` of all its devices.
  double idle_watts = 0;
  double load_watts = 0;
};

// The type of hardware, independent of the API.
enum class DeviceKind { cpu, gpu, accelerator };

struct LibraryInfo {
  std::string variant;    // "openblas"
  std::string operation;  // "gemm"
  bool available = false;
  std::string version;  // with the selected code path, if the library reports it
  std::string reason;   // why it is not available
};

struct DeviceInfo {
  std::string host;
  std::string id;  // "opencl:0"
  std::string backend;
  std::string part_of;  // for a partition: the parent's id, or else the parent's PCI address
  DeviceKind kind = DeviceKind::cpu;
  std::string name;
  std::string vendor;
  std::string driver;
  std::string architecture;       // "AVX3", "sm_90"
  std::string uuid;               // 32 lower-case hexadecimal digits, for every API
  std::string pci_address;        // "0000:3b:00.0"
  unsigned link_width = 0;        // PCIe lanes
  double link_gigatransfers = 0;  // the PCIe link's maximum rate per lane, in GT/s
  unsigned compute_units = 0;     // threads in use, OpenCL compute units or multiprocessors
  double clock_mhz = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t usable_memory_bytes = 0;
  std::uint64_t max_allocation_bytes = 0;
  std::uint64_t cache_bytes = 0;  // last level
  std::uint64_t local_memory_bytes = 0;
  unsigned max_group_size = 0;
  unsigned vector_bytes = 0;
  bool has_fp64 = true;
  bool shares_host_memory = false;
  double nominal_fp32_gigaflops = 0;
  double nominal_fp64_gigaflops = 0;
  double nominal_memory_gigabytes = 0;  // GB/s
  std::vector<LibraryInfo> libraries;
};

// Returns "opencl" for "opencl:0".
inline std::string get_backend_name(const std::string& id) { return id.substr(0, id.find(':')); }

// A sub-device, such as "opencl:0.1", is listed with its parent and is measured only on request.
inline bool is_sub_device(const DeviceInfo& device) {
  return !device.part_of.empty() && device.id.starts_with(device.part_of);
}

struct BackendInfo {
  std::string host;
  std::string name;
  bool available = false;
  std::string reason;  // why it is not available, or which of its drivers failed
};

// One process of a cluster job.
struct RankInfo {
  unsigned rank = 0;
  std::string host;
  unsigned local_rank = 0;
  std::string affinity;  // as set by the launcher
  unsigned threads = 0;
  std::vector<std::string> devices;  // by id
  bool shares_device = false;        // with another rank; CPU cores are partitioned instead
  bool oversubscribed = false;       // the ranks on its host have more threads than cores
  bool bound_to_one_core = false;    // while its host has cores that no rank may use
};

// Whether `a` and `b` are known to be the same hardware, exposed through two APIs.
inline bool is_same_hardware(const DeviceInfo& a, const DeviceInfo& b) {
  if (a.host != b.host || a.kind != b.kind) {
    return false;
  }
  if (a.kind == DeviceKind::cpu) {
    return true;
  }
  if (!a.uuid.empty() && !b.uuid.empty()) {
    return a.uuid == b.uuid;
  }
  return !a.pci_address.empty() && a.pci_address == b.pci_address;
}

}  // namespace flopworth
