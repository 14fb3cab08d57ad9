#include "benchmarks/cluster/scaling/transpose.hpp"

#include <bit>

#include "benchmarks/cluster/message_buffer.hpp"
#include "benchmarks/cluster/scaling/transpose.kernel.hpp"

namespace flopworth::benchmarks::transposition {
namespace {

constexpr std::uint64_t tile_side = 32;
constexpr std::uint64_t chunk_size = 1024;

KernelConfig make_transpose_config(const RankContext& context, const Job& job) {
  return make_untuned_config(context, {{"WIDTH", 2},
                                       {"SIDE", tile_side},
                                       {"CHUNK_SIZE", chunk_size},
                                       {"TWIDDLE", job.twiddles.handle ? 1 : 0}});
}

}  // namespace

backends::LaunchFunction bind_pack(const RankContext& context, const Job& job) {
  const auto& [precision, rows, columns, source, destination, outgoing, incoming, twiddles] = job;
  if (rows.local.size() == 0) {
    return {};
  }
  if (context.is_on_cpu()) {
    return bind_cpu_pack(job);
  }
  return context.workspace.bind_kernel(
      transpose_kernel, "pack_tiles", make_transpose_config(context, job),
      divide_round_up(rows.local.size(), tile_side) * divide_round_up(columns.total, tile_side),
      {source, destination, outgoing, twiddles.handle ? twiddles : source, rows.local.size(),
       rows.local.begin, rows.per_rank, rows.total, columns.local.begin, columns.local.end,
       static_cast<std::uint32_t>(std::countr_zero(columns.total))});
}

backends::LaunchFunction bind_unpack(const RankContext& context, const Job& job) {
  const std::uint64_t rank_count = context.communicator.get_rank_count();
  const std::uint64_t rank = context.communicator.get_rank();
  if (job.columns.local.size() == 0) {
    return {};
  }
  if (context.is_on_cpu()) {
    return bind_cpu_unpack(job);
  }
  return context.workspace.bind_kernel(
      transpose_kernel, "unpack_chunks", make_transpose_config(context, job),
      job.columns.local.size() * rank_count * divide_round_up(job.rows.per_rank, chunk_size),
      {job.incoming, job.destination, rank, rank_count, job.rows.per_rank, job.rows.total,
       job.columns.per_rank});
}

}  // namespace flopworth::benchmarks::transposition
