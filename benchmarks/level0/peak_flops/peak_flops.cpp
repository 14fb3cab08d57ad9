#include "benchmarks/level0/peak_flops/peak_flops.hpp"

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level0/peak_flops/peak_flops.kernel.hpp"

namespace flopworth::benchmarks::peak_flops {
namespace {

constexpr std::uint32_t iteration_count = 2048;

std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  const std::uint64_t n =
      sizing.get_full_wave_item_count() / 3 * (sizing.device.kind == DeviceKind::cpu ? 4 : 3);
  return {{sizing.choose_n({n / 4, n / 2, n, 2 * n}, n)}};
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t bytes =
      multiply_checked({problem.n, backends::get_precision_bytes(problem.precision)});
  return {.work = {.flops = multiply_checked({problem.n, chain_count, iteration_count, 2}),
                   .bytes = 2 * bytes},
          .array_bytes = bytes,
          .array_count = 2};
}

template <typename T>
void check_output(std::span<T> starts, std::span<T> sums) {
  const AffineMap chain(iteration_count);
  const double tolerance = iteration_count * epsilon<T> * chain_count * chain.offset;
  expect_each(sums, tolerance, [&](std::uint64_t i) {
    return chain_count * (chain.scale * (starts[i] + (chain_count - 1) / 2.0) + chain.offset);
  });
}

template <typename T>
Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const std::uint64_t n = problem.n;
  const auto starts =
      workspace.create_random_input<T>(round_up(n, max_vector_lanes), Paging::pageable);
  const auto sums = workspace.create_output<T>(round_up(n, max_vector_lanes), Paging::pageable);
  const Job job{problem.precision, starts.device, sums.device, n, iteration_count, factor, addend};
  return {.bind_cpu = [=](const KernelConfig&) { return bind_cpu(job); },
          .bind_device =
              [=, &workspace](KernelConfig config) {
                config.values["CHAINS"] = chain_count;
                return workspace.bind_kernel(
                    peak_flops_kernel, "run_chains", config,
                    divide_round_up(n, config["GROUP_SIZE"] * config["WIDTH"]),
                    {job.starts, job.sums, n, iteration_count, static_cast<T>(factor),
                     static_cast<T>(addend)});
              },
          .check = [=] { check_output(starts.values(), sums.values().first(n)); }};
}

}  // namespace

Benchmark declare_benchmark() {
  return {.name = "peak-flops",
          .level = 0,
          .summary = "The arithmetic peak: multiply-adds on values in registers",
          .work_description = "n elements, each 24 chains of 2048 multiply-adds of 2 flops",
          .unit = unit::gigaflops,
          .cases = {"fma"},
          .is_arithmetic_peak = true,
          // WIDTH 2 is for GPUs whose peak needs pairs of FP32 values in one instruction.
          .configs = concatenate_configs(
              {{{KernelTarget::native}},
               list_gpu_configs({"GROUP_SIZE", "WIDTH", "AT_ONCE"},
                                {{256, 1, 12}, {128, 2, 4}, {256, 1, 24}, {64, 1, 8}}),
               {{KernelTarget::opencl_cpu, {{"AT_ONCE", 12}}},
                {KernelTarget::opencl_cpu, {{"AT_ONCE", 24}}}}}),
          .list_sizes = list_sizes,
          .get_requirements = get_requirements,
          .prepare_fp32 = prepare_experiment<float>,
          .prepare_fp64 = prepare_experiment<double>};
}

}  // namespace flopworth::benchmarks::peak_flops
