#include "harness/measurement/burn_worker.hpp"

#include <utility>

#include "benchmarks/registry.hpp"
#include "harness/common/clock.hpp"
#include "harness/measurement/prepared_benchmark.hpp"

namespace flopworth::harness {
namespace {

// The compute loads draw the most power, so they get the rest of the time.
constexpr double memory_time_fraction = 0.2;

}  // namespace

BurnWorker::BurnWorker(backends::Device& device, std::vector<results::MeasurementResult> planned,
                       backends::SensorReader sensors)
    : rows_(std::move(planned)), sensors_(std::move(sensors)) {
  for (results::MeasurementResult& row : rows_) {
    if (row.case_name == memory_case) {
      loads_.push_back(benchmarks::burn::make_memory_load(device, row.n * sizeof(std::uint64_t)));
    } else {
      const benchmarks::Benchmark& benchmark = benchmarks::get_burn_benchmark();
      const benchmarks::Problem problem{benchmark.cases.front(),
                                        benchmarks::parse_precision(row.precision), row.n};
      const TunedConfig tuned = get_tuned_config(device, {&benchmark, problem});
      loads_.push_back(
          benchmarks::burn::make_compute_load(device, problem.precision, row.n, tuned.config));
      row.kernel_config = tuned.name;
    }
    row.work = loads_.back().work;
    row.clock_source = "host";
    const Clock::time_point start = Clock::now();
    loads_.back().run_iteration();
    stall_detectors_.emplace_back(get_seconds_since(start));
  }
}

void BurnWorker::run_tick(double seconds, bool is_last) {
  if (!log_) {
    log_.emplace(rows_, sensors_());
  }
  // The memory load runs first, so that the sensors are read right after the compute loads.
  BurnTick tick{.intervals = std::vector<BurnTick::LoadInterval>(loads_.size())};
  for (std::size_t load = loads_.size(); load-- > 0;) {
    const bool is_memory = load + 1 == loads_.size();
    const double time_fraction =
        is_memory ? memory_time_fraction
                  : (1 - memory_time_fraction) / static_cast<double>(loads_.size() - 1);
    const std::uint64_t min_iteration_count = is_last ? loads_[load].iterations_per_sweep : 1;
    BurnTick::LoadInterval& interval = tick.intervals[load];
    for (const Clock::time_point start = Clock::now();
         interval.iteration_count < min_iteration_count ||
         interval.seconds < time_fraction * seconds;
         ++interval.iteration_count) {
      loads_[load].run_iteration();
      const double earlier_seconds = std::exchange(interval.seconds, get_seconds_since(start));
      tick.stalled_seconds +=
          stall_detectors_[load].add_iteration(interval.seconds - earlier_seconds);
    }
  }
  memory_iteration_count_ += tick.intervals.back().iteration_count;
  tick.reading = sensors_();
  log_->add_tick(tick);
}

BurnState BurnWorker::get_state() const {
  BurnState state = log_ ? log_->get_state() : BurnLog(rows_, {}).get_state();
  for (const benchmarks::burn::Load& load : loads_) {
    state.record.memory_bytes += load.memory_bytes;
  }
  state.record.memory_sweeps = static_cast<double>(memory_iteration_count_) /
                               static_cast<double>(loads_.back().iterations_per_sweep);
  return state;
}

}  // namespace flopworth::harness
