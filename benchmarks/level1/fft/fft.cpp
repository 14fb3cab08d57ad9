#include "benchmarks/level1/fft/fft.hpp"

#include <format>

#include "common/join.hpp"

namespace flopworth::benchmarks::fft {
namespace {

std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  std::vector<std::uint64_t> lengths = {512, 4096, 1 << 20};
  if (sizing.n > 0) {
    lengths = {sizing.n};
  } else if (sizing.quick) {
    lengths.resize(sizing.is_gpu_library_on_cpu() ? 1 : 2);
  }
  SizingContext array_sizing = sizing.with_smaller_arrays();
  array_sizing.n = 0;
  array_sizing.array_bytes /= sizing.n == 0 && sizing.is_gpu_library_on_cpu() ? 16 : 1;
  const std::uint64_t point_count = array_sizing.choose_element_count({1, 8, 96, 256}) / 2;
  std::vector<ProblemSize> sizes;
  for (const std::uint64_t length : lengths) {
    std::uint64_t batch = divide_round_up(point_count, length);
    // A CPU thread computes entire transforms, so the batch must divide evenly among the threads.
    if (sizing.device.kind == DeviceKind::cpu && !sizing.is_gpu_library_on_cpu() &&
        (batch > 1 || length <= 1 << 20)) {
      batch = round_up(batch, std::max(1U, sizing.device.compute_units));
    }
    sizes.push_back({length, batch});
  }
  return sizes;
}

// 5 n log2 n flops is the conventional count, independent of the algorithm.
ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t bytes = multiply_checked(
      {problem.n, problem.batch, 2, backends::get_precision_bytes(problem.precision)});
  multiply_checked({problem.n, problem.batch, 5, 64});  // throws if the flop count could overflow
  const auto transform_flops = static_cast<std::uint64_t>(
      std::llround(5.0 * static_cast<double>(problem.n) * std::log2(problem.n)));
  return {.work = {.flops = transform_flops * problem.batch, .bytes = 2 * bytes},
          .array_bytes = bytes,
          .array_count = 2,
          .scratch_array_count = 3};
}

Job require_prime_factors(const Job& job, const std::vector<std::uint64_t>& primes) {
  std::uint64_t cofactor = job.length;
  for (const std::uint64_t prime : primes) {
    while (cofactor % prime == 0) {
      cofactor /= prime;
    }
  }
  if (cofactor != 1 || job.length > 1 << 30) {
    throw Unsupported(
        std::format("length {} is not supported by the portable FFT on this device; choose an --n "
                    "of at most 2^30 whose only prime factors are {}",
                    job.length, join(primes, ", ")));
  }
  return job;
}

template <typename T>
Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  if (problem.n == 1) {
    throw Unsupported(
        "an FFT of length 1 has no arithmetic to measure; choose an --n of at least 2");
  }
  const auto input = workspace.create_random_input<T>(2 * problem.n * problem.batch);
  const auto output = workspace.create_output<T>(2 * problem.n * problem.batch);
  const Job job{problem.precision, problem.n,    problem.batch, problem.case_name == "inverse",
                input.device,      output.device};
  return {.bind_cpu =
              [=](const KernelConfig&) { return bind_cpu(require_prime_factors(job, {2, 3, 5})); },
          .bind_device =
              [=, &workspace](const KernelConfig& config) {
                const bool is_gpu = config.target == KernelTarget::gpu;
                return bind_device(workspace,
                                   is_gpu ? require_prime_factors(job, {2, 3, 5})
                                          : require_prime_factors(job, {2}),
                                   config);
              },
          .bind_library =
              [=](backends::Library& library) { return backends::bind_library(library, job); },
          .check = [=] { check_output(job, input.values(), output.values()); }};
}

}  // namespace

Benchmark declare_benchmark() {
  return {
      .name = "fft",
      .level = 1,
      .summary = "A batch of one-dimensional complex transforms, out of place",
      .work_description = "transforms of length n, each 5 n log2 n flops, one read and one write",
      .unit = unit::gigaflops,
      .cases = {"forward", "inverse"},
      .memory_bound = true,
      .study_n = 4096,
      .is_batched = true,
      .configs = concatenate_configs(
          {{{KernelTarget::native}},
           list_gpu_configs(
               {"RADIX", "ITEM_POINTS", "MAX_GROUP_SIZE", "MIN_COLUMNS"},
               {{16, 16, 256, 4}, {8, 8, 512, 16}, {16, 16, 512, 8}, {16, 32, 512, 16}}),
           {{KernelTarget::opencl_cpu, {{"RADIX", 8}}}}}),
      .list_sizes = list_sizes,
      .get_requirements = get_requirements,
      .prepare_fp32 = prepare_experiment<float>,
      .prepare_fp64 = prepare_experiment<double>};
}

}  // namespace flopworth::benchmarks::fft
