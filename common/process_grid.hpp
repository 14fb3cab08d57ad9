// Defines the domain decomposition that the distributed kernels and the network model share.
#pragma once

#include <cstdint>

namespace flopworth {

// The columns of a, and the rows of b, that one step of the distributed matrix product broadcasts.
inline constexpr std::uint64_t summa_panel_depth = 768;

struct ProcessGrid {
  unsigned row_count = 1;
  unsigned column_count = 1;
};

// Returns the most nearly square grid of `rank_count` ranks with row_count <= column_count.
inline ProcessGrid make_process_grid(unsigned rank_count) {
  unsigned row_count = 1;
  for (unsigned divisor = 2; divisor * divisor <= rank_count; ++divisor) {
    row_count = rank_count % divisor == 0 ? divisor : row_count;
  }
  return {row_count, rank_count / row_count};
}

}  // namespace flopworth
