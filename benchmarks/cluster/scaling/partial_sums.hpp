// Shared by mpi-reduction and mpi-scan: splits an array evenly over the ranks and combines their
// sums.
#pragma once

#include <algorithm>
#include <format>
#include <ranges>
#include <utility>

#include "benchmarks/cluster/cluster_benchmark.hpp"

namespace flopworth::benchmarks {

inline std::uint64_t get_local_element_count(const RankContext& context) {
  if (std::cmp_less(context.problem.n, context.communicator.get_rank_count())) {
    throw Unsupported(std::format("n = {} is less than the {} ranks; use a larger --n",
                                  context.problem.n, context.communicator.get_rank_count()));
  }
  return backends::get_subrange(context.problem.n, 1, context.communicator.get_rank_count(),
                                context.communicator.get_rank())
      .size();
}

inline Step make_sum_download_step(const RankContext& context, const MirroredBuffer& sum) {
  const backends::LaunchFunction download = [=, &device = context.get_device()] {
    device.download(sum.host, sum.device);
    device.synchronize();
  };
  return {Activity::transfer, context.is_on_cpu() ? backends::LaunchFunction() : download};
}

// The sum of the integer `local_sum` over the first `rank_count` ranks. It uses control messages,
// to be independent of the collectives under test.
inline double sum_over_ranks(backends::Communicator& communicator, double local_sum,
                             int rank_count) {
  const std::vector<std::string> terms =
      communicator.all_gather(std::to_string(std::llround(local_sum)));
  return std::ranges::fold_left(
      terms | std::views::take(rank_count), 0.0,
      [](double sum, const std::string& term) { return sum + std::stod(term); });
}

}  // namespace flopworth::benchmarks
