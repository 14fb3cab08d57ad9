// mpi-reduction: each rank sums its part of an array, and an all-reduce gives the total.
#include "benchmarks/cluster/declarations.hpp"
#include "benchmarks/cluster/scaling/partial_sums.hpp"
#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level1/reduction/reduction.hpp"
#include "benchmarks/primitives/reduction.hpp"

namespace flopworth::benchmarks {
namespace {

backends::LaunchFunction bind_local_reduction(const RankContext& context,
                                              const reduction::Job& job) {
  if (context.library != nullptr) {
    return backends::bind_library(*context.library, job);
  }
  return context.is_on_cpu() ? reduction::bind_cpu(job, context.config)
                             : reduction::bind_device(context.workspace, job, context.config);
}

template <typename T>
ClusterExperiment prepare_reduction(const RankContext& context) {
  backends::Communicator& communicator = context.communicator;
  Workspace& workspace = context.workspace;
  const std::uint64_t n = context.problem.n;
  const std::uint64_t count = get_local_element_count(context);
  // A rank's partial sum is in T, and the sum over the ranks in FP64.
  const auto values =
      workspace.create_random_input<T>(count, Paging::pageable, [=](std::span<T> elements) {
        reduction::quantize_to_integers(elements, sizeof(T) == sizeof(double) ? n : count);
      });
  const auto partial_sum = workspace.create_output<T>(1);
  const auto total = workspace.create_host_output<double>(1, Paging::pageable);
  const reduction::Job job{context.problem.precision, values.device, partial_sum.device, count};
  const backends::LaunchFunction reduce = [=, &collectives = context.get_collectives()] {
    double local_sum = partial_sum.values()[0];
    collectives.all_reduce_sum(std::as_writable_bytes(std::span(&local_sum, 1)),
                               std::as_writable_bytes(total.values()));
  };
  return {.steps = {{Activity::compute, bind_local_reduction(context, job)},
                    make_sum_download_step(context, partial_sum),
                    {Activity::communication, reduce}},
          .work = {.flops = count, .bytes = count * sizeof(T)},
          .check = [=, &communicator] {
            const double local_sum = reduction::compute_exact_sum(values.values());
            const double expected =
                sum_over_ranks(communicator, local_sum, communicator.get_rank_count());
            expect_near("the sum of rank", communicator.get_rank(), partial_sum.values()[0],
                        local_sum, 0);
            expect_near("the total on rank", communicator.get_rank(), total.values()[0], expected,
                        0);
          }};
}

}  // namespace

ClusterBenchmark declare_mpi_reduction() {
  return make_scaling_benchmark(
      reduction::declare_benchmark(), "The sum of an array that is spread over the ranks",
      prepare_reduction<float>, prepare_reduction<double>, scale_element_count);
}

}  // namespace flopworth::benchmarks
