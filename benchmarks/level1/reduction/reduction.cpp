#include "benchmarks/level1/reduction/reduction.hpp"

#include "benchmarks/primitives/reduction.hpp"

namespace flopworth::benchmarks::reduction {
namespace {

std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  return {{sizing.choose_element_count({1, 8, 32, 64})}};
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t bytes =
      multiply_checked({problem.n, backends::get_precision_bytes(problem.precision)});
  return {.work = {.flops = problem.n, .bytes = bytes}, .array_bytes = bytes, .array_count = 1};
}

}  // namespace

Benchmark declare_benchmark() {
  return {.name = "reduction",
          .level = 1,
          .summary = "The sum of an array",
          .work_description = "n elements, each read once",
          .unit = unit::gigabytes,
          .cases = {"sum"},
          .memory_bound = true,
          .study_n = 1 << 26,
          .configs = list_streaming_configs(),
          .list_sizes = list_sizes,
          .get_requirements = get_requirements,
          .prepare_fp32 = prepare_experiment<float>,
          .prepare_fp64 = prepare_experiment<double>};
}

}  // namespace flopworth::benchmarks::reduction
