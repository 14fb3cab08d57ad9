#include "benchmarks/level0/memory_bandwidth/numa.hpp"

#include <format>
#include <numeric>

#include "backends/host/topology.hpp"
#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level0/memory_bandwidth/caches.hpp"
#include "benchmarks/primitives/reduction.hpp"

namespace flopworth::benchmarks::numa {
namespace {

// The indices of the threads that are pinned to the cores of `node`.
std::vector<unsigned> list_node_threads(const backends::NumaNode& node) {
  const std::vector<unsigned>& cores = backends::get_host_topology().usable_cores;
  std::vector<unsigned> threads(backends::get_thread_count());
  std::ranges::iota(threads, 0);
  std::erase_if(threads, [&](unsigned thread) {
    return !std::ranges::contains(node.processors, cores[thread % cores.size()]);
  });
  return threads;
}

const backends::NumaNode* find_core_node(const Problem& problem) {
  const std::vector<backends::NumaNode>& nodes = backends::get_host_topology().nodes;
  const auto found = std::ranges::find(nodes, std::strtoul(problem.subject.c_str(), nullptr, 10),
                                       &backends::NumaNode::os_index);
  return found == nodes.end() ? nullptr : &*found;
}

// The ratio of the host's cache size to that which the cores of one node can use.
std::uint64_t get_cache_divisor(const backends::NumaNode* cores) {
  return cores == nullptr || cores->cache_bytes == 0
             ? 1
             : std::max<std::uint64_t>(
                   1, backends::get_host_topology().usable_cache_bytes / cores->cache_bytes);
}

// The subject names the node of the cores and the node of the memory, such as "0-1". --quick
// measures only the cores of the first node.
std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  std::vector<ProblemSize> pairs;
  for (const backends::NumaNode& cores : backends::get_host_topology().nodes) {
    if (!backends::is_native(sizing.device) || list_node_threads(cores).empty() ||
        (sizing.quick && !pairs.empty())) {
      continue;
    }
    SizingContext node_sizing = sizing;
    node_sizing.array_bytes =
        std::max(divide_round_up(sizing.array_bytes, get_cache_divisor(&cores)),
                 std::min(sizing.array_bytes, 256 * mebibyte));
    const std::uint64_t n = node_sizing.choose_element_count({16, 64, 256, 1024});
    for (const backends::NumaNode& memory : backends::get_host_topology().nodes) {
      if (memory.memory_bytes / 2 / sizeof(float) >= n) {
        pairs.push_back({.n = n, .subject = std::format("{}-{}", cores.os_index, memory.os_index)});
      }
    }
  }
  return pairs;
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t bytes =
      multiply_checked({round_up(problem.n, caches::block_elements), sizeof(float)});
  return {.work = {.bytes = bytes},
          .array_bytes = bytes,
          .array_count = 1,
          .footprint_bytes = multiply_checked({bytes, get_cache_divisor(find_core_node(problem))})};
}

Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const backends::NumaNode* const cores = find_core_node(problem);
  const std::vector<unsigned> threads =
      cores == nullptr ? std::vector<unsigned>() : list_node_threads(*cores);
  if (threads.empty()) {
    throw Unsupported(std::format(
        "case numa:{}: this process may use no core of the first node; widen its CPU affinity",
        problem.subject));
  }
  const std::uint64_t n = round_up(problem.n, caches::block_elements);
  const auto values = workspace.create_random_input<float>(
      n, Paging::pageable,
      [=](std::span<float> elements) { reduction::quantize_to_integers(elements, n); });
  if (backends::get_host_topology().nodes.size() > 1) {
    backends::bind_to_numa_node(values.host.address.get(), values.host.size_bytes,
                                std::stoul(problem.subject.substr(problem.subject.find('-') + 1)));
  }
  const auto sums = workspace.create_output<float>(threads.size());
  const auto read_range = [=](unsigned thread) {
    if (const auto position = std::ranges::find(threads, thread); position != threads.end()) {
      const backends::IndexRange range = backends::get_subrange(
          n, caches::block_elements, threads.size(), position - threads.begin());
      sums.values()[position - threads.begin()] =
          caches::sum_sweeps(values.values().subspan(range.begin, range.size()), 0, 1);
    }
  };
  return {.bind_cpu = [=](const KernelConfig&) -> backends::LaunchFunction {
            return [=] { backends::run_on_each_thread(read_range); };
          },
          .check =
              [=] {
                expect_near("sum", 0, std::reduce(sums.values().begin(), sums.values().end(), 0.0),
                            reduction::compute_exact_sum(values.values()), 0);
              }};
}

}  // namespace

Benchmark declare_benchmark() {
  return {.name = "memory-bandwidth",
          .part = "numa",
          .level = 0,
          .summary =
              "The cores of one NUMA node reading the memory of one, for each such pair; on "
              "backend cpu",
          .work_description = "n elements, rounded up to 4096, each read once",
          .unit = unit::gigabytes,
          .cases = {"numa"},
          .precisions = {"fp32"},
          .memory_bound = true,
          .configs = {{KernelTarget::native}},
          .list_sizes = list_sizes,
          .get_requirements = get_requirements,
          .prepare_fp32 = prepare_experiment};
}

}  // namespace flopworth::benchmarks::numa
