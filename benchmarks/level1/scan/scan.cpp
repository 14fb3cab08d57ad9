#include "benchmarks/level1/scan/scan.hpp"

#include <array>

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level1/scan/scan.kernel.hpp"
#include "benchmarks/primitives/reduction.hpp"

namespace flopworth::benchmarks::scan {
namespace {

std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  return {{sizing.with_smaller_arrays().choose_element_count({1, 8, 32, 64})}};
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t bytes =
      multiply_checked({problem.n, backends::get_precision_bytes(problem.precision)});
  return {.work = {.flops = problem.n, .bytes = multiply_checked({2, bytes})},
          .array_bytes = bytes,
          .array_count = 2};
}

template <typename T>
Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const std::uint64_t n = problem.n;
  const auto values = workspace.create_random_input<T>(
      get_padded_length(n), Paging::pinned,
      [](std::span<T> elements) { reduction::quantize_to_integers(elements, elements.size()); });
  const auto sums = workspace.create_output<T>(get_padded_length(n));
  std::array<T, 1> zero{};
  const Job job{{problem.precision, values.device, sums.device, n},
                workspace.upload_table(std::span<T>(zero))};
  return {.bind_cpu = std::bind_front(bind_cpu, job),
          .bind_device = std::bind_front(bind_device, std::cref(workspace), job),
          .bind_library =
              [=](backends::Library& library) {
                return backends::bind_library<backends::PrefixSum>(library, job);
              },
          .check = [=] { check_output(values.values(), sums.values().first(n), 0); }};
}

}  // namespace

backends::LaunchFunction bind_device(const Workspace& workspace, const Job& job,
                                     KernelConfig config) {
  constexpr std::int64_t state_offset = 16;  // gives the ticket counter its own cache line
  const std::uint64_t tile_size = config["GROUP_SIZE"] * config["STEPS"] * config["WIDTH"];
  const std::uint64_t tile_count = divide_round_up(job.n, tile_size);
  std::uint64_t group_count = std::max(1U, workspace.get_device().get_info().compute_units);
  config.values["STATE_OFFSET"] = state_offset;
  if (config.target == KernelTarget::gpu) {
    config.set("LARGE_SHARED_BYTES", tile_size * backends::get_precision_bytes(job.precision));
    group_count = tile_count;
  }
  // A tile state occupies twice the bytes of its value.
  const backends::Buffer states = workspace.get_device().allocate(
      state_offset * sizeof(std::uint64_t) +
      tile_count * 2 * backends::get_precision_bytes(job.precision));
  return chain_launches(
      {[states, &device = workspace.get_device()] { device.fill(states, 0); },
       workspace.bind_kernel(scan_kernel, "scan_tiles", config, group_count,
                             {job.values, job.sums, job.initial_value, states, job.n})});
}

template <typename T>
void check_output(std::span<T> values, std::span<T> sums, double initial_value) {
  expect_each(sums, 0,
              [&](std::uint64_t i) { return (i > 0 ? sums[i - 1] : initial_value) + values[i]; });
}

template void check_output(std::span<float>, std::span<float>, double);
template void check_output(std::span<double>, std::span<double>, double);

Benchmark declare_benchmark() {
  return {.name = "scan",
          .level = 1,
          .summary = "The inclusive prefix sums of an array",
          .work_description = "n elements, each read once and written once",
          .unit = unit::gigabytes,
          .cases = {"sum"},
          .memory_bound = true,
          .study_n = 1 << 26,
          .configs = concatenate_configs(
              {{{KernelTarget::native, {{"TILE_KIB", 64}}},
                {KernelTarget::native, {{"TILE_KIB", 256}}},
                // Reduce-then-scan: reads the input twice, but only from the local NUMA node.
                {KernelTarget::native, {{"TILE_KIB", 0}}}},
               list_gpu_configs(
                   {"GROUP_SIZE", "STEPS"},
                   {{256, 7}, {256, 11}, {64, 15}, {128, 15}, {128, 23}, {256, 17}, {512, 13}}),
               {{KernelTarget::opencl_cpu, {{"STEPS", 1024}}},
                {KernelTarget::opencl_cpu, {{"STEPS", 4096}}}}}),
          .list_sizes = list_sizes,
          .get_requirements = get_requirements,
          .prepare_fp32 = prepare_experiment<float>,
          .prepare_fp64 = prepare_experiment<double>};
}

}  // namespace flopworth::benchmarks::scan
