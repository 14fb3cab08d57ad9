#include "benchmarks/level0/roofline/roofline.hpp"

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level0/peak_flops/peak_flops.hpp"
#include "benchmarks/level0/roofline/roofline.kernel.hpp"

namespace flopworth::benchmarks::roofline {
namespace {

std::uint32_t parse_iteration_count(const std::string& case_name) {
  return std::stoul(case_name.substr(4));
}

// Such a case is compute-bound on any device, so its arrays need not exceed the cache.
bool is_far_past_ridge(const std::string& case_name) {
  return parse_iteration_count(case_name) > 256;
}

std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  SizingContext case_sizing = sizing.with_smaller_arrays();
  case_sizing.array_bytes /= is_far_past_ridge(sizing.case_name) ? 16 : 1;
  return {{case_sizing.choose_element_count({4, 16, 64, 256})}};
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t n = round_up(problem.n, grain);
  const std::uint64_t bytes =
      multiply_checked({n, backends::get_precision_bytes(problem.precision)});
  return {.work = {.flops = multiply_checked({n, 2, parse_iteration_count(problem.case_name)}),
                   .bytes = 2 * bytes},
          .array_bytes = bytes,
          .array_count = 2,
          .footprint_bytes = is_far_past_ridge(problem.case_name) ? ~0ULL : 2 * bytes};
}

template <typename T>
Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const std::uint64_t n = round_up(problem.n, grain);
  const auto input = workspace.create_random_input<T>(n);
  const auto output = workspace.create_output<T>(n);
  const Job job{problem.precision, input.device, output.device, n,
                parse_iteration_count(problem.case_name)};
  const peak_flops::AffineMap chain(job.iteration_count);
  return {.bind_cpu = [=](const KernelConfig&) { return bind_cpu(job); },
          .bind_device =
              [=, &workspace](const KernelConfig& config) {
                const std::uint64_t tile =
                    config["GROUP_SIZE"] * config["WIDTH"] * config["AT_ONCE"] * config["STEPS"];
                return workspace.bind_kernel(
                    roofline_kernel, "stream_chains", config, n / tile,
                    {job.input, job.output, job.iteration_count, static_cast<T>(peak_flops::factor),
                     static_cast<T>(peak_flops::addend)});
              },
          .check =
              [=] {
                expect_each(output.values(), job.iteration_count * epsilon<T> * (chain.offset + 1),
                            [&](std::uint64_t i) {
                              return chain.scale * input.values()[i] + chain.offset;
                            });
              }};
}

}  // namespace

Benchmark declare_benchmark() {
  return {.name = "roofline",
          .level = 0,
          .with_transfers = true,
          .summary =
              "A stream at rising flops per byte. It finds the device's ridge point, and the "
              "intensity from which offloading pays",
          .work_description =
              "n elements, rounded up to 12288, each read, put through the case's number of "
              "multiply-adds of 2 flops, and written",
          .unit = unit::gigaflops,
          .cases = {"fma-1", "fma-16", "fma-256", "fma-2048"},
          .quick_cases = {"fma-1", "fma-2048"},
          .memory_bound = true,
          .configs = {{KernelTarget::native},
                      {KernelTarget::gpu, {{"GROUP_SIZE", 256}, {"AT_ONCE", 2}, {"STEPS", 1}}},
                      {KernelTarget::opencl_cpu, {{"AT_ONCE", 12}, {"STEPS", 64}}}},
          .list_sizes = list_sizes,
          .get_requirements = get_requirements,
          .prepare_fp32 = prepare_experiment<float>,
          .prepare_fp64 = prepare_experiment<double>};
}

}  // namespace flopworth::benchmarks::roofline
