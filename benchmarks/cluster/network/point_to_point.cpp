// mpi-latency and mpi-bandwidth: ping-pong messages between two ranks.
#include <algorithm>

#include "benchmarks/cluster/declarations.hpp"
#include "benchmarks/cluster/message_buffer.hpp"

namespace flopworth::benchmarks {
namespace {

constexpr std::uint64_t link_bytes = 2 * mebibyte;

// The number of messages in flight. Each has its own buffer, so that every one is checked.
std::uint64_t get_window_size(std::uint64_t n) {
  return std::clamp<std::uint64_t>(link_bytes / sizeof(double) / n, 1, 64);
}

ResourceRequirements get_ping_pong_requirements(const Problem& problem) {
  const std::uint64_t bytes =
      multiply_checked({problem.n, get_window_size(problem.n), sizeof(double)});
  return {.array_bytes = bytes, .array_count = 5};
}

// Each rank sends from one array and receives into another. An iteration is one direction, and the
// steps cover both, so that a link that is slow in only one direction is detected.
ClusterExperiment prepare_ping_pong(const RankContext& context, std::uint64_t window) {
  const std::size_t bytes = context.problem.n * sizeof(double);
  const Payload payload(context, context.problem.n * window);
  backends::CollectiveBackend& collectives = context.get_collectives();
  const int rank = context.communicator.get_rank();
  const int peer = 1 - rank;
  const auto make_message_step = [&](backends::ByteSpan messages, auto blocking_call,
                                     auto start_call) -> Step {
    if (window == 1) {
      return {Activity::communication,
              [=, &collectives] { (collectives.*blocking_call)(messages, peer); }};
    }
    return {Activity::communication, [=, &collectives] {
              for (std::size_t first = 0; first < messages.size(); first += bytes) {
                (collectives.*start_call)(messages.subspan(first, bytes), peer);
              }
              collectives.wait_for_requests();
            }};
  };
  std::vector<Step> steps = {
      payload.send_buffer.make_download_step(),
      make_message_step(payload.send_buffer.get_bytes(), &backends::CollectiveBackend::send,
                        &backends::CollectiveBackend::start_send),
      make_message_step(payload.receive_buffer.get_bytes(), &backends::CollectiveBackend::receive,
                        &backends::CollectiveBackend::start_receive),
      payload.receive_buffer.make_upload_step()};
  std::ranges::rotate(steps, steps.begin() + (rank == 0 ? 0 : 2));
  return {
      .steps = steps, .work = {.bytes = bytes * window / 2}, .iteration_count = 2, .check = [=] {
        expect_payload(payload.received.values(), get_input_seed(peer, 0));
      }};
}

}  // namespace

ClusterBenchmark declare_mpi_latency() {
  return make_network_benchmark(
      CommunicationPattern::pair,
      [](const RankContext& context) { return prepare_ping_pong(context, 1); },
      {.name = "mpi-latency",
       .summary = "The time of one message between two ranks, and between all pairs of hosts",
       .work_description = "messages of n elements of 8 bytes; half a round trip",
       .unit = unit::microseconds,
       .cases = {"host", "staged", "direct", "pairs"},
       .list_sizes =
           [](const SizingContext& sizing) {
             return list_message_sizes(sizing, {8, 4096}, {8, 64, 512, 4096, 32768});
           },
       .get_requirements = get_ping_pong_requirements},
      /*link_n=*/1);
}

ClusterBenchmark declare_mpi_bandwidth() {
  return make_network_benchmark(
      CommunicationPattern::pair,
      [](const RankContext& context) {
        return prepare_ping_pong(context, get_window_size(context.problem.n));
      },
      {.name = "mpi-bandwidth",
       .summary = "The rate of messages between two ranks, and between all pairs of hosts",
       .work_description =
           "up to 64 messages in flight, of n elements of 8 bytes; one way at a time",
       .unit = unit::gigabytes,
       .cases = {"host", "staged", "direct", "pairs"},
       .list_sizes =
           [](const SizingContext& sizing) {
             return list_message_sizes(sizing, {32768, link_bytes},
                                       {4096, 32768, 262144, link_bytes, 16 * mebibyte});
           },
       .get_requirements = get_ping_pong_requirements},
      /*link_n=*/link_bytes / sizeof(double));
}

}  // namespace flopworth::benchmarks
