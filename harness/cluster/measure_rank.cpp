#include "harness/cluster/measure_rank.hpp"

#include <array>
#include <ranges>
#include <utility>

#include "backends/modules.hpp"
#include "benchmarks/registry.hpp"
#include "harness/measurement/measure.hpp"
#include "harness/measurement/prepared_benchmark.hpp"
#include "harness/measurement/sampling.hpp"
#include "harness/planning/sizes.hpp"
#include "results/statistics.hpp"

namespace flopworth::harness {
namespace {

// A launch function that synchronizes the device after each step, and sums the times by activity.
class StepTimer {
 public:
  StepTimer(backends::Device& device, std::vector<benchmarks::Step> steps)
      : device_(device), steps_(std::move(steps)) {}

  void operator()() {
    for (std::vector<double>& times : seconds_) {
      times.push_back(0);
    }
    for (const auto& [activity, run] : steps_) {
      const Clock::time_point start = Clock::now();
      run();
      device_.synchronize();
      seconds_.at(std::to_underlying(activity)).back() += get_seconds_since(start);
    }
  }

  results::TimeBreakdown get_breakdown() const {
    return {results::compute_median(seconds_[0]), results::compute_median(seconds_[1]),
            results::compute_median(seconds_[2])};
  }

 private:
  backends::Device& device_;
  std::vector<benchmarks::Step> steps_;
  std::array<std::vector<double>, 3> seconds_;
};

// Tunes the single-host benchmark at its default size, or at --n if that is smaller.
TunedConfig tune_base_kernel(const PhaseContext& context, const DeviceAssignment& assignment,
                             const benchmarks::Benchmark& base_benchmark,
                             const MeasurementRequest& request) {
  const Selection& selection = context.selection;
  benchmarks::Problem problem =
      size_problems(base_benchmark, {base_benchmark.cases.front(), request.problem.precision},
                    false, {.size_class = selection.size_class, .quick = true},
                    context.rank_inventory.get_host(), assignment.device)
          .back()
          .problem;
  if (selection.n > 0 && base_benchmark.is_batched) {
    problem.batch = std::min(problem.batch, divide_round_up(selection.n, problem.n));
  } else if (selection.n > 0) {
    problem.n = std::min(problem.n, selection.n);
  }
  return get_tuned_config(
      context.device_cache.open_device(assignment),
      {.benchmark = &base_benchmark, .problem = problem, .kernel_config = request.kernel_config});
}

class RankMeasurement {
 public:
  RankMeasurement(const PhaseContext& context, MpiSynchronizer& synchronizer,
                  const PlannedMeasurement& planned)
      : context_(context),
        synchronizer_(synchronizer),
        request_(planned.request),
        row_(planned.row) {}

  results::MeasurementResult run(const benchmarks::ClusterBenchmark& benchmark,
                                 benchmarks::BufferPath path) {
    benchmarks::KernelConfig config;
    const bool is_prepared =
        succeeds_on_all_ranks(
            [&] { config = open_resources(benchmark, context_.phase.assignment.value()); }) &&
        succeeds_on_all_ranks([&] {
          experiment_ = benchmark.prepare_rank({*workspace_, synchronizer_.get_group(),
                                                request_.problem, path, config, library_.get()});
          workspace_->generate_inputs();
          workspace_->upload_inputs();
          workspace_->get_device().synchronize();
        });
    if (is_prepared) {
      std::erase_if(experiment_.steps, [](const benchmarks::Step& step) { return !step.run; });
      time_steps(benchmark.pattern == benchmarks::CommunicationPattern::scaling);
    }
    return row_;
  }

 private:
  bool succeeds_on_all_ranks(const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception& error) {
      row_.status = classify_exception(error);
      row_.reason = error.what();
    }
    return !synchronizer_.reduce_group_logical_or(row_.status != results::Status::ok);
  }

  benchmarks::KernelConfig open_resources(const benchmarks::ClusterBenchmark& benchmark,
                                          const DeviceAssignment& assignment) {
    backends::Device& device = context_.device_cache.open_device(assignment);
    workspace_ =
        std::make_unique<benchmarks::Workspace>(device, synchronizer_.get_group().get_rank());
    if (request_.variant != benchmarks::portable_variant) {
      library_ = backends::open_library(device, request_.variant, benchmark.kernel_benchmark);
    } else if (!benchmark.kernel_benchmark.empty()) {
      const TunedConfig tuned = tune_base_kernel(
          context_, assignment, benchmarks::find_benchmark(benchmark.kernel_benchmark), request_);
      row_.kernel_config = tuned.name;
      return tuned.config;
    }
    return {};
  }

  // Returns nullopt if validation failed on any rank.
  std::optional<results::Timing> take_validated_samples(const backends::LaunchFunction& launch) {
    Samples samples = sample_launch(
        workspace_->get_device(), launch, request_.sample_seconds,
        [&] { workspace_->poison_outputs(); }, synchronizer_);
    workspace_->download_outputs();
    for (double& seconds : samples.host_seconds) {
      seconds /= experiment_.iteration_count;
    }
    return succeeds_on_all_ranks(experiment_.check)
               ? std::optional(results::Timing{samples.host_seconds})
               : std::nullopt;
  }

  // The CPU's steps are sequential, so one run gives the total and the breakdown. A GPU's steps
  // overlap, so its breakdown needs a separate run.
  void time_steps(bool needs_breakdown) {
    StepTimer step_timer(workspace_->get_device(), experiment_.steps);
    const bool is_timed_by_steps =
        needs_breakdown && backends::is_native(workspace_->get_device().get_info());
    const auto launches = experiment_.steps | std::views::transform(&benchmarks::Step::run) |
                          std::ranges::to<std::vector>();
    const std::optional<results::Timing> timing =
        take_validated_samples(is_timed_by_steps ? backends::LaunchFunction(std::ref(step_timer))
                                                 : benchmarks::chain_launches(launches));
    if (!timing ||
        (needs_breakdown && !is_timed_by_steps && !take_validated_samples(std::ref(step_timer)))) {
      return;
    }
    row_.resident = timing;
    row_.clock_source = "host";
    row_.work = experiment_.work;
    row_.time_breakdown =
        needs_breakdown ? std::optional(step_timer.get_breakdown()) : std::nullopt;
  }

  const PhaseContext& context_;
  MpiSynchronizer& synchronizer_;
  const MeasurementRequest& request_;
  results::MeasurementResult row_;
  std::unique_ptr<backends::Library> library_;
  std::unique_ptr<benchmarks::Workspace> workspace_;
  benchmarks::ClusterExperiment experiment_;
};

}  // namespace

results::MeasurementResult measure_rank(const PhaseContext& context, MpiSynchronizer& synchronizer,
                                        const benchmarks::ClusterBenchmark& benchmark,
                                        benchmarks::BufferPath path,
                                        const PlannedMeasurement& planned) {
  return RankMeasurement(context, synchronizer, planned).run(benchmark, path);
}

}  // namespace flopworth::harness
