#include "benchmarks/level1/gemm/gemm.hpp"

#include <bit>
#include <format>

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level1/gemm/gemm_panels.kernel.hpp"
#include "benchmarks/level1/gemm/gemm_tiles.kernel.hpp"
#include "benchmarks/level1/gemm/matrix_vector.hpp"

namespace flopworth::benchmarks::gemm {
namespace {

// Large enough to reach the device's peak rate, and small enough for an iteration to take under 1
// s.
std::uint64_t choose_default_side(const SizingContext& sizing) {
  const DeviceInfo& device = sizing.device;
  if (device.kind != DeviceKind::cpu) {
    const bool is_large = device.compute_units >= 100 && !device.shares_host_memory;
    // At 8192, a GPU whose FP64 rate is 1/32 of its FP32 rate would take 1 s per iteration.
    const bool is_slow = sizing.element_bytes == 8 &&
                         8 * device.nominal_fp64_gigaflops < device.nominal_fp32_gigaflops;
    return is_large && !is_slow ? 8192 : 4096;
  }
  if (sizing.is_gpu_library_on_cpu()) {
    return 512;
  }
  if (device.compute_units <= 8) {
    return device.compute_units <= 4 ? 1536 : 2048;
  }
  return device.compute_units <= 64 ? 4096 : 8192;
}

std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  const std::uint64_t min_side = kibibyte / sizing.element_bytes;
  const std::uint64_t elements = 2 * sizing.array_bytes / sizing.element_bytes;
  const std::uint64_t max_side = std::bit_floor(static_cast<std::uint64_t>(std::sqrt(elements)));
  return {{sizing.choose_n({min_side, 4 * min_side, 8 * min_side, 16 * min_side},
                           std::min(choose_default_side(sizing), max_side))}};
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t n = problem.n;
  const std::uint64_t bytes =
      multiply_checked({n, n, backends::get_precision_bytes(problem.precision)});
  return {.work = {.flops = multiply_checked({2, n, n, n}), .bytes = 3 * bytes},
          .array_bytes = bytes,
          .array_count = 3,
          .scratch_array_count = 3};
}

std::uint32_t to_u32(std::uint64_t side) { return static_cast<std::uint32_t>(side); }

backends::LaunchFunction bind_tiles(const Workspace& workspace, const Job& job,
                                    KernelConfig config) {
  const std::uint64_t rows = config["TILE_ROWS"];
  const std::uint64_t columns = config["TILE_COLUMNS"];
  const std::uint64_t depth = config["DEPTH_VECTORS"] * config["WIDTH"];
  const bool has_whole_tiles =
      job.row_count % rows == 0 && job.column_count % columns == 0 && job.depth % depth == 0;
  config.values["WHOLE_TILES"] = has_whole_tiles ? 1 : 0;
  // Estimates the registers per work-item: accumulators, the operands of one or two steps, the
  // loads of one slice, and addresses, of which the bounds checks of partial tiles need more. A
  // work-item may use 255 registers, and a compute unit has 65536.
  const std::uint64_t element_bytes = backends::get_precision_bytes(job.precision);
  const std::uint64_t item_rows = config["ITEM_ROWS"];
  const std::uint64_t item_columns = config["ITEM_COLUMNS"];
  const std::uint64_t register_count =
      (item_rows * item_columns + (1 + config["PIPELINED"]) * (item_rows + item_columns)) *
          element_bytes / 4 +
      4 * (rows + columns) * config["DEPTH_VECTORS"] / config["GROUP_SIZE"] +
      (has_whole_tiles ? 40 : 56 + 16 * config["PIPELINED"]);
  if (register_count > 255) {
    throw Unsupported(
        std::format("a {} x {} tile needs about {} registers per work-item; the limit is 255", rows,
                    columns, register_count));
  }
  config.set("GROUPS_PER_UNIT", 65536 / (round_up(register_count, 8) * config["GROUP_SIZE"]));
  config.set("LARGE_SHARED_BYTES",
             2 * depth * (rows + columns + 2 * config["WIDTH"]) * element_bytes);
  return workspace.bind_kernel(
      gemm_tiles_kernel, "multiply_tiles", config,
      divide_round_up(job.row_count, rows) * divide_round_up(job.column_count, columns),
      {job.a, job.b, job.c, to_u32(job.row_count), to_u32(job.column_count), to_u32(job.depth)});
}

backends::LaunchFunction bind_panels(const Workspace& workspace, const Job& job,
                                     const KernelConfig& config) {
  const std::uint32_t n = to_u32(job.column_count);
  const std::uint32_t depth = to_u32(job.depth);
  const std::uint64_t columns = config["VECTORS"] * config["WIDTH"];
  const std::uint64_t panel_count = divide_round_up(n, columns);
  const backends::Buffer packed = workspace.get_device().allocate(
      panel_count * columns * depth * backends::get_precision_bytes(job.precision));
  const std::uint64_t block_count = divide_round_up(job.row_count, config["BLOCK_ROWS"]) *
                                    divide_round_up(panel_count, config["BLOCK_PANELS"]);
  return chain_launches(
      {workspace.bind_kernel(gemm_panels_kernel, "pack_panels", config, panel_count,
                             {job.b, packed, n, depth}),
       workspace.bind_kernel(gemm_panels_kernel, "multiply_panels", config, block_count,
                             {job.a, packed, job.c, to_u32(job.row_count), n, depth})});
}

template <typename T>
Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const std::uint64_t n = problem.n;
  const auto a = workspace.create_random_input<T>(n * n);
  const auto b = workspace.create_random_input<T>(n * n);
  const auto c = workspace.create_output<T>(n * n);
  const Job job{problem.precision, n,        n,       n, problem.case_name == "nt", false,
                a.device,          b.device, c.device};
  return {.bind_cpu = [=](const KernelConfig&) { return bind_cpu(job); },
          .bind_device = std::bind_front(bind_device, std::cref(workspace), job),
          .bind_library =
              [=](backends::Library& library) { return backends::bind_library(library, job); },
          .check = [=] { check_output(job, a.values(), b.values(), c.values()); }};
}

std::vector<KernelConfig> list_tile_configs() {
  std::vector<KernelConfig> configs = list_gpu_configs(
      {"TILE_ROWS", "TILE_COLUMNS", "ITEM_ROWS", "ITEM_COLUMNS", "DEPTH_VECTORS", "PIPELINED"},
      {{128, 128, 8, 8, 2, 0},
       {64, 64, 4, 4, 4, 0},
       {128, 128, 8, 8, 4, 0},
       {128, 128, 8, 8, 2, 1},
       {128, 128, 16, 8, 2, 1},
       {128, 256, 8, 16, 2, 1},
       {256, 128, 16, 8, 4, 1}});
  for (KernelConfig& config : configs) {
    config.set("GROUP_SIZE", config["TILE_ROWS"] / config["ITEM_ROWS"] *
                                 (config["TILE_COLUMNS"] / config["ITEM_COLUMNS"]));
  }
  return configs;
}

KernelConfig make_panel_config(int rows, int vectors) {
  return {KernelTarget::opencl_cpu,
          {{"ROWS", rows}, {"VECTORS", vectors}, {"BLOCK_ROWS", 192}, {"BLOCK_PANELS", 4}}};
}

}  // namespace

backends::LaunchFunction bind_device(const Workspace& workspace, const Job& job,
                                     KernelConfig config) {
  config.values["TRANSPOSE_B"] = job.transpose_b ? 1 : 0;
  config.values["ACCUMULATE"] = job.accumulate ? 1 : 0;
  return config.target == KernelTarget::gpu ? bind_tiles(workspace, job, config)
                                            : bind_panels(workspace, job, config);
}

std::vector<double> make_check_weights(std::uint64_t n) {
  std::vector<double> x(n);
  fill_uniform(x, 0);
  for (double& weight : x) {
    weight = (weight + std::copysign(1.0, weight)) / 2;
  }
  return x;
}

// Random rounding errors total about 0.1 * epsilon * n^1.5. For comparison, one missing term is an
// error of about 0.2, and TF32 arithmetic causes about 0.0001 * n.
void check_weighted_sums(std::span<const double> actual, std::span<const double> expected,
                         double epsilon) {
  const double tolerance = epsilon * (1.5 * std::pow(actual.size(), 1.5) + 8);
  for (std::size_t row = 0; row < actual.size(); ++row) {
    expect_near("the weighted sum of row", row, actual[row], expected[row], tolerance);
  }
}

template <typename T>
void check_output(const Job& job, std::span<T> a, std::span<T> b, std::span<T> c,
                  double tolerance_factor) {
  const std::uint64_t n = job.row_count;
  const std::vector<double> x = make_check_weights(n);
  const std::vector<double> b_times_x = job.transpose_b
                                            ? multiply_transposed(view_matrix(b, n), n, x)
                                            : multiply_vector(view_matrix(b, n), n, x);
  check_weighted_sums(multiply_vector(view_matrix(c, n), n, x),
                      multiply_vector(view_matrix(a, n), n, b_times_x),
                      tolerance_factor * epsilon<T>);
}

template void check_output(const Job&, std::span<float>, std::span<float>, std::span<float>,
                           double);
template void check_output(const Job&, std::span<double>, std::span<double>, std::span<double>,
                           double);

Benchmark declare_benchmark() {
  return {.name = "gemm",
          .level = 1,
          .summary = "A dense matrix product: a times b (nn), or a times b transposed (nt)",
          .work_description = "matrices of n by n; 2 n^3 flops",
          .unit = unit::gigaflops,
          .cases = {"nn", "nt"},
          .study_n = 4096,
          .has_quick_energy = true,
          .configs = concatenate_configs({{{KernelTarget::native}},
                                          list_tile_configs(),
                                          // For CPUs with 32 and 16 vector registers.
                                          {make_panel_config(6, 4), make_panel_config(6, 2)}}),
          .list_sizes = list_sizes,
          .get_requirements = get_requirements,
          .prepare_fp32 = prepare_experiment<float>,
          .prepare_fp64 = prepare_experiment<double>};
}

}  // namespace flopworth::benchmarks::gemm
