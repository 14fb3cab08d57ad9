// Packs and unpacks the messages that transpose a complex matrix whose rows are spread over the
// ranks.
#pragma once

#include "backends/host/threads.hpp"
#include "benchmarks/cluster/cluster_benchmark.hpp"

namespace flopworth::benchmarks::transposition {

// A block distribution of rows or columns. Each rank has capacity for `per_rank`, so the last ranks
// may hold fewer, or none.
struct LineDistribution {
  LineDistribution(std::uint64_t count, std::uint64_t rank_count, std::uint64_t rank)
      : total(count), per_rank(divide_round_up(count, rank_count)) {
    // Whole cache lines, where the padding is small.
    per_rank = per_rank >= 256 ? round_up(per_rank, 16) : per_rank;
    local = {std::min(count, rank * per_rank), std::min(count, (rank + 1) * per_rank)};
  }

  std::uint64_t total, per_rank;
  backends::IndexRange local;
};

// `source` holds the rank's rows, and `destination` receives its columns as rows. Packing
// transposes the rows: the local columns go directly to `destination`, and the others to
// `outgoing`, as columns.per_rank * rows.per_rank points for each rank. Unpacking copies `incoming`
// to `destination`.
struct Job {
  backends::Precision precision;
  LineDistribution rows, columns;
  backends::Buffer source, destination, outgoing, incoming;
  // If not null, the point at (row, column) is multiplied by compute_unit_root(row * column,
  // rows.total * columns.total). The table holds roots 0 to columns.total - 1, then every
  // columns.total-th root. Both totals are powers of two.
  backends::Buffer twiddles;
};

backends::LaunchFunction bind_cpu_pack(const Job& job);
backends::LaunchFunction bind_cpu_unpack(const Job& job);

backends::LaunchFunction bind_pack(const RankContext& context, const Job& job);
backends::LaunchFunction bind_unpack(const RankContext& context, const Job& job);

}  // namespace flopworth::benchmarks::transposition
