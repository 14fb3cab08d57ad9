#include "benchmarks/level2/co_execution/co_execution.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

namespace flopworth::benchmarks::co_execution {
namespace {

// The subject is the ids joined by '+'. The first is the CPU's.
std::vector<std::string> get_device_ids(const Problem& problem) {
  return problem.subject | std::views::split('+') | std::ranges::to<std::vector<std::string>>();
}

// Selects the CPU and each other physical device once, through CUDA if possible. A host with no
// other device uses its CPU through OpenCL too, with a smaller job, since no speedup is possible.
std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  if (!backends::is_native(sizing.device) || sizing.peers.empty()) {
    return {};
  }
  const auto is_cuda = [](const DeviceInfo& device) { return device.backend == "cuda"; };
  const bool has_cuda = std::ranges::any_of(sizing.peers, is_cuda);
  std::string peer_ids;
  for (const DeviceInfo& peer : sizing.peers) {
    const bool is_duplicate = has_cuda && !is_cuda(peer) && peer.vendor.starts_with("NVIDIA");
    peer_ids += peer.kind == DeviceKind::cpu || is_duplicate ? "" : "+" + peer.id;
  }
  return {{.n = sizing.choose_n({1 << 14, 1 << 16, 1 << 18, 1 << 20},
                                peer_ids.empty() ? 1 << 15 : 1 << 20),
           .subject =
               sizing.device.id + (peer_ids.empty() ? "+" + sizing.peers.front().id : peer_ids)}};
}

// The largest array is colour-convert's output.
ResourceRequirements get_requirements(const Problem& problem) {
  return {.array_bytes = multiply_checked({require_32_bit_count(problem.n), 384}),
          .array_count = 4 * static_cast<unsigned>(get_device_ids(problem).size())};
}

// Divides the task in proportion to the devices' rates.
TaskAssignment split_task(const DeviceTask& task, const std::vector<std::vector<double>>& seconds) {
  double total_rate = 0;
  for (const std::vector<double>& task_seconds : seconds) {
    total_rate += 1 / task_seconds[0];
  }
  TaskAssignment assignments;
  double cumulative_rate = 0;
  std::uint64_t assigned_count = 0;
  for (const std::vector<double>& task_seconds : seconds) {
    cumulative_rate += 1 / task_seconds[0];
    const std::uint64_t n =
        std::llround(cumulative_rate / total_rate * static_cast<double>(task.n)) - assigned_count;
    assignments.emplace_back(n > 0 ? 1 : 0, DeviceTask{task.benchmark, n});
    assigned_count += n;
  }
  return assignments;
}

std::vector<DeviceTask> get_tasks(const Problem& problem) {
  const std::uint64_t n = problem.n;
  if (problem.case_name == "split") {
    return {{"monte-carlo", n}};
  }
  return {{"monte-carlo", n}, {"md", n}, {"sort", 32 * n}, {"colour-convert", 128 * n}};
}

// A single task is split. Several are assigned whole, by an exhaustive search for the shortest
// makespan, which is cheap for four tasks.
TaskAssignment assign_tasks(std::span<const DeviceTask> tasks,
                            const std::vector<std::vector<double>>& seconds) {
  if (tasks.size() == 1) {
    return split_task(tasks[0], seconds);
  }
  TaskAssignment best;
  double min_makespan = std::numeric_limits<double>::infinity();
  const std::size_t device_count = seconds.size();
  for (std::uint64_t combination = 0;
       static_cast<double>(combination) < std::pow(device_count, tasks.size()); ++combination) {
    TaskAssignment assignment(device_count);
    std::vector<double> finish_times(device_count);
    for (std::uint64_t task = 0, digits = combination; task < tasks.size();
         ++task, digits /= device_count) {
      assignment[digits % device_count].push_back(tasks[task]);
      finish_times[digits % device_count] += seconds[digits % device_count][task];
    }
    if (const double makespan = std::ranges::max(finish_times); makespan < min_makespan) {
      min_makespan = makespan;
      best = assignment;
    }
  }
  return best;
}

}  // namespace

Benchmark declare_benchmark() {
  return {.name = "co-execution",
          .level = 2,
          .summary =
              "The CPU and the other devices concurrently, against the fastest one alone: one job "
              "split by their rates, or four jobs assigned whole",
          .work_description =
              "the time of the whole, with transfers: monte-carlo of n options, and in `mixed` "
              "also md of n atoms, sort of 32 n keys and colour-convert of 128 n pixels",
          .unit = unit::microseconds,
          .cases = {"split", "mixed"},
          .precisions = {"fp32"},
          .multi_device = MultiDeviceFunctions{get_device_ids, get_tasks, assign_tasks},
          .list_sizes = list_sizes,
          .get_requirements = get_requirements};
}

}  // namespace flopworth::benchmarks::co_execution
