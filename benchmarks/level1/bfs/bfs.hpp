// bfs: a breadth-first search that computes the distance of each vertex from vertex 0.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::bfs {

inline constexpr std::uint32_t unreached = 0x7FFFFFFF;  // differs from the poison pattern

// Direction-optimizing BFS (Beamer, Asanovic and Patterson). A step is top-down while the frontier
// has fewer edges than the graph has vertices, and bottom-up otherwise.
struct Job {
  backends::Buffer row_offsets, neighbours, levels;
  std::uint32_t vertex_count = 0;
};

Benchmark declare_benchmark();
backends::LaunchFunction bind_cpu(const Job& job);

}  // namespace flopworth::benchmarks::bfs
