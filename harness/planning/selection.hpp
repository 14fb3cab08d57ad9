// The filters and sizes of the command line, and their validation.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "common/inventory.hpp"

namespace flopworth::harness {

// An empty list selects everything.
struct Selection {
  std::vector<std::string> backends;
  std::vector<std::string> devices;
  std::vector<std::string> benchmarks;
  std::vector<int> levels;
  std::vector<std::string> cases;
  std::vector<std::string> variants;
  std::vector<std::string> precisions;
  int size_class = 0;
  std::uint64_t n = 0;
  bool quick = false;
  bool sweep = false;
  std::string input_file;  // a Matrix Market file
};

enum class Scope { host, cluster };

// Normalizes every name, and fills in the backends and the benchmarks. Throws BadInput for an
// unknown name or for filters that exclude each other.
Selection resolve_selection(Selection selection, Scope scope = Scope::host);

struct DeviceMatch {
  std::vector<DeviceInfo> devices;      // those that the selection includes
  std::vector<std::string> absent_ids;  // the entries of --device that match no device
};

// An absent device makes a run incomplete (exit status 1), and the other devices are measured.
DeviceMatch match_devices(const Selection& selection, std::span<const DeviceInfo> found);

// If `match` has no device, an absent id whose backend has other devices is a usage error: throws
// BadInput with the nearest id.
void reject_mistyped_devices(const DeviceMatch& match, std::span<const DeviceInfo> found);

template <typename T>
bool passes_filter(const std::vector<T>& filter, const T& value) {
  return filter.empty() || std::ranges::contains(filter, value);
}

inline bool is_device_selected(const Selection& selection, const DeviceInfo& device) {
  if (is_sub_device(device)) {
    return std::ranges::contains(selection.devices, device.id);
  }
  return passes_filter(selection.devices, device.id) ||
         passes_filter(selection.devices, device.backend);
}

}  // namespace flopworth::harness
