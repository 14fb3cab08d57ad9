// Describes one rank's tile of a stencil grid: the points that it exchanges with its neighbours,
// and the boundary points that depend on them.
#pragma once

#include <cstdint>
#include <vector>

#include "backends/host/threads.hpp"
#include "benchmarks/level1/stencil/stencil.hpp"

namespace flopworth::benchmarks {

struct Halo {
  // For an n by n grid. Throws Unsupported if a rank would have no point.
  Halo(std::uint64_t n, int rank_count, int rank);

  // The index of a point in the input. The halo is at row or column -1, and at the tile's size.
  std::uint64_t get_index(std::int64_t row, std::int64_t column) const;

  struct Neighbour {
    int rank;
    backends::IndexRange points;  // its range in both `outgoing` and `incoming`
  };

  backends::IndexRange rows, columns;
  stencil::Layout layout;
  std::vector<Neighbour> neighbours;    // up to eight
  std::vector<std::uint64_t> outgoing;  // input indices of the points to send
  std::vector<std::uint64_t> incoming;  // input indices of the halo points to receive
  // Ten rows with a column for each boundary point: nine input indices, then the output index. An
  // index from the input's size up refers to the received array.
  std::vector<std::uint64_t> boundary_indices;
};

}  // namespace flopworth::benchmarks
