#include "tools/precompile/gpu_programs.hpp"

#include <algorithm>

#include "backends/cuda/compiler.hpp"
#include "benchmarks/burn/loads.hpp"
#include "benchmarks/level2/attention/attention.hpp"
#include "benchmarks/registry.hpp"
#include "harness/cluster/single_rank_communicator.hpp"
#include "tools/precompile/described_gpu.hpp"

namespace flopworth {
namespace {

// Records the programs that are bound to it. It allocates no memory and runs nothing.
class ProgramCollector final : public backends::Device {
 public:
  GpuPrograms programs;

  const DeviceInfo& get_info() const override { return info_; }
  backends::Buffer allocate(std::size_t size_bytes) override {
    return {std::make_shared<char>(), size_bytes};
  }
  backends::HostMemory allocate_pinned(std::size_t size_bytes) override {
    return {.size_bytes = size_bytes};
  }
  void fill(const backends::Buffer&, std::uint8_t) override {}
  void upload(const backends::Buffer&, const backends::HostMemory&) override {}
  void download(const backends::HostMemory&, const backends::Buffer&) override {}
  void copy(const backends::Buffer&, std::size_t, const backends::Buffer&, std::size_t,
            std::size_t) override {}
  backends::LaunchFunction bind_kernel(const backends::KernelCall& call) override {
    programs.try_emplace(backends::cuda::assemble_program_text(call), call);
    return [] {};
  }
  void synchronize() override {}
  std::optional<double> measure_device_seconds(const backends::LaunchFunction&) override {
    return {};
  }
  void* get_native_queue() override { return nullptr; }

 private:
  DeviceInfo info_ = describe_reference_gpu();
};

class FourRankStub final : public harness::SingleRankCommunicator {
 public:
  int get_rank_count() const override { return 4; }
};

std::vector<benchmarks::KernelConfig> list_gpu_configs(const benchmarks::Benchmark& benchmark,
                                                       backends::Precision precision) {
  std::vector<benchmarks::KernelConfig> configs;
  for (const benchmarks::KernelConfig& config : benchmark.configs) {
    if (config.target == benchmarks::KernelTarget::gpu) {
      configs.push_back(benchmarks::complete_config(config, describe_reference_gpu(),
                                                    benchmark.get_element_bytes(precision)));
    }
  }
  return configs;
}

// A configuration that does not support a precision on any GPU has no program.
void bind_if_supported(const std::function<void()>& bind) {
  try {
    bind();
  } catch (const Unsupported&) {
    return;
  }
}

GpuPrograms collect_rank_programs(const benchmarks::ClusterBenchmark& benchmark,
                                  const benchmarks::Problem& problem) {
  ProgramCollector device;
  FourRankStub ranks;
  for (const benchmarks::KernelConfig& config : list_gpu_configs(
           benchmarks::find_benchmark(benchmark.kernel_benchmark), problem.precision)) {
    benchmarks::Workspace workspace(device);
    bind_if_supported([&] {
      benchmark.prepare_rank({workspace, ranks, problem, benchmarks::BufferPath::staged, config});
    });
  }
  return device.programs;
}

GpuPrograms collect_burn_programs() {
  ProgramCollector device;
  for (const bool has_reference : {false, true}) {
    device.bind_kernel(benchmarks::burn::make_rewrite_call(device.get_info(), has_reference));
  }
  return device.programs;
}

}  // namespace

GpuPrograms collect_gpu_programs(const benchmarks::Benchmark& benchmark,
                                 const benchmarks::Problem& problem) {
  if (!std::ranges::contains(benchmark.configs, benchmarks::KernelTarget::gpu,
                             &benchmarks::KernelConfig::target)) {
    return {};
  }
  ProgramCollector device;
  benchmarks::Workspace workspace(device);
  const benchmarks::Experiment experiment = benchmark.prepare(workspace, problem);
  for (const benchmarks::KernelConfig& config : list_gpu_configs(benchmark, problem.precision)) {
    bind_if_supported([&] { experiment.bind_device(config); });
  }
  return device.programs;
}

GpuPrograms collect_gpu_programs(const std::string& name, std::span<const std::uint64_t> lengths) {
  if (name == "burn") {
    return collect_burn_programs();
  }
  if (name == "attention") {
    const backends::KernelCall call =
        benchmarks::attention::create_softmax_call(describe_reference_gpu());
    return {{backends::cuda::assemble_program_text(call), call}};
  }
  const benchmarks::Benchmark& benchmark = benchmarks::find_declaration(name);
  const auto distributed =
      std::ranges::find(benchmarks::get_cluster_benchmarks(), name, &benchmarks::Benchmark::name);
  const bool is_distributed = distributed != benchmarks::get_cluster_benchmarks().end();
  if (is_distributed && distributed->kernel_benchmark.empty()) {
    return {};
  }
  std::vector<std::uint64_t> sizes = {1024, 1021};
  if (benchmark.is_batched) {
    sizes.assign_range(lengths);
  } else if (is_distributed &&
             benchmarks::find_benchmark(distributed->kernel_benchmark).is_batched) {
    sizes = {lengths.front() * lengths.front()};
  }
  GpuPrograms programs;
  for (const backends::Precision precision :
       {backends::Precision::fp32, backends::Precision::fp64}) {
    for (const std::string& case_name : benchmark.cases) {
      for (const std::uint64_t n : sizes) {
        const benchmarks::Problem problem{case_name, precision, n};
        programs.merge(is_distributed ? collect_rank_programs(*distributed, problem)
                                      : collect_gpu_programs(benchmark, problem));
      }
    }
  }
  return programs;
}

std::vector<std::string> list_gpu_program_users() {
  std::vector<std::string> names = {"burn"};
  std::ranges::transform(benchmarks::list_all_benchmarks(), std::back_inserter(names),
                         &benchmarks::Benchmark::get_full_name);
  return names;
}

std::vector<std::uint64_t> list_precompiled_lengths() {
  std::vector<std::uint64_t> lengths;
  for (std::uint64_t length = 256; length <= 1 << 20; length *= 2) {
    lengths.push_back(length);
  }
  return lengths;
}

}  // namespace flopworth
