#include "benchmarks/framework/kernel_config.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <format>
#include <ranges>
#include <utility>

namespace flopworth::benchmarks {

std::vector<KernelConfig> list_gpu_configs(const std::vector<std::string>& names,
                                           const std::vector<std::vector<std::int64_t>>& rows) {
  std::vector<KernelConfig> configs;
  for (const std::vector<std::int64_t>& row : rows) {
    KernelConfig& config = configs.emplace_back(KernelTarget::gpu);
    for (std::size_t column = 0; column < names.size(); ++column) {
      config.values[names[column]] = row.at(column);
    }
  }
  return configs;
}

std::vector<KernelConfig> concatenate_configs(const std::vector<std::vector<KernelConfig>>& lists) {
  return lists | std::views::join | std::ranges::to<std::vector>();
}

std::string format_config(const KernelConfig& config) {
  constexpr std::array target_names = {"native", "gpu", "opencl-cpu"};
  std::string name = target_names.at(std::to_underlying(config.target));
  for (const auto& [key, value] : config.values) {
    name += std::format(" {}={}", key, value);
  }
  return name;
}

KernelConfig complete_config(KernelConfig config, const DeviceInfo& device,
                             std::uint64_t element_bytes) {
  const unsigned vector_bytes = config.target == KernelTarget::gpu
                                    ? 16
                                    : std::bit_floor(std::clamp(device.vector_bytes, 16U, 64U));
  config.values.try_emplace("FP64", element_bytes == 8 ? 1 : 0);
  config.values.try_emplace("WIDTH", vector_bytes / element_bytes);
  config.values.try_emplace("GROUP_SIZE", 1);
  return config;
}

KernelConfig make_untuned_config(const DeviceInfo& device, std::uint64_t element_bytes,
                                 backends::MacroDefinitions values) {
  if (device.kind == DeviceKind::cpu) {
    return complete_config({KernelTarget::opencl_cpu, std::move(values)}, device, element_bytes);
  }
  values["GROUP_SIZE"] = std::bit_floor(std::clamp(device.max_group_size, 1U, 256U));
  return complete_config({KernelTarget::gpu, std::move(values)}, device, element_bytes);
}

}  // namespace flopworth::benchmarks
