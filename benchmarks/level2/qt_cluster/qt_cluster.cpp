#include "benchmarks/level2/qt_cluster/qt_cluster.hpp"

#include <algorithm>
#include <format>
#include <numeric>
#include <ranges>

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level2/qt_cluster/qt_cluster.kernel.hpp"

namespace flopworth::benchmarks::qt_cluster {
namespace {

using Word = std::uint32_t;

std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  const std::uint64_t set_count = std::uint64_t{std::max(1U, sizing.device.compute_units)} * 8;
  return {{sizing.choose_n({4096, 8192, 16384, 26624}, set_count * set_points)}};
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t point_count = require_32_bit_count(round_up(problem.n, set_points));
  return {.work = {.bytes = 2 * point_count * sizeof(Word), .items = point_count},
          .array_bytes = point_count * sizeof(Word),
          .array_count = 2};
}

Word compute_squared_distance(Word a, Word b) {
  const Word x = (a & 0xFFFF) - (b & 0xFFFF);
  const Word y = (a >> 16) - (b >> 16);
  return x * x + y * y;
}

std::vector<Word> grow_candidate(Word seed, std::span<Word> points,
                                 const std::vector<Word>& unassigned) {
  // Each entry is {squared distance to the farthest member, point}.
  auto eligible = unassigned |
                  std::views::transform([](Word point) { return std::pair(0U, point); }) |
                  std::ranges::to<std::vector>();
  std::vector<Word> members = {seed};
  while (true) {
    for (auto& [max_distance, point] : eligible) {
      max_distance =
          std::max(max_distance, compute_squared_distance(points[point], points[members.back()]));
    }
    std::erase_if(eligible, [&](const auto& entry) {
      return entry.first > threshold_squared || entry.second == members.back();
    });
    if (eligible.empty()) {
      return members;
    }
    members.push_back(std::ranges::min(eligible).second);
  }
}

// The reference follows the definition: it grows every candidate again for every cluster.
std::vector<Word> compute_labels(std::span<Word> points) {
  std::vector<Word> labels(set_points);
  std::vector<Word> unassigned(set_points);
  std::ranges::iota(unassigned, 0);
  while (!unassigned.empty()) {
    std::vector<Word> largest;
    for (const Word seed : unassigned) {
      if (std::vector<Word> members = grow_candidate(seed, points, unassigned);
          members.size() > largest.size()) {
        largest = std::move(members);
      }
    }
    for (const Word member : largest) {
      labels[member] = largest.front();
      std::erase(unassigned, member);
    }
  }
  return labels;
}

// Every point must be within the threshold of its seed. A sample of the sets is also compared with
// the reference.
void check_output(std::span<Word> points, std::span<Word> labels) {
  backends::for_each_index(labels.size(), [&](std::uint64_t i) {
    const std::uint64_t seed = i / set_points * set_points + labels[i] % set_points;
    if (labels[i] >= set_points || labels[seed] != labels[i] ||
        compute_squared_distance(points[i], points[seed]) > threshold_squared) {
      throw WrongResult(std::format(
          "point {} has the label {}, which is not the seed of a cluster within the threshold", i,
          labels[i]));
    }
  });
  for_each_sample(labels.size() / set_points, 8, [&](std::uint64_t set) {
    const std::vector<Word> expected = compute_labels(points.subspan(set * set_points, set_points));
    expect_each(labels.subspan(set * set_points, set_points), 0,
                [&](auto i) { return expected[i]; });
  });
}

backends::LaunchFunction bind_device(const Workspace& workspace, const Job& job,
                                     KernelConfig config) {
  config.values.insert({{"SET_POINTS", set_points}, {"THRESHOLD_SQUARED", threshold_squared}});
  const std::uint64_t group_count =
      std::min(job.set_count, std::max(1U, workspace.get_device().get_info().compute_units) *
                                  config["GROUPS_PER_UNIT"]);
  const backends::Buffer candidate_lists = workspace.get_device().allocate(
      group_count * config["GROUP_SIZE"] * set_points * sizeof(Word));
  return workspace.bind_kernel(
      qt_cluster_kernel, "cluster_sets", config, group_count,
      {job.points, job.labels, candidate_lists, job.set_count, group_count});
}

Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const std::uint64_t set_count = divide_round_up(problem.n, set_points);
  const auto points = workspace.create_indexed_input<Word>(set_count * set_points, [](auto i) {
    return get_random_bits(1, i) & std::uint64_t{coordinate_limit - 1} * 0x10001;
  });
  const auto labels = workspace.create_output<Word>(set_count * set_points);
  const Job job{points.device, labels.device, set_count};
  return {.bind_cpu = [=](const KernelConfig&) { return bind_cpu(job); },
          .bind_device = std::bind_front(bind_device, std::cref(workspace), job),
          .check = [=] { check_output(points.values(), labels.values()); }};
}

}  // namespace

Benchmark declare_benchmark() {
  return {.name = "qt-cluster",
          .level = 2,
          .summary = "Quality-threshold clustering: irregular loops of integer arithmetic",
          .work_description = "n points, in sets of 256 that are clustered independently",
          .unit = unit::gigapoints,
          .cases = {"plane"},
          .depends_on_precision = false,
          .study_n = 1 << 18,
          .configs = concatenate_configs({{{KernelTarget::native}},
                                          list_gpu_configs({"GROUP_SIZE", "GROUPS_PER_UNIT"},
                                                           {{256, 4}, {64, 8}, {128, 8}, {256, 8}}),
                                          {{KernelTarget::opencl_cpu, {{"GROUPS_PER_UNIT", 8}}}}}),
          .list_sizes = list_sizes,
          .get_requirements = get_requirements,
          .prepare_fp32 = prepare_experiment};
}

}  // namespace flopworth::benchmarks::qt_cluster
