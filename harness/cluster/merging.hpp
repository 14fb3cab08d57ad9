// Merges the results that the ranks send to rank 0 into rows.
#pragma once

#include <cstddef>
#include <string>
#include <tuple>
#include <vector>

#include "results/results.hpp"

namespace flopworth::harness {

// The host, device and peer, which distinguish the rows of one cluster measurement.
using RowLocation = std::tuple<std::string, std::string, std::string>;

inline RowLocation get_row_location(const results::MeasurementResult& row) {
  return {row.host, row.device, row.peer};
}

// Results with the same location become one row, with their summed work and their common samples.
// The row fails if any of them failed.
std::vector<results::MeasurementResult> merge_rank_results(
    const std::vector<results::MeasurementResult>& rank_results);

// Limits the links, whose count is quadratic in `host_count`. Beyond 256 hosts only some rounds are
// kept whole; the others keep the links that failed or were over 10% slower than the round's
// median.
void subsample_links(std::vector<results::MeasurementResult>& round, std::size_t round_number,
                     std::size_t host_count);

}  // namespace flopworth::harness
