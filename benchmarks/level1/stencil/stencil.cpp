#include "benchmarks/level1/stencil/stencil.hpp"

#include <mdspan>
#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level1/stencil/stencil.kernel.hpp"

namespace flopworth::benchmarks::stencil {
namespace {

std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  const std::uint64_t point_count = sizing.with_smaller_arrays().array_bytes / sizing.element_bytes;
  const auto side = static_cast<std::uint64_t>(std::ceil(std::sqrt(point_count)));
  return {{sizing.choose_n({512, 1024, 2048, 4096}, round_up(side, 256))}};
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t n = problem.n;
  const std::uint64_t element_bytes = backends::get_precision_bytes(problem.precision);
  return {.work = {.flops = multiply_checked({11, n, n}),
                   .bytes = multiply_checked({2, n, n, element_bytes})},
          .array_bytes = multiply_checked({Layout(n, n).get_input_count(), element_bytes}),
          .array_count = 2};
}

template <typename T>
Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const Layout layout(problem.n, problem.n);
  const auto input = workspace.create_random_input<T>(layout.get_input_count());
  const auto output = workspace.create_output<T>(layout.get_output_count());
  const Job job{problem.precision, input.device, output.device, layout};
  return {.bind_cpu = std::bind_front(bind_cpu, job),
          .bind_device = std::bind_front(bind_device, std::cref(workspace), job),
          .check = [=] { check_output(layout, input.values(), output.values()); }};
}

}  // namespace

backends::LaunchFunction bind_device(const Workspace& workspace, const Job& job,
                                     const KernelConfig& config) {
  const Layout& layout = job.layout;
  const std::uint64_t tiles_per_row =
      divide_round_up(layout.columns, config["GROUP_SIZE"] * config["WIDTH"] * config["STEPS"]);
  return backends::dispatch_precision(job.precision, [&]<typename T>(T) {
    return workspace.bind_kernel(
        stencil_kernel, "stencil_step", config,
        tiles_per_row * divide_round_up(layout.rows, config["ROWS"]),
        {job.input, job.output, layout.get_origin(), layout.pitch,
         static_cast<std::uint32_t>(layout.columns), static_cast<std::uint32_t>(tiles_per_row),
         static_cast<T>(centre_weight), static_cast<T>(edge_weight),
         static_cast<T>(corner_weight)});
  });
}

template <typename T>
void check_output(const Layout& layout, std::span<T> input, std::span<T> output) {
  // With the halo, so point (row, column) is input_grid[row + 1, column + 1].
  const std::mdspan input_grid(&input[layout.get_origin() - layout.pitch - 1], layout.rows + 2,
                               layout.pitch);
  const std::mdspan output_grid(output.data(), layout.rows, layout.pitch);
  const auto check_row = [&](std::uint64_t row) {
    // Sums by columns, which differs from the order of every kernel.
    const auto sum_column = [&](std::uint64_t column, double middle_weight, double end_weight) {
      return middle_weight * input_grid[row + 1, column] +
             end_weight * (double{input_grid[row, column]} + input_grid[row + 2, column]);
    };
    for (std::uint64_t column = 0; column < layout.columns; ++column) {
      const double expected = sum_column(column, edge_weight, corner_weight) +
                              sum_column(column + 1, centre_weight, edge_weight) +
                              sum_column(column + 2, edge_weight, corner_weight);
      expect_near("point", row * layout.columns + column, output_grid[row, column], expected,
                  8 * epsilon<T>);
    }
  };
  backends::for_each_index(layout.rows, check_row, 1);
}

template void check_output(const Layout&, std::span<float>, std::span<float>);
template void check_output(const Layout&, std::span<double>, std::span<double>);

Benchmark declare_benchmark() {
  return {.name = "stencil",
          .level = 1,
          .summary = "One step of a two-dimensional nine-point stencil",
          .work_description = "n by n points, each 11 flops, one read and one write",
          .unit = unit::gigaflops,
          .cases = {"nine-point"},
          .memory_bound = true,
          .study_n = 8192,
          .configs = concatenate_configs(
              {{{KernelTarget::native, {{"ROWS", 1}}},
                {KernelTarget::native, {{"ROWS", 2}}},
                {KernelTarget::native, {{"ROWS", 4}}}},
               list_gpu_configs({"GROUP_SIZE", "ROWS", "STEPS"},
                                {{128, 8, 1}, {64, 4, 1}, {256, 4, 1}, {128, 2, 1}, {256, 1, 1}}),
               {{KernelTarget::opencl_cpu, {{"ROWS", 2}, {"STEPS", 4096}}},
                {KernelTarget::opencl_cpu, {{"ROWS", 4}, {"STEPS", 4096}}}}}),
          .list_sizes = list_sizes,
          .get_requirements = get_requirements,
          .prepare_fp32 = prepare_experiment<float>,
          .prepare_fp64 = prepare_experiment<double>};
}

}  // namespace flopworth::benchmarks::stencil
