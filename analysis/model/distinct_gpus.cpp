#include "analysis/model/distinct_gpus.hpp"

#include <algorithm>

namespace flopworth::analysis {
namespace {

bool have_comparable_identifiers(const DeviceInfo& a, const DeviceInfo& b) {
  return (!a.uuid.empty() && !b.uuid.empty()) || (!a.pci_address.empty() && !b.pci_address.empty());
}

bool is_known_same_device(const DeviceInfo& a, const DeviceInfo& b) {
  return have_comparable_identifiers(a, b) ? is_same_hardware(a, b)
                                           : a.id == b.id && a.name == b.name;
}

bool is_known_different_device(const DeviceInfo& a, const DeviceInfo& b) {
  return !is_known_same_device(a, b) &&
         (have_comparable_identifiers(a, b) || a.backend == b.backend);
}

bool have_same_name(const DeviceInfo& a, const DeviceInfo& b) { return a.name == b.name; }

bool has_matching_pair(const Processor& first, const Processor& second, auto predicate) {
  return std::ranges::any_of(first, [&](const results::DeviceResults& a) {
    return std::ranges::any_of(
        second, [&](const results::DeviceResults& b) { return predicate(*a.device, *b.device); });
  });
}

void merge_processors(std::vector<Processor>& gpus, auto is_same_processor) {
  std::vector<Processor> merged;
  for (const Processor& gpu : gpus) {
    const auto match = std::ranges::find_if(
        merged, [&](const Processor& earlier) { return is_same_processor(earlier, gpu); });
    if (match == merged.end()) {
      merged.push_back(gpu);
    } else {
      match->append_range(gpu);
    }
  }
  gpus = std::move(merged);
}

}  // namespace

std::vector<Processor> find_distinct_gpus(const std::vector<results::DeviceResults>& devices) {
  std::vector<Processor> gpus;
  for (const results::DeviceResults& device : devices) {
    if (device.device->kind != DeviceKind::cpu) {
      gpus.push_back({device});
    }
  }
  // Identifiers first, then names, then any pairing, so that a guess never preempts a certain
  // match.
  merge_processors(gpus, [](const auto& a, const auto& b) {
    return has_matching_pair(a, b, is_known_same_device);
  });
  merge_processors(gpus, [](const auto& a, const auto& b) {
    return !has_matching_pair(a, b, is_known_different_device) &&
           has_matching_pair(a, b, have_same_name);
  });
  merge_processors(gpus, [](const auto& a, const auto& b) {
    return !has_matching_pair(a, b, is_known_different_device);
  });
  return gpus;
}

}  // namespace flopworth::analysis
