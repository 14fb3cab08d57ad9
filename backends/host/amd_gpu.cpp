// The file formats are defined in Linux's drivers/gpu/drm/amd/amdkfd/kfd_topology.c.
#include "backends/host/amd_gpu.hpp"

#include <algorithm>
#include <cstdlib>
#include <format>
#include <map>
#include <optional>
#include <sstream>
#include <vector>

#include "backends/host/pci.hpp"
#include "common/arithmetic.hpp"
#include "common/files.hpp"

namespace flopworth::backends {
namespace {

namespace fs = std::filesystem;

struct KfdNode {
  fs::path directory;
  unsigned domain;
  unsigned location_id;
  std::string uuid;  // in the format of ROCR_VISIBLE_DEVICES
};

std::map<std::string, std::uint64_t> read_kfd_properties(const fs::path& directory) {
  std::map<std::string, std::uint64_t> properties;
  std::istringstream lines(read_if_present(directory / "properties"));
  for (std::string key; lines >> key && lines >> properties[key];) {
  }
  return properties;
}

// Lists the GPUs in ROCm's order, omitting those that the process's cgroup makes unreadable.
std::vector<KfdNode> list_kfd_gpus(const fs::path& root) {
  std::vector<KfdNode> nodes;
  std::error_code ignored_error;
  for (unsigned number = 0;; ++number) {
    const fs::path directory = root / "sys/class/kfd/kfd/topology/nodes" / std::to_string(number);
    if (!fs::exists(directory, ignored_error)) {
      return nodes;
    }
    if (auto properties = read_kfd_properties(directory); properties["simd_count"] > 0) {
      nodes.emplace_back(directory, properties["domain"], properties["location_id"] & 0xffffU,
                         std::format("GPU-{:016x}", properties["unique_id"]));
    }
  }
}

// Keeps the nodes that an environment variable lists, by index or by UUID, in its order.
void apply_visibility_list(const char* variable, std::vector<KfdNode>& nodes) {
  const char* list = std::getenv(variable);
  if (list == nullptr || *list == '\0') {
    return;
  }
  std::vector<KfdNode> visible;
  std::istringstream entries(list);
  for (std::string entry; std::getline(entries, entry, ',');) {
    const std::size_t index = entry.starts_with("GPU-")
                                  ? std::ranges::find(nodes, entry, &KfdNode::uuid) - nodes.begin()
                                  : std::strtoul(entry.c_str(), nullptr, 10);
    if (index < nodes.size()) {
      visible.push_back(nodes[index]);
    }
  }
  nodes = visible;
}

// The GPUs of an MI300A node differ only in their PCI domain, so the ordinal distinguishes them.
std::optional<KfdNode> find_kfd_node(const AmdGpuLocation& location, const fs::path& root) {
  std::vector<KfdNode> nodes = list_kfd_gpus(root);
  if (std::ranges::count(nodes, location.location_id, &KfdNode::location_id) == 1) {
    return *std::ranges::find(nodes, location.location_id, &KfdNode::location_id);
  }
  apply_visibility_list("ROCR_VISIBLE_DEVICES", nodes);
  apply_visibility_list("GPU_DEVICE_ORDINAL", nodes);
  return location.ordinal < nodes.size() &&
                 nodes[location.ordinal].location_id == location.location_id
             ? std::optional(nodes[location.ordinal])
             : std::nullopt;
}

std::uint64_t read_largest_cache_bytes(const KfdNode& node) {
  std::uint64_t bytes = 0;
  std::error_code ignored_error;
  for (const auto& cache : fs::directory_iterator(node.directory / "caches", ignored_error)) {
    bytes = std::max(bytes, read_kfd_properties(cache)["size"] * kibibyte);
  }
  return bytes;
}

}  // namespace

void identify_amd_gpu(DeviceInfo& device, const AmdGpuLocation& location, const fs::path& root) {
  // OpenCL reports the L1 size. Older kernels do not list the Infinity Cache of CDNA 3 and 4.
  if (device.architecture.starts_with("gfx94") || device.architecture.starts_with("gfx95")) {
    device.cache_bytes = 256 * mebibyte;
  }
  const std::optional<KfdNode> node = find_kfd_node(location, root);
  if (node) {
    device.cache_bytes = std::max(device.cache_bytes, read_largest_cache_bytes(*node));
  }
  set_pci_location(device, node ? node->domain : 0, location.location_id >> 8U,
                   (location.location_id >> 3U) & 0x1fU, root);

  // KFD reports a partition's index as its PCI function.
  const std::string mode =
      read_if_present(get_pci_directory(device.pci_address, root) / "current_compute_partition")
          .substr(0, 3);
  if (mode.ends_with("PX") && mode != "SPX") {
    device.name += " " + mode;
    device.part_of = device.pci_address;
  }
  device.pci_address.back() = static_cast<char>('0' + (location.location_id & 7U));
}

}  // namespace flopworth::backends
