// Reports a run's progress on standard error.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "harness/common/clock.hpp"
#include "results/results.hpp"

namespace flopworth::harness {

// On a terminal it rewrites one line, with the estimated time left. Otherwise it prints a line for
// each device and round.
class ProgressReporter {
 public:
  ProgressReporter(std::size_t steps_per_round, int round_count, bool is_enabled);
  ProgressReporter(const ProgressReporter&) = delete;
  ProgressReporter& operator=(const ProgressReporter&) = delete;
  ~ProgressReporter();

  void begin_step(const results::MeasurementResult& step);

  void skip_step() { ++started_count_; }

  // Prints nothing unless `row` failed.
  void report_failure(const results::MeasurementResult& row) const;

 private:
  void print_message(const std::string& message) const;
  double estimate_seconds_left() const;

  bool is_enabled_;
  bool is_terminal_;
  std::size_t steps_per_round_;
  std::size_t step_count_;
  std::size_t started_count_ = 0;
  std::vector<Clock::time_point> start_times_;
  std::string stage_;
};

}  // namespace flopworth::harness
