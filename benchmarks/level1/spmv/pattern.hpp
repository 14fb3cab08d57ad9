// The sparsity pattern of a matrix, and its layout in the SELL-C-sigma format.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace flopworth::benchmarks::spmv {

struct SparsityPattern {
  std::uint64_t column_count = 0;
  std::vector<std::uint32_t> row_offsets;  // as in CSR: row count + 1 entries
  // Writes the column indices of `row` in ascending order.
  std::function<void(std::uint64_t row, std::span<std::uint32_t> columns)> get_columns;

  std::uint64_t get_row_count() const { return row_offsets.size() - 1; }
  std::uint32_t get_row_length(std::uint64_t row) const {
    return row < get_row_count() ? row_offsets[row + 1] - row_offsets[row] : 0;
  }
};

// Returns a square matrix with a band of up to 16384 columns at 1% density, which for side <= 16384
// matches SHOC's random matrix. Row lengths differ from the mean by up to 50%.
SparsityPattern make_banded_pattern(std::uint64_t side);
std::uint64_t get_mean_row_length(std::uint64_t side);

// SELL-C-sigma (Kreutzer et al.) with C = slice_rows. Rows of similar length form a slice, which is
// stored column-major and padded with zeros to its longest row.
inline constexpr std::uint64_t slice_rows = 32;

struct SellLayout {
  std::vector<std::uint32_t> row_permutation;  // identity for the padding rows
  std::vector<std::uint32_t> slice_offsets;    // in units of slice_rows entries

  explicit SellLayout(const SparsityPattern& pattern);
  std::uint64_t get_stored_count() const { return slice_rows * slice_offsets.back(); }
};

}  // namespace flopworth::benchmarks::spmv
