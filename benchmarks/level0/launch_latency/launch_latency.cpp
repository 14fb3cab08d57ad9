#include "benchmarks/level0/launch_latency/launch_latency.hpp"

#include <memory>

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level0/launch_latency/launch_latency.kernel.hpp"

namespace flopworth::benchmarks::launch_latency {
namespace {

using Count = std::uint32_t;

std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  return {{sizing.choose_n({1, 1, 1, 1}, 1)}};
}

ResourceRequirements get_requirements(const Problem& problem) {
  return {.array_bytes = multiply_checked({problem.n, sizeof(Count)}),
          .array_count = 1,
          .scratch_array_count = 1};
}

// A launch on the CPU wakes every thread and waits for all of them.
backends::LaunchFunction bind_cpu_counter(const backends::Buffer& counters,
                                          const backends::Buffer& counts, std::uint64_t n) {
  const std::function<void(unsigned)> increment =
      [=, threads = backends::get_thread_count()](unsigned thread) {
        const backends::IndexRange range = backends::get_subrange(n, 16, threads, thread);
        for (std::uint64_t i = range.begin; i < range.end; ++i) {
          counts.as<Count>()[i] = ++counters.as<Count>()[i];
        }
      };
  return [increment] { backends::run_on_each_thread(increment); };
}

Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const std::uint64_t n = problem.n;
  const auto counts = workspace.create_output<Count>(n, Paging::pageable);
  const backends::Buffer counters = workspace.get_device().allocate(n * sizeof(Count));
  // On a separate page, to avoid false sharing with the other threads.
  const auto launch_count =
      std::static_pointer_cast<Count>(backends::allocate_host(sizeof(Count)).address);
  const auto with_launch_count =
      [=, &device = workspace.get_device(), is_synchronous = problem.case_name == "round-trip"](
          const backends::LaunchFunction& launch) -> backends::LaunchFunction {
    device.fill(counters, 0);
    *launch_count = 0;
    return [=, &device] {
      launch();
      ++*launch_count;
      if (is_synchronous) {
        device.synchronize();
      }
    };
  };
  return {.bind_cpu =
              [=](const KernelConfig&) {
                return with_launch_count(bind_cpu_counter(counters, counts.device, n));
              },
          .bind_device =
              [=, &workspace](const KernelConfig& config) {
                return with_launch_count(workspace.bind_kernel(
                    launch_latency_kernel, "count_launch", config,
                    divide_round_up(n, config["GROUP_SIZE"]), {counters, counts.device, n}));
              },
          .check = [=] { expect_each(counts.values(), 0, [&](auto) { return *launch_count; }); }};
}

}  // namespace

Benchmark declare_benchmark() {
  return {.name = "launch-latency",
          .level = 0,
          .summary = "Launching a trivial kernel and waiting for it, or queueing it behind others",
          .work_description = "the time of one launch, which adds 1 to n counters",
          .unit = unit::microseconds,
          .cases = {"round-trip", "queued"},
          .quick_cases = {"round-trip", "queued"},
          .depends_on_precision = false,
          .configs = {{KernelTarget::native},
                      {KernelTarget::gpu, {{"GROUP_SIZE", 32}}},
                      {KernelTarget::opencl_cpu}},
          .list_sizes = list_sizes,
          .get_requirements = get_requirements,
          .prepare_fp32 = prepare_experiment};
}

}  // namespace flopworth::benchmarks::launch_latency
