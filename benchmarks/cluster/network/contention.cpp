// mpi-contention: whether network messages and host-device transfers slow each other down.
#include "benchmarks/cluster/declarations.hpp"
#include "benchmarks/cluster/message_buffer.hpp"

namespace flopworth::benchmarks {
namespace {

// All three cases count the same bytes, since a staged message crosses both links. With full
// overlap, `together` takes as long as the slower of the other two; with none, it takes their sum.
ClusterExperiment prepare_contention(const RankContext& context) {
  backends::CollectiveBackend& collectives = context.get_collectives();
  const int rank_count = context.communicator.get_rank_count();
  const int rank = context.communicator.get_rank();
  Workspace& workspace = context.workspace;
  const bool uses_network = context.problem.case_name != "transfer";
  const bool uses_transfer = context.problem.case_name != "network";
  const std::uint64_t n = context.problem.n;
  // A distance of half the ranks reaches another host, if there is one.
  const int destination_rank = (rank + rank_count / 2) % rank_count;
  const int source_rank = (rank + rank_count - rank_count / 2) % rank_count;

  const Payload payload(context, n);
  const auto source = workspace.create_random_input<double>(n);
  const auto uploaded = workspace.create_output<double>(n, Paging::pageable);
  const auto downloaded = workspace.create_host_output<double>(n, Paging::pinned);
  const backends::LaunchFunction launch = [=, &collectives, &device = context.get_device()] {
    if (uses_network) {
      collectives.start_receive(payload.receive_buffer.get_bytes(), source_rank);
      collectives.start_send(payload.send_buffer.get_bytes(), destination_rank);
    }
    if (uses_transfer) {
      device.upload(uploaded.device, source.host);
      device.download(downloaded.host, source.device);
      device.flush();
    }
    collectives.wait_for_requests();
    device.synchronize();
  };
  return {.steps = {{Activity::communication, launch}},
          .work = {.bytes = n * sizeof(double)},
          .check = [=] {
            if (uses_network) {
              expect_payload(payload.received.values(), get_input_seed(source_rank, 0));
            }
            if (uses_transfer) {
              expect_payload(uploaded.values(), get_input_seed(rank, 1));
              expect_payload(downloaded.values(), get_input_seed(rank, 1));
            }
          }};
}

}  // namespace

ClusterBenchmark declare_mpi_contention() {
  return make_network_benchmark(
      CommunicationPattern::all, prepare_contention,
      {.name = "mpi-contention",
       .summary = "Messages and device transfers on all ranks: each alone, then together",
       .work_description = "each rank sends and receives n elements of 8 bytes; the bytes sent",
       .unit = unit::gigabytes,
       .cases = {"network", "transfer", "together"},
       .list_sizes =
           [](const SizingContext& sizing) {
             return list_message_sizes(sizing, {4 * mebibyte}, {262144, 4 * mebibyte});
           },
       .get_requirements =
           [](const Problem& problem) {
             return ResourceRequirements{
                 .array_bytes = multiply_checked({problem.n, sizeof(double)}), .array_count = 6};
           }});
}

}  // namespace flopworth::benchmarks
