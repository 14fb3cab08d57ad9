// Opens devices, and lists the benchmarks and configurations that the tests run on them.
#pragma once

#include <algorithm>
#include <memory>
#include <string>

#include "backends/modules.hpp"
#include "benchmarks/registry.hpp"
#include "tools/precompile/described_gpu.hpp"

namespace flopworth {

inline std::unique_ptr<backends::Device> open_first_device(const std::string& backend) {
  return backends::open_backend(backend)->open(0);
}

inline bool is_mock_gpu(const DeviceInfo& device) { return device.name == "Simulated GPU"; }

// scripts/test does not install MKL, and CUB's machine code needs a real GPU.
inline bool is_testable(const backends::LibraryModule& library, const DeviceInfo& device) {
  return library.variant != "mkl" && (library.variant != "cub" || !is_mock_gpu(device));
}

// Whether the benchmark has a portable variant for `target`. Those without configurations only copy
// memory; of them, the copy between devices has no native form.
inline bool has_target(const benchmarks::Benchmark& benchmark, benchmarks::KernelTarget target) {
  if (benchmark.configs.empty()) {
    return benchmark.has_portable && benchmark.prepare_fp32 != nullptr &&
           (target != benchmarks::KernelTarget::native || benchmark.part.empty());
  }
  return std::ranges::contains(benchmark.configs, target, &benchmarks::KernelConfig::target);
}

// The configurations for `target`, but at most `max_gpu_count` GPU ones: PoCL takes seconds to
// compile each, so only CUDA runs them all. A benchmark without any gets one that is empty.
inline std::vector<benchmarks::KernelConfig> list_tested_configs(
    const benchmarks::Benchmark& benchmark, benchmarks::KernelTarget target,
    std::size_t max_gpu_count = 1) {
  if (benchmark.configs.empty() && has_target(benchmark, target)) {
    return {{target}};
  }
  std::vector<benchmarks::KernelConfig> configs = benchmark.configs;
  std::erase_if(configs,
                [=](const benchmarks::KernelConfig& config) { return config.target != target; });
  if (target == benchmarks::KernelTarget::gpu) {
    configs.resize(std::min(configs.size(), max_gpu_count));
  }
  return configs;
}

// Whether every device must support `config`: any but a benchmark's second and later GPU ones.
inline bool is_baseline_config(const benchmarks::Benchmark& benchmark,
                               const benchmarks::KernelConfig& config) {
  return config.target != benchmarks::KernelTarget::gpu ||
         config.values ==
             list_tested_configs(benchmark, benchmarks::KernelTarget::gpu).front().values;
}

// The full names of the declarations that run on a single device.
inline std::vector<std::string> list_benchmark_names() {
  std::vector<std::string> names;
  for (const benchmarks::Benchmark& benchmark : benchmarks::get_benchmarks()) {
    if (benchmark.prepare_fp32 != nullptr) {
      names.push_back(benchmark.get_full_name());
    }
  }
  return names;
}

inline std::vector<std::string> list_names_for_target(benchmarks::KernelTarget target) {
  std::vector<std::string> names = list_benchmark_names();
  std::erase_if(names, [=](const std::string& name) {
    return !has_target(benchmarks::find_declaration(name), target);
  });
  return names;
}

// Those with a kernel or a library on backend cuda.
inline std::vector<std::string> list_names_for_cuda() {
  std::vector<std::string> names = list_benchmark_names();
  std::erase_if(names, [](const std::string& name) {
    return !has_target(benchmarks::find_declaration(name), benchmarks::KernelTarget::gpu) &&
           std::ranges::none_of(backends::get_library_modules(),
                                [&](const backends::LibraryModule& library) {
                                  return library.backend == "cuda" && library.operation == name;
                                });
  });
  return names;
}

// GoogleTest does not allow hyphens in a test's name.
inline std::string to_test_name(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name;
}

}  // namespace flopworth
