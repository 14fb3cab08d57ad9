// Generates Kronecker graphs with the parameters of the Graph500 benchmark.
#pragma once

#include <cstdint>
#include <span>

namespace flopworth::benchmarks::bfs {

inline constexpr std::uint64_t edges_per_vertex = 16;

// An undirected graph in CSR format. Self-loops and duplicate edges are kept.
struct Graph {
  std::span<std::uint32_t> row_offsets;  // into `neighbours`; vertex count + 1 entries
  std::span<std::uint32_t> neighbours;

  std::uint64_t get_vertex_count() const { return row_offsets.size() - 1; }
  std::uint32_t get_degree(std::uint64_t vertex) const {
    return row_offsets[vertex + 1] - row_offsets[vertex];
  }
  std::span<std::uint32_t> get_neighbours(std::uint64_t vertex) const {
    return neighbours.subspan(row_offsets[vertex], get_degree(vertex));
  }
};

// Vertex labels are randomly permuted. Edge 0 connects vertex 0 to the vertex of highest degree, so
// a search from vertex 0 reaches the giant component.
void generate_kronecker_graph(const Graph& graph);

}  // namespace flopworth::benchmarks::bfs
