// Describes a kernel configuration: one setting of a kernel's tile sizes and access order. The
// harness tunes among a benchmark's configurations, and stores the chosen one as `shape`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "backends/interface/device.hpp"

namespace flopworth::benchmarks {

enum class KernelTarget {
  native,      // for the C++ kernel of the CPU backend
  gpu,         // large work-groups, coalesced 16-byte accesses, local memory
  opencl_cpu,  // work-groups of one item, with the CPU's widest vectors
};

struct KernelConfig {
  KernelTarget target = KernelTarget::native;
  backends::MacroDefinitions values;

  std::uint64_t operator[](const std::string& name) const { return values.at(name); }
  void set(const std::string& name, std::uint64_t value) {
    values[name] = static_cast<std::int64_t>(value);
  }
};

// One `gpu` configuration for each of `rows`, which hold the values of the macros `names`. The
// first row must fit every GPU: it gets the most tests, and is used where nothing is tuned.
std::vector<KernelConfig> list_gpu_configs(const std::vector<std::string>& names,
                                           const std::vector<std::vector<std::int64_t>>& rows);
std::vector<KernelConfig> concatenate_configs(const std::vector<std::vector<KernelConfig>>& lists);

// The form that results files store, such as "gpu GROUP_SIZE=256 STEPS=8".
std::string format_config(const KernelConfig& config);

// Adds the macros that every kernel needs, where `config` omits them: FP64, WIDTH (the elements in
// one vector of the target) and GROUP_SIZE (1).
KernelConfig complete_config(KernelConfig config, const DeviceInfo& device,
                             std::uint64_t element_bytes);

// The complete configuration, for the device's target, of a kernel that is not tuned.
KernelConfig make_untuned_config(const DeviceInfo& device, std::uint64_t element_bytes,
                                 backends::MacroDefinitions values);

}  // namespace flopworth::benchmarks
