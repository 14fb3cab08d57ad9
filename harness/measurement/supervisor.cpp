#include "harness/measurement/supervisor.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "results/statistics.hpp"

namespace flopworth::harness {
namespace {

void append_samples(std::optional<results::Timing>& timing,
                    const std::optional<results::Timing>& more) {
  if (timing && more) {
    timing->seconds.append_range(more->seconds);
  }
}

double get_flops_per_second(const results::MeasurementResult& row) {
  if (row.variant != benchmarks::portable_variant || !row.resident ||
      row.resident->seconds.size() < results::min_sample_count) {
    return 0;
  }
  return static_cast<double>(row.work.flops) /
         results::compute_median_interval(row.resident->seconds).median;
}

// Library variants do not count, since they may use matrix units.
bool is_exceeded_peak(const results::MeasurementResult& row,
                      const std::vector<results::MeasurementResult>& results) {
  return row.status == results::Status::ok &&
         std::ranges::any_of(results, [&](const results::MeasurementResult& other) {
           return other.device == row.device && other.precision == row.precision &&
                  get_flops_per_second(other) > get_flops_per_second(row);
         });
}

// A hypervisor may run two virtual CPUs on one core for a second, which slows all samples equally.
// Only a faster kernel reveals that.
void remeasure_exceeded_peaks(const std::vector<PlannedMeasurement>& plan,
                              const MeasureRound& measure_round,
                              std::vector<results::MeasurementResult>& results) {
  constexpr int max_repeat_count = 2;
  const std::string note = "another kernel ran faster, so this is below the true peak";
  for (const auto& [planned, result] : std::views::zip(plan, results)) {
    if (!planned.request.benchmark->is_arithmetic_peak) {
      continue;
    }
    const int repeat_count = std::ranges::contains(result.notes, note) ? 0 : max_repeat_count;
    for (int repeat = 0; repeat < repeat_count && is_exceeded_peak(result, results); ++repeat) {
      result = measure_round(planned);
    }
    if (is_exceeded_peak(result, results)) {
      results::add_note(result, note);
    }
  }
}

// A later round reuses the first round's kernel configuration and energy.
PlannedMeasurement plan_later_round(PlannedMeasurement planned,
                                    const results::MeasurementResult& earlier) {
  planned.request.round = Round::later;
  planned.request.kernel_config = earlier.kernel_config;
  if (earlier.energy) {
    planned.request.energy_seconds = 0;
  }
  return planned;
}

}  // namespace

void add_round(results::MeasurementResult& result, const results::MeasurementResult& round) {
  if (round.status != results::Status::ok) {
    result = round;
    return;
  }
  append_samples(result.resident, round.resident);
  append_samples(result.with_transfers, round.with_transfers);
  append_samples(result.isolated, round.isolated);
  result.energy = result.energy ? result.energy : round.energy;
  if (result.time_breakdown && round.time_breakdown) {
    result.time_breakdown = {
        std::midpoint(result.time_breakdown->compute, round.time_breakdown->compute),
        std::midpoint(result.time_breakdown->transfer, round.time_breakdown->transfer),
        std::midpoint(result.time_breakdown->communication, round.time_breakdown->communication)};
  }
  if (round.clock_source != result.clock_source) {
    result.clock_source = "host";
  }
  for (const std::string& note : round.notes) {
    results::add_note(result, note);
  }
}

void for_each_plan_step(std::size_t plan_size, int round_count, bool shows_progress,
                        const std::function<void(PlanStep, ProgressReporter&)>& run_step) {
  ProgressReporter progress(plan_size, round_count, shows_progress);
  for (unsigned remaining_rounds = round_count; remaining_rounds-- > 0;) {
    for (std::size_t index = 0; index < plan_size; ++index) {
      run_step({index, remaining_rounds}, progress);
    }
  }
}

void supervise(const std::vector<PlannedMeasurement>& plan, int round_count,
               const MeasureRound& measure_round, std::vector<results::MeasurementResult>& results,
               const std::function<void()>& on_change) {
  for_each_plan_step(
      plan.size(), round_count, true, [&](PlanStep step, ProgressReporter& progress) {
        const PlannedMeasurement& planned = plan[step.index];
        const bool is_new = step.index == results.size();
        if (!is_new && results[step.index].remaining_rounds <= step.remaining_rounds) {
          progress.skip_step();
          return;
        }
        progress.begin_step(planned.row);
        if (is_new) {
          results.push_back(planned.row.status == results::Status::ok ? measure_round(planned)
                                                                      : planned.row);
        } else {
          add_round(results[step.index],
                    measure_round(plan_later_round(planned, results[step.index])));
        }
        results::MeasurementResult& result = results[step.index];
        result.remaining_rounds = result.status == results::Status::ok ? step.remaining_rounds : 0;
        progress.report_failure(result);
        on_change();
      });
  remeasure_exceeded_peaks(plan, measure_round, results);
}

}  // namespace flopworth::harness
