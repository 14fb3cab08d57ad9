#include "benchmarks/level0/memory_latency/memory_latency.hpp"

#include <bit>

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level0/memory_bandwidth/caches.hpp"
#include "benchmarks/level0/memory_latency/memory_latency.kernel.hpp"

namespace flopworth::benchmarks::memory_latency {
namespace {

using Word = std::uint32_t;

// Links are 128 bytes apart, since some CPUs fetch cache lines in pairs.
constexpr Word stride = 32;

// A linear congruential generator with full period modulo any power of two: it visits every link.
struct LinearCongruence {
  Word factor = 1664525, addend = 1013904223;

  Word operator()(Word link) const { return link * factor + addend; }

  Word get_link_after(std::uint64_t steps) const {
    Word link = 0;
    for (LinearCongruence jump = *this; steps > 0; steps /= 2) {
      link = steps % 2 == 1 ? jump(link) : link;
      jump = {jump.factor * jump.factor, jump(jump.addend)};
    }
    return link;
  }
};

// `batch` is the load count of one iteration. It is odd, so that no iteration ends at its start.
std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  const bool is_cpu = sizing.device.kind == DeviceKind::cpu;
  if (sizing.case_name == "memory") {
    return {{std::min<std::uint64_t>(sizing.choose_element_count({16, 64, 256, 1024}),
                                     sizing.n > 0 ? sizing.n : 1U << 31),
             (is_cpu ? 1U << 16 : 1U << 14) + 1}};
  }
  const std::uint64_t bytes =
      sizing.n > 0 ? 0 : caches::get_cache_working_set_bytes(sizing.case_name, sizing.device);
  return std::vector<ProblemSize>(bytes > 0 ? 1 : 0,
                                  {bytes / sizeof(Word), (is_cpu ? 1U << 18 : 1U << 16) + 1});
}

std::uint64_t get_element_count(const Problem& problem) {
  return require_32_bit_count(
      std::bit_ceil(std::max(require_32_bit_count(problem.n), std::uint64_t{4} * stride)));
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t bytes = get_element_count(problem) * sizeof(Word);
  return {.work = {.items = problem.batch},
          .array_bytes = bytes,
          .array_count = 1,
          .footprint_bytes = problem.case_name == "memory" ? bytes : 0};
}

Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const auto mask = static_cast<Word>(get_element_count(problem) - 1);
  const std::uint64_t steps = problem.batch;
  const auto next = workspace.create_input<Word>(
      mask + 1ULL,
      [=](std::span<Word> elements) {
        backends::for_each_index(elements.size(), [&](std::uint64_t i) {
          elements[i] = LinearCongruence()(i / stride) * stride & mask;
        });
      },
      Paging::pageable);
  const auto end = workspace.create_output<Word>(1, Paging::pageable);
  const backends::Buffer position = workspace.get_device().allocate(sizeof(Word));
  const auto step_total = std::make_shared<std::uint64_t>();
  const auto with_step_count =
      [=, &device = workspace.get_device()](const backends::LaunchFunction& chase) {
        device.fill(position, 0);
        *step_total = 0;
        return chain_launches({chase, [=] { *step_total += steps; }});
      };
  const auto run_on_cpu = [=] {
    const Word* const links = next.values().data();
    Word index = *position.as<Word>();
    for (std::uint64_t step = 0; step < steps; ++step) {
      index = links[index];
    }
    end.values()[0] = *position.as<Word>() = index;
  };
  return {.bind_cpu = [=](const KernelConfig&) { return with_step_count(run_on_cpu); },
          .bind_device =
              [=, &workspace](const KernelConfig& config) {
                return with_step_count(
                    workspace.bind_kernel(memory_latency_kernel, "chase_pointers", config, 1,
                                          {next.device, position, end.device, steps}));
              },
          .check =
              [=] {
                expect_near("the final index of chain", 0, end.values()[0],
                            LinearCongruence().get_link_after(*step_total) * stride & mask, 0);
              }};
}

}  // namespace

Benchmark declare_benchmark() {
  return {.name = "memory-latency",
          .level = 0,
          .summary = "Pointer chasing by one thread, within each cache level and in main memory",
          .work_description =
              "the time of one load, in an array of n elements rounded up to a power of two. "
              "The caches set their own n",
          .unit = unit::nanoseconds,
          .cases = {"memory", "l1", "l2", "l3"},
          .precisions = {"fp32"},
          .memory_bound = true,
          .shared_cache_case = "l3",
          .configs = {{KernelTarget::native}, {KernelTarget::gpu}, {KernelTarget::opencl_cpu}},
          .list_sizes = list_sizes,
          .get_requirements = get_requirements,
          .prepare_fp32 = prepare_experiment};
}

}  // namespace flopworth::benchmarks::memory_latency
