#include "harness/measurement/burn_log.hpp"

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>

#include "common/errors.hpp"
#include "results/statistics.hpp"

namespace flopworth::harness {
namespace {

constexpr std::size_t initial_tick_count = 5;

double get_iteration_seconds(const BurnTick::LoadInterval& interval) {
  return interval.seconds / static_cast<double>(interval.iteration_count);
}

std::optional<std::uint64_t> get_counter_increase(std::optional<std::uint64_t> before,
                                                  std::optional<std::uint64_t> now) {
  return before && now ? std::optional(*now - std::min(*now, *before)) : std::nullopt;
}

}  // namespace

void to_json(results::Json& json, const BurnState& state) { json = {state.rows, state.record}; }

void from_json(const results::Json& json, BurnState& state) { state = {json.at(0), json.at(1)}; }

void BurnLog::TickSum::operator+=(const TickSum& other) {
  intervals.resize(other.intervals.size());
  for (std::size_t load = 0; load < intervals.size(); ++load) {
    intervals[load].seconds += other.intervals[load].seconds;
    intervals[load].iteration_count += other.intervals[load].iteration_count;
  }
  tick_count += other.tick_count;
  seconds += other.seconds;
  joules += other.joules;
  celsius += other.celsius;
  clock_mhz += other.clock_mhz;
  memory_clock_mhz += other.memory_clock_mhz;
}

BurnLog::BurnLog(std::vector<results::MeasurementResult> loads, SensorReading before)
    : loads_(std::move(loads)),
      initial_reading_(before),
      last_reading_(std::move(before)),
      record_{.host = loads_.front().host, .device = loads_.front().device} {}

void BurnLog::add_tick(const BurnTick& tick) {
  const SensorReading& now = tick.reading;
  double seconds = 0;
  for (const BurnTick::LoadInterval& interval : tick.intervals) {
    seconds += interval.seconds;
    record_.iteration_count += interval.iteration_count;
  }
  const double joules = now.joules && last_reading_.joules
                            ? std::max(*now.joules - *last_reading_.joules, 0.0)
                            : now.watts * seconds;
  last_reading_ = now;
  record_.seconds += seconds - tick.stalled_seconds;
  record_.link_gigatransfers = std::max(record_.link_gigatransfers, now.link_gigatransfers);
  record_.joules += joules;
  record_.peak_celsius = std::max(record_.peak_celsius, now.celsius);
  if (now.link_width > 0 && (record_.link_width == 0 || now.link_width < record_.link_width)) {
    record_.link_width = now.link_width;
  }
  for (const std::string& reason : now.throttles) {
    record_.throttled_seconds[reason] += seconds;
  }
  record_.corrected_errors =
      get_counter_increase(initial_reading_.corrected_errors, now.corrected_errors);
  record_.uncorrected_errors =
      get_counter_increase(initial_reading_.uncorrected_errors, now.uncorrected_errors);

  if (first_ticks_.size() < initial_tick_count) {
    first_ticks_.push_back(tick);
  }
  if (tick_sums_.size() == max_point_count && tick_sums_.back().tick_count == ticks_per_point_) {
    std::vector<TickSum> merged(max_point_count / 2);
    for (std::size_t i = 0; i < max_point_count; ++i) {
      merged[i / 2] += tick_sums_[i];
    }
    tick_sums_ = merged;
    ticks_per_point_ *= 2;
  }
  if (tick_sums_.empty() || tick_sums_.back().tick_count == ticks_per_point_) {
    tick_sums_.emplace_back();
  }
  tick_sums_.back() += {1,
                        tick.intervals,
                        seconds,
                        joules,
                        now.celsius * seconds,
                        now.clock_mhz * seconds,
                        now.memory_clock_mhz * seconds};
  if (record_.uncorrected_errors > 0U) {
    throw WrongResult(std::format("the device reported {} uncorrectable ECC memory errors",
                                  record_.uncorrected_errors.value_or(0)));
  }
}

BurnState BurnLog::get_state() const {
  BurnState state{loads_, record_};
  double seconds = 0;
  for (const TickSum& sum : tick_sums_) {
    seconds += sum.seconds;
    state.record.timeline.push_back({seconds,
                                     {},
                                     sum.joules / sum.seconds,
                                     sum.celsius / sum.seconds,
                                     sum.clock_mhz / sum.seconds,
                                     sum.memory_clock_mhz / sum.seconds});
  }
  state.record.watts = seconds > 0 ? record_.joules / seconds : 0;
  for (std::size_t load = 0; load < loads_.size() && !tick_sums_.empty(); ++load) {
    results::MeasurementResult& row = state.rows[load];
    std::vector<double>& samples = row.resident.emplace().seconds;
    for (std::size_t i = 0; i < tick_sums_.size(); ++i) {
      samples.push_back(get_iteration_seconds(tick_sums_[i].intervals[load]));
      state.record.timeline[i].rates.push_back(get_work_in_unit(row.unit, row.work) /
                                               samples.back());
    }
    std::vector<double> initial_samples;
    initial_samples.reserve(first_ticks_.size());
    for (const BurnTick& tick : first_ticks_) {
      initial_samples.push_back(get_iteration_seconds(tick.intervals[load]));
    }
    const auto last_quarter = samples.begin() + std::ssize(samples) * 3 / 4;
    row.sag = 1 - results::compute_median(initial_samples) /
                      results::compute_median({last_quarter, samples.end()});
  }
  return state;
}

}  // namespace flopworth::harness
