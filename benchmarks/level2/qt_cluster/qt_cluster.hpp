// qt-cluster: quality-threshold clustering (Heyer, Kruglyak and Yooseph) of points in a plane.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::qt_cluster {

// Each unassigned point seeds a candidate, which repeatedly adds the unassigned point that
// increases its diameter least, up to the threshold. The largest candidate becomes a cluster, and
// the algorithm repeats on the remaining points. Ties go to the lowest index. Each set of
// set_points points is clustered independently.
inline constexpr std::uint32_t set_points = 256;

// Coordinates are integers below this limit, so that all devices compute identical clusters.
inline constexpr std::uint32_t coordinate_limit = 1024;
inline constexpr std::uint32_t threshold_squared = 256 * 256;

// A point is packed as x + 65536 y. Its label is the index of its cluster's seed within the set.
struct Job {
  backends::Buffer points, labels;
  std::uint64_t set_count;
};

Benchmark declare_benchmark();
backends::LaunchFunction bind_cpu(const Job& job);

}  // namespace flopworth::benchmarks::qt_cluster
