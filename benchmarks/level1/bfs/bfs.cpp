#include "benchmarks/level1/bfs/bfs.hpp"

#include <format>

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level1/bfs/bfs.kernel.hpp"
#include "benchmarks/level1/bfs/kronecker.hpp"
#include "benchmarks/primitives/parallel_sum.hpp"

namespace flopworth::benchmarks::bfs {
namespace {

using Word = std::uint32_t;

constexpr std::uint64_t vertex_bytes = 2 * edges_per_vertex * sizeof(Word);

std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  constexpr std::uint64_t max_vertex_count = 1 << 26;
  return {{sizing.choose_n({1000, 10'000, 100'000, 1'000'000},
                           std::min(max_vertex_count, sizing.array_bytes / vertex_bytes))}};
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t vertex_count = problem.n;
  const std::uint64_t bytes =
      require_32_bit_count(multiply_checked({vertex_count, 2, edges_per_vertex})) * sizeof(Word);
  // generate_kronecker_graph needs three more arrays of this size on the host.
  return {.work = {.bytes = bytes + 2 * vertex_count * sizeof(Word),
                   .items = vertex_count * edges_per_vertex},
          .array_bytes = bytes,
          .array_count = 1,
          .scratch_array_count = 1,
          .host_array_count = 3};
}

// Every vertex except the source has a level one above the minimum of its neighbours' levels. Only
// the true distances satisfy that everywhere, and unlike a reference search it runs in parallel.
void check_output(const Graph& graph, std::span<Word> levels) {
  expect_each(levels, 0, [&](std::uint64_t vertex) {
    Word min_neighbour_level = unreached - 1;
    for (const Word neighbour : graph.get_neighbours(vertex)) {
      min_neighbour_level = std::min(min_neighbour_level, levels[neighbour]);
    }
    return vertex == 0 ? 0 : min_neighbour_level + 1;
  });
}

std::uint64_t count_traversed_edges(const Graph& graph, std::span<Word> levels) {
  const auto degree_sum = sum_in_parallel<std::uint64_t>(levels.size(), [&](std::uint64_t vertex) {
    return levels[vertex] == unreached ? 0 : graph.get_degree(vertex);
  });
  return degree_sum / 2;
}

// Enqueues levels_per_batch levels at a time, then downloads the size of the last frontier to
// decide whether the search has terminated.
backends::LaunchFunction bind_device(const Workspace& workspace, const Job& job,
                                     KernelConfig config) {
  constexpr Word levels_per_batch = 8;
  constexpr Word max_level_count = 32;  // these graphs have fewer than 12 levels
  config.values["UNREACHED"] = unreached;
  backends::Device& device = workspace.get_device();
  const std::uint64_t word_count = divide_round_up(job.vertex_count, 32);
  const auto group_count = static_cast<Word>(std::min(
      word_count, std::max(1U, device.get_info().compute_units) * config["GROUPS_PER_UNIT"]));
  const backends::Buffer visited = device.allocate(word_count * sizeof(Word));
  const backends::Buffer next_frontier = device.allocate(word_count * sizeof(Word));
  const backends::Buffer queue = device.allocate(job.vertex_count * sizeof(Word));
  const backends::Buffer frontier_counts = device.allocate(sizeof(Word) * 2 * max_level_count);
  const backends::HostMemory host_frontier_counts =
      device.allocate_pinned(frontier_counts.size_bytes);
  const auto bind_kernel = [&](const char* name, Word level) {
    return workspace.bind_kernel(
        bfs_kernel, name, config, group_count,
        {job.row_offsets, job.neighbours, job.levels, visited, next_frontier, queue,
         frontier_counts, job.vertex_count, group_count, level});
  };
  std::vector<backends::LaunchFunction> level_launches;
  level_launches.reserve(max_level_count);
  for (Word level = 0; level < max_level_count; ++level) {
    level_launches.push_back(
        chain_launches({bind_kernel(level == 0 ? "initialize_search" : "expand_frontier", level),
                        bind_kernel("advance_frontier", level)}));
  }
  return [=, &device] {
    device.fill(frontier_counts, 0);
    for (std::size_t level = 0; level < max_level_count; ++level) {
      level_launches[level]();
      if ((level + 1) % levels_per_batch == 0) {
        device.download(host_frontier_counts, frontier_counts);
        device.synchronize();
        if (host_frontier_counts.as<Word>()[2 * level] == 0) {
          return;
        }
      }
    }
    throw WrongResult(
        std::format("the search did not terminate within {} levels", Word{max_level_count}));
  };
}

Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const std::uint64_t vertex_count = problem.n;
  const auto row_offsets = workspace.create_input<Word>(vertex_count + 1, [](auto) {});
  const auto neighbours = workspace.create_input<Word>(
      2 * edges_per_vertex * vertex_count,
      [=](std::span<Word> values) { generate_kronecker_graph({row_offsets.values(), values}); });
  const auto levels = workspace.create_output<Word>(vertex_count);
  const Job job{row_offsets.device, neighbours.device, levels.device,
                static_cast<Word>(vertex_count)};
  const Graph graph{row_offsets.values(), neighbours.values()};
  return {.bind_cpu = [=](const KernelConfig&) { return bind_cpu(job); },
          .bind_device = std::bind_front(bind_device, std::cref(workspace), job),
          .check = [=] { check_output(graph, levels.values()); },
          .get_work =
              [=] {
                return Work{.bytes = get_requirements(problem).work.bytes,
                            .items = count_traversed_edges(graph, levels.values())};
              }};
}

}  // namespace

Benchmark declare_benchmark() {
  return {
      .name = "bfs",
      .level = 1,
      .summary = "A direction-optimizing breadth-first search of a Kronecker graph",
      .work_description =
          "n vertices and 16 n edges. As in Graph500, each edge of the reached component counts "
          "once, even if the search skips it",
      .unit = unit::gigaedges,
      .cases = {"kronecker"},
      .depends_on_precision = false,
      .memory_bound = true,
      .study_n = 1 << 22,
      .configs = concatenate_configs({{{KernelTarget::native}},
                                      list_gpu_configs({"GROUP_SIZE", "GROUPS_PER_UNIT"},
                                                       {{256, 4}, {128, 8}, {256, 8}, {1024, 1}}),
                                      {{KernelTarget::opencl_cpu, {{"GROUPS_PER_UNIT", 4}}}}}),
      .list_sizes = list_sizes,
      .get_requirements = get_requirements,
      .prepare_fp32 = prepare_experiment};
}

}  // namespace flopworth::benchmarks::bfs
