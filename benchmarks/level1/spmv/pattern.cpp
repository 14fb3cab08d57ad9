#include "benchmarks/level1/spmv/pattern.hpp"

#include <algorithm>
#include <numeric>

#include "backends/host/threads.hpp"
#include "benchmarks/framework/random.hpp"

namespace flopworth::benchmarks::spmv {
namespace {

constexpr std::uint64_t max_band_width = 16384;

}  // namespace

std::uint64_t get_mean_row_length(std::uint64_t side) {
  return divide_round_up(std::min(side, max_band_width), 100);
}

SparsityPattern make_banded_pattern(std::uint64_t side) {
  const std::uint64_t mean = get_mean_row_length(side);
  SparsityPattern pattern{.column_count = side,
                          .row_offsets = std::vector<std::uint32_t>(side + 1)};
  // The lengths of each pair of rows sum to 2 * mean.
  for (std::uint64_t row = 1; row <= side; ++row) {
    const bool is_inside_pair = row % 2 == 1 && row < side;
    pattern.row_offsets[row] =
        row * mean + (is_inside_pair ? get_random_bits(1, row) % (mean | 1) - mean / 2 : 0);
  }
  pattern.get_columns = [side](std::uint64_t row, std::span<std::uint32_t> columns) {
    const std::uint64_t band = std::min(side, max_band_width);
    const std::uint64_t first = std::min(row - std::min(row, band / 2), side - band);
    const std::uint64_t segment_width = band / columns.size();
    for (std::uint64_t i = 0; i < columns.size(); ++i) {
      columns[i] = first + i * segment_width +
                   ((get_random_bits(2, row << 8 | i) >> 32) * segment_width >> 32);
    }
  };
  return pattern;
}

// Rows are sorted by length only within windows (sigma), which preserves the locality of x.
SellLayout::SellLayout(const SparsityPattern& pattern)
    : row_permutation(round_up(pattern.get_row_count(), slice_rows)) {
  constexpr std::uint64_t window_rows = 1024;
  const auto rows = std::span(row_permutation).first(pattern.get_row_count());
  std::ranges::iota(row_permutation, 0);
  const auto get_length = [&](std::uint32_t row) { return pattern.get_row_length(row); };
  const auto sort_window = [&](std::uint64_t index) {
    const backends::IndexRange range{index * window_rows,
                                     std::min((index + 1) * window_rows, rows.size())};
    std::ranges::stable_sort(rows.subspan(range.begin, range.size()), std::greater(), get_length);
  };
  backends::for_each_index(divide_round_up(rows.size(), window_rows), sort_window, 4);
  slice_offsets.push_back(0);
  for (std::uint64_t index = 0; index < row_permutation.size(); index += slice_rows) {
    slice_offsets.push_back(slice_offsets.back() + get_length(row_permutation[index]));
  }
}

}  // namespace flopworth::benchmarks::spmv
