// mpi-allreduce and mpi-alltoall, over all ranks.
#include <cmath>
#include <format>

#include "benchmarks/cluster/declarations.hpp"
#include "benchmarks/cluster/message_buffer.hpp"
#include "benchmarks/framework/checks.hpp"

namespace flopworth::benchmarks {
namespace {

// Limits one rank's all-to-all buffer, which grows with the rank count.
constexpr std::uint64_t max_exchanged_bytes = 256 * mebibyte;

ResourceRequirements get_collective_requirements(const Problem& problem) {
  return {.array_bytes = multiply_checked({problem.n, sizeof(double)}), .array_count = 5};
}

// Nonzero integers below 2^17, times `factor`. Their sums are exact in any order.
void fill_multiples(std::span<double> values, double factor) {
  fill_uniform(values, 0);
  for (double& value : values) {
    value = factor * (std::trunc(value * 65536) + std::copysign(1.0, value));
  }
}

ClusterExperiment prepare_allreduce(const RankContext& context) {
  backends::CollectiveBackend& collectives = context.get_collectives();
  const Payload payload(context, context.problem.n,
                        [factor = context.communicator.get_rank() + 1](std::span<double> values) {
                          fill_multiples(values, factor);
                        });
  const backends::LaunchFunction sum = [=, &collectives] {
    collectives.all_reduce_sum(payload.send_buffer.get_bytes(), payload.receive_buffer.get_bytes());
  };
  return {.steps = {payload.send_buffer.make_download_step(),
                    {Activity::communication, sum},
                    payload.receive_buffer.make_upload_step()},
          .work = {.bytes = payload.sent.host.size_bytes},
          .check = [=, rank_count = static_cast<double>(context.communicator.get_rank_count())] {
            std::vector<double> expected(payload.received.values().size());
            fill_multiples(expected, rank_count * (rank_count + 1) / 2);
            expect_each(payload.received.values(), 0, [&](std::uint64_t i) { return expected[i]; });
          }};
}

ClusterExperiment prepare_alltoall(const RankContext& context) {
  backends::CollectiveBackend& collectives = context.get_collectives();
  const std::uint64_t n = context.problem.n;
  const std::uint64_t rank_count = context.communicator.get_rank_count();
  const std::uint64_t own_rank = context.communicator.get_rank();
  if (multiply_checked({n, rank_count, sizeof(double)}) > max_exchanged_bytes) {
    throw Unsupported(
        std::format("{} blocks of {} bytes exceed the limit of {} MiB per rank; use a smaller --n",
                    rank_count, n * sizeof(double), max_exchanged_bytes / mebibyte));
  }
  const Payload payload(context, n * rank_count, [=](std::span<double> values) {
    for (std::uint64_t destination = 0; destination < rank_count; ++destination) {
      fill_uniform(values.subspan(destination * n, n), own_rank * rank_count + destination);
    }
  });
  const backends::LaunchFunction exchange = [=, &collectives] {
    collectives.all_to_all(payload.send_buffer.get_bytes(), payload.receive_buffer.get_bytes());
  };
  return {.steps = {payload.send_buffer.make_download_step(),
                    {Activity::communication, exchange},
                    payload.receive_buffer.make_upload_step()},
          .work = {.bytes = (rank_count - 1) * n * sizeof(double)},
          .check = [=] {
            for (std::uint64_t source = 0; source < rank_count; ++source) {
              if (source != own_rank) {
                expect_payload(payload.received.values().subspan(source * n, n),
                               source * rank_count + own_rank);
              }
            }
          }};
}

}  // namespace

ClusterBenchmark declare_mpi_allreduce() {
  return make_network_benchmark(CommunicationPattern::all, prepare_allreduce,
                                {.name = "mpi-allreduce",
                                 .summary = "The time of an all-reduce (sum) over all ranks",
                                 .work_description = "n elements of 8 bytes on each rank",
                                 .unit = unit::microseconds,
                                 .cases = {"host", "staged", "direct"},
                                 .list_sizes =
                                     [](const SizingContext& sizing) {
                                       return list_message_sizes(
                                           sizing, {8, mebibyte},
                                           {8, 1024, 32768, mebibyte, 16 * mebibyte});
                                     },
                                 .get_requirements = get_collective_requirements});
}

ClusterBenchmark declare_mpi_alltoall() {
  return make_network_benchmark(
      CommunicationPattern::all, prepare_alltoall,
      {.name = "mpi-alltoall",
       .summary = "Every rank sends a block to every other",
       .work_description =
           "blocks of n elements of 8 bytes; the bytes that all ranks send to others",
       .unit = unit::gigabytes,
       .cases = {"host", "staged", "direct"},
       .list_sizes =
           [](const SizingContext& sizing) {
             return list_message_sizes(sizing, {1024, 65536}, {8, 1024, 65536, mebibyte});
           },
       .get_requirements = get_collective_requirements});
}

}  // namespace flopworth::benchmarks
