#include "benchmarks/cluster/scaling/halo.hpp"

#include <format>
#include <set>
#include <unordered_map>
#include <utility>

#include "common/process_grid.hpp"

namespace flopworth::benchmarks {
namespace {

struct ClosedInterval {
  std::int64_t first, last;
};

// The first of a tile's `size` rows or columns for `step` -1, the last for 1, and all for 0.
ClosedInterval get_edge_interval(int step, std::uint64_t size) {
  const auto last = static_cast<std::int64_t>(size) - 1;
  return {step > 0 ? last : 0, step < 0 ? 0 : last};
}

std::vector<std::uint64_t> list_boundary_indices(const Halo& halo) {
  const stencil::Layout& layout = halo.layout;
  std::unordered_map<std::uint64_t, std::uint64_t> received;
  for (std::size_t i = 0; i < halo.incoming.size(); ++i) {
    received[halo.incoming[i]] = layout.get_input_count() + i;
  }
  // The stencil is symmetric, so the boundary points are exactly those that are sent.
  const std::set<std::uint64_t> points(halo.outgoing.begin(), halo.outgoing.end());
  std::vector<std::uint64_t> boundary_indices;
  boundary_indices.reserve(10 * points.size());
  for (std::uint64_t term = 0; term < 9; ++term) {
    for (const std::uint64_t point : points) {
      const std::uint64_t index = point + term / 3 * layout.pitch + term % 3 - layout.pitch - 1;
      const auto found = received.find(index);
      boundary_indices.push_back(found == received.end() ? index : found->second);
    }
  }
  for (const std::uint64_t point : points) {
    boundary_indices.push_back(point - layout.get_origin());
  }
  return boundary_indices;
}

// The grid has at least as many rows as columns, since a row's halo is contiguous and a column's is
// not.
int get_grid_row_count(int rank_count) {
  return static_cast<int>(make_process_grid(rank_count).column_count);
}
int get_grid_column_count(int rank_count) {
  return static_cast<int>(make_process_grid(rank_count).row_count);
}

}  // namespace

Halo::Halo(std::uint64_t n, int rank_count, int rank)
    : rows(backends::get_subrange(n, 1, get_grid_row_count(rank_count),
                                  rank / get_grid_column_count(rank_count))),
      columns(backends::get_subrange(n, 1, get_grid_column_count(rank_count),
                                     rank % get_grid_column_count(rank_count))),
      layout(rows.size(), columns.size()) {
  const int column_count = get_grid_column_count(rank_count);
  if (std::cmp_less(n, get_grid_row_count(rank_count))) {
    throw Unsupported(
        std::format("n = {} is less than the {} rows of the process grid; use a larger --n", n,
                    get_grid_row_count(rank_count)));
  }
  for (int side = 0; side < 9; ++side) {
    const int row_offset = side / 3 - 1;
    const int column_offset = side % 3 - 1;
    const int row = rank / column_count + row_offset;
    const int column = rank % column_count + column_offset;
    if (side == 4 || row < 0 || row >= get_grid_row_count(rank_count) || column < 0 ||
        column >= column_count) {
      continue;
    }
    const std::uint64_t first = outgoing.size();
    const ClosedInterval ys = get_edge_interval(row_offset, rows.size());
    const ClosedInterval xs = get_edge_interval(column_offset, columns.size());
    for (std::int64_t y = ys.first; y <= ys.last; ++y) {
      for (std::int64_t x = xs.first; x <= xs.last; ++x) {
        outgoing.push_back(get_index(y, x));
        incoming.push_back(get_index(y + row_offset, x + column_offset));
      }
    }
    neighbours.push_back({row * column_count + column, {first, outgoing.size()}});
  }
  boundary_indices = list_boundary_indices(*this);
}

std::uint64_t Halo::get_index(std::int64_t row, std::int64_t column) const {
  return layout.get_origin() + row * layout.pitch + column;
}

}  // namespace flopworth::benchmarks
