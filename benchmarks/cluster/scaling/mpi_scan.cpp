// mpi-scan: each rank sums its part of an array, receives the sum of the preceding parts, and scans
// its part from that offset.
#include "benchmarks/cluster/declarations.hpp"
#include "benchmarks/cluster/scaling/partial_sums.hpp"
#include "benchmarks/level1/scan/scan.hpp"
#include "benchmarks/primitives/reduction.hpp"

namespace flopworth::benchmarks {
namespace {

// The reduction is not tuned here. Its last configuration for each target suits large arrays.
backends::LaunchFunction bind_partial_sum(const RankContext& context, const reduction::Job& job) {
  std::vector<KernelConfig> configs = reduction::list_streaming_configs();
  std::erase_if(configs,
                [&](const KernelConfig& config) { return config.target != context.config.target; });
  const KernelConfig config = complete_config(configs.back(), context.get_device().get_info(),
                                              backends::get_precision_bytes(job.precision));
  return context.is_on_cpu() ? reduction::bind_cpu(job, config)
                             : reduction::bind_device(context.workspace, job, config);
}

template <typename T>
ClusterExperiment prepare_scan(const RankContext& context) {
  backends::Communicator& communicator = context.communicator;
  Workspace& workspace = context.workspace;
  const std::uint64_t n = context.problem.n;
  const std::uint64_t count = get_local_element_count(context);
  const auto values = workspace.create_random_input<T>(
      scan::get_padded_length(count), Paging::pageable,
      [=](std::span<T> elements) { reduction::quantize_to_integers(elements, n); });
  const auto sums = workspace.create_output<T>(scan::get_padded_length(count), Paging::pageable);
  // Holds this part's sum, and after the exchange the sum of the preceding parts.
  const auto carry = workspace.create_output<T>(1);
  const scan::Job job{{context.problem.precision, values.device, sums.device, count}, carry.device};

  const backends::LaunchFunction upload_carry = [=, &device = context.get_device()] {
    device.upload(carry.device, carry.host);
  };
  const backends::LaunchFunction exchange = [=, &communicator] {
    carry.values()[0] = static_cast<T>(communicator.compute_exclusive_sum(carry.values()[0]));
  };
  std::vector<Step> steps = {
      {Activity::compute, [=, &device = context.get_device()] { device.fill(carry.device, 0); }}};
  if (communicator.get_rank_count() > 1) {
    steps = {{Activity::compute,
              bind_partial_sum(context, {job.precision, job.values, carry.device, count})},
             make_sum_download_step(context, carry),
             {Activity::communication, exchange},
             {Activity::transfer, context.is_on_cpu() ? backends::LaunchFunction() : upload_carry}};
  }
  steps.push_back({Activity::compute, context.is_on_cpu()
                                          ? scan::bind_cpu(job, context.config)
                                          : scan::bind_device(workspace, job, context.config)});
  return {.steps = steps,
          .work = {.flops = count, .bytes = 2 * count * sizeof(T)},
          .check = [=, &communicator] {
            const double local_sum = reduction::compute_exact_sum(values.values().first(count));
            scan::check_output(values.values(), sums.values().first(count),
                               sum_over_ranks(communicator, local_sum, communicator.get_rank()));
          }};
}

}  // namespace

ClusterBenchmark declare_mpi_scan() {
  ClusterBenchmark benchmark = make_scaling_benchmark(
      scan::declare_benchmark(), "The prefix sums of an array that is spread over the ranks",
      prepare_scan<float>, prepare_scan<double>, scale_element_count);
  benchmark.uses_libraries = false;
  return benchmark;
}

}  // namespace flopworth::benchmarks
