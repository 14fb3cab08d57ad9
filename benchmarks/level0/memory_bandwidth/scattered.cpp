#include "benchmarks/level0/memory_bandwidth/scattered.hpp"

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level0/memory_bandwidth/scattered.kernel.hpp"

namespace flopworth::benchmarks::scattered {
namespace {

constexpr std::uint64_t stride = 16;  // 64 bytes

std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  return {{sizing.choose_element_count({16, 64, 256, 1024})}};
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t accesses = require_32_bit_count(divide_round_up(problem.n, stride));
  const std::uint64_t bytes = accesses * stride * sizeof(float);
  return {.work = {.bytes = accesses * sizeof(float)},
          .array_bytes = bytes + bytes / 8,
          .array_count = 1,
          .footprint_bytes = bytes};
}

// Element i of `dense` corresponds to element stride * lines[i] of `sparse`.
struct Job {
  backends::Buffer sparse, dense, lines;
  std::uint64_t count;
  bool writes, is_random;
};

// SIMD does not help here: the rate is limited by a core's outstanding cache misses.
template <bool Writes, bool Random>
void move_elements(const Job& job, backends::IndexRange range) {
  constexpr std::uint64_t prefetch_distance = 64;
  auto* const sparse = job.sparse.as<float>();
  auto* const dense = job.dense.as<float>();
  const auto get_sparse_index = [lines = job.lines.as<std::uint32_t>()](std::uint64_t i) {
    return stride * (Random ? lines[i] : i);
  };
  for (std::uint64_t i = range.begin; i < range.end; ++i) {
    __builtin_prefetch(sparse + get_sparse_index(std::min(i + prefetch_distance, range.end - 1)), 0,
                       2);
    (Writes ? sparse[get_sparse_index(i)] : dense[i]) =
        Writes ? dense[i] : sparse[get_sparse_index(i)];
  }
}

backends::LaunchFunction bind_cpu(const Job& job) {
  const auto run = job.writes
                       ? (job.is_random ? move_elements<true, true> : move_elements<true, false>)
                       : (job.is_random ? move_elements<false, true> : move_elements<false, false>);
  return [=] {
    backends::parallel_for(job.count, 1024, [&](backends::IndexRange range) { run(job, range); });
  };
}

Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const std::uint64_t count = divide_round_up(problem.n, stride);
  const bool writes = problem.case_name.ends_with("write");
  const bool is_random = problem.case_name.starts_with("random");
  const auto source =
      workspace.create_random_input<float>(writes ? count : count * stride, Paging::pageable);
  const auto destination =
      workspace.create_output<float>(writes ? count * stride : count, Paging::pageable);
  const auto lines = workspace.create_indexed_input<std::uint32_t>(
      count, [=](auto i) { return is_random ? permute_index(i, count) : i; });
  const MirroredArray<float> sparse = writes ? destination : source;
  const MirroredArray<float> dense = writes ? source : destination;
  const Job job{sparse.device, dense.device, lines.device, count, writes, is_random};
  return {
      .bind_cpu = [=](const KernelConfig&) { return bind_cpu(job); },
      .bind_device =
          [=, &workspace](KernelConfig config) {
            config.values.insert({{"STRIDE", stride}, {"WRITES", writes}, {"RANDOM", is_random}});
            return workspace.bind_kernel(
                scattered_kernel, "move_elements", config,
                divide_round_up(count, config["GROUP_SIZE"] * config["STEPS"]),
                {job.sparse, job.dense, job.lines, count});
          },
      .check =
          [=] {
            expect_each(dense.values(), 0,
                        [&](auto i) { return sparse.values()[stride * lines.values()[i]]; });
          }};
}

}  // namespace

Benchmark declare_benchmark() {
  return {.name = "memory-bandwidth",
          .part = "scattered",
          .level = 0,
          .summary = "Reading or writing one element in each 64 bytes, in order or at random",
          .work_description =
              "an array of n elements; 4 bytes per accessed element, not its whole cache line",
          .unit = unit::gigabytes,
          .cases = {"strided", "random", "strided-write", "random-write"},
          .quick_cases = {"strided", "random"},
          .precisions = {"fp32"},
          .memory_bound = true,
          .configs = {{KernelTarget::native},
                      {KernelTarget::gpu, {{"GROUP_SIZE", 256}, {"STEPS", 4}}},
                      {KernelTarget::opencl_cpu, {{"STEPS", 16384}}}},
          .list_sizes = list_sizes,
          .get_requirements = get_requirements,
          .prepare_fp32 = prepare_experiment};
}

}  // namespace flopworth::benchmarks::scattered
