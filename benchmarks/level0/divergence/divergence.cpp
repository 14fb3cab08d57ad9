#include "benchmarks/level0/divergence/divergence.hpp"

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level0/divergence/divergence.kernel.hpp"
#include "benchmarks/level0/peak_flops/peak_flops.hpp"

namespace flopworth::benchmarks::divergence {
namespace {

std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  const std::uint64_t n = sizing.get_full_wave_item_count();
  return {{sizing.choose_n({n / 4, n / 2, n, 2 * n}, n)}};
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t bytes = multiply_checked({problem.n, sizeof(float)});
  return {.work = {.flops = multiply_checked({problem.n, chain_count, iteration_count, 2}),
                   .bytes = 2 * bytes},
          .array_bytes = bytes,
          .array_count = 2};
}

Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const std::uint64_t padded_count = round_up(problem.n, peak_flops::max_vector_lanes);
  const auto choices = workspace.create_indexed_input<float>(
      padded_count, [branch_count = std::stoul(problem.case_name)](auto i) {
        return static_cast<double>(get_random_bits(1, i) % (256 * branch_count)) / 256;
      });
  const auto sums = workspace.create_output<float>(padded_count);
  const Job job{choices.device, sums.device, problem.n};
  const peak_flops::AffineMap chain(iteration_count);
  return {
      .bind_cpu = [=](const KernelConfig&) { return bind_cpu(job); },
      .bind_device =
          [=, &workspace](KernelConfig config) {
            config.values["CHAINS"] = chain_count;
            return workspace.bind_kernel(
                divergence_kernel, "take_branches", config,
                divide_round_up(job.n, config["GROUP_SIZE"] * config["WIDTH"]),
                {job.choices, job.sums, job.n, iteration_count,
                 static_cast<float>(peak_flops::factor), static_cast<float>(peak_flops::addend)});
          },
      .check =
          [=] {
            expect_each(
                sums.values().first(job.n),
                iteration_count * epsilon<float> * chain_count * max_branch_count * chain.offset,
                [&](std::uint64_t i) {
                  const double choice = choices.values()[i];
                  return chain_count * (chain.scale * (choice + (chain_count - 1) / 2.0) +
                                        chain.offset * std::floor(choice + 1));
                });
          }};
}

}  // namespace

Benchmark declare_benchmark() {
  return {
      .name = "divergence",
      .level = 0,
      .summary =
          "The cost of branch divergence: each element takes one of 1 to 32 branches at random",
      .work_description =
          "n elements, each 8 chains of 256 multiply-adds of 2 flops; only its own branch counts",
      .unit = unit::gigaflops,
      .cases = {"1-way", "2-way", "8-way", "32-way"},
      .quick_cases = {"1-way", "32-way"},
      .precisions = {"fp32"},
      .configs = {{KernelTarget::native},
                  {KernelTarget::gpu, {{"GROUP_SIZE", 256}, {"WIDTH", 1}}},
                  {KernelTarget::opencl_cpu}},
      .list_sizes = list_sizes,
      .get_requirements = get_requirements,
      .prepare_fp32 = prepare_experiment};
}

}  // namespace flopworth::benchmarks::divergence
