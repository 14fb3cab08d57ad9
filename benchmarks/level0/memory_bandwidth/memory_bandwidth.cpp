#include "benchmarks/level0/memory_bandwidth/memory_bandwidth.hpp"

#include <map>

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level0/memory_bandwidth/memory_bandwidth.kernel.hpp"
#include "benchmarks/primitives/reduction.hpp"

namespace flopworth::benchmarks::memory_bandwidth {
namespace {

struct Traffic {
  unsigned inputs, outputs, flops;  // for each element
};

Traffic get_traffic(const Problem& problem) {
  static const std::map<std::string, Traffic> cases = {
      {"read", {1, 0, 1}}, {"write", {0, 1, 1}}, {"copy", {1, 1, 0}}, {"triad", {2, 1, 2}}};
  return cases.at(problem.case_name);
}

std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  return {{sizing.choose_element_count({16, 64, 256, 1024})}};
}

ResourceRequirements get_requirements(const Problem& problem) {
  const auto [inputs, outputs, flops] = get_traffic(problem);
  const std::uint64_t bytes =
      multiply_checked({problem.n, backends::get_precision_bytes(problem.precision)});
  return {.work = {.flops = flops * problem.n, .bytes = (inputs + outputs) * bytes},
          .array_bytes = bytes,
          .array_count = inputs + outputs};
}

template <typename T>
Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const Traffic traffic = get_traffic(problem);
  if (traffic.outputs == 0) {
    return reduction::prepare_experiment<T>(workspace, problem);
  }
  const std::uint64_t n = problem.n;
  const auto a = workspace.create_random_input<T>(traffic.inputs >= 1 ? n : 1, Paging::pageable);
  const auto b = workspace.create_random_input<T>(traffic.inputs >= 2 ? n : 1, Paging::pageable);
  const auto out = workspace.create_output<T>(n, Paging::pageable);
  const Job job{problem.precision, traffic.inputs, a.device, b.device, out.device, n};
  return {.bind_cpu = [=](const KernelConfig& config) { return bind_cpu(job, config); },
          .bind_device =
              [=, &workspace](const KernelConfig& config) {
                return bind_device(workspace, job, config);
              },
          .bind_library =
              [=](backends::Library& library) {
                return backends::bind_library(library, backends::BufferCopy{job.a, job.out});
              },
          .check = [=] { check_output(job.input_count, a.values(), b.values(), out.values()); }};
}

}  // namespace

backends::LaunchFunction bind_device(const Workspace& workspace, const Job& job,
                                     KernelConfig config) {
  config.values.insert({{"INPUTS", job.input_count}, {"RAMP_LENGTH", ramp_length}});
  const backends::KernelArgument factor = backends::dispatch_precision(
      job.precision,
      []<typename T>(T) { return backends::KernelArgument(static_cast<T>(scalar)); });
  return workspace.bind_kernel(memory_bandwidth_kernel, "stream_tiles", config,
                               reduction::count_tiles(config, job.n),
                               {job.a, job.b, job.out, job.n, factor});
}

template <typename T>
void check_output(unsigned input_count, std::span<T> a, std::span<T> b, std::span<T> out) {
  if (input_count == 0) {
    expect_each(out, 0, [](std::uint64_t i) {
      return static_cast<T>(scalar * static_cast<double>(i % ramp_length));
    });
  } else if (input_count == 1) {
    expect_each(out, 0, [&](std::uint64_t i) { return a[i]; });
  } else {
    expect_each(out, 2 * epsilon<T>, [&](std::uint64_t i) { return a[i] + scalar * b[i]; });
  }
}

template void check_output(unsigned, std::span<float>, std::span<float>, std::span<float>);
template void check_output(unsigned, std::span<double>, std::span<double>, std::span<double>);

Benchmark declare_benchmark() {
  return {.name = "memory-bandwidth",
          .level = 0,
          .summary = "Streaming through the device's own memory",
          .work_description = "n elements per array; the bytes read plus the bytes written",
          .unit = unit::gigabytes,
          .cases = {"triad", "read", "write", "copy"},
          .quick_cases = {"triad", "read", "write", "copy"},
          .library_case = "copy",
          .memory_bound = true,
          .study_n = 1 << 26,
          .configs = reduction::list_streaming_configs(),
          .list_sizes = list_sizes,
          .get_requirements = get_requirements,
          .prepare_fp32 = prepare_experiment<float>,
          .prepare_fp64 = prepare_experiment<double>};
}

}  // namespace flopworth::benchmarks::memory_bandwidth
