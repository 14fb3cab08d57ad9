// Runs a plan in rounds and merges the rounds of each row. It never loads a driver.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "harness/output/progress.hpp"
#include "harness/planning/request.hpp"

namespace flopworth::harness {

struct PlanStep {
  std::size_t index;          // in the plan
  unsigned remaining_rounds;  // after this one
};

// Visits the whole plan `round_count` times, so that a row's samples are spread over the run.
void for_each_plan_step(std::size_t plan_size, int round_count, bool shows_progress,
                        const std::function<void(PlanStep, ProgressReporter&)>& run_step);

// Merges a later round into a row whose status is ok. A failed round replaces the row.
void add_round(results::MeasurementResult& result, const results::MeasurementResult& round);

// Takes one round, and returns the row with its samples or with the status of its failure.
using MeasureRound = std::function<results::MeasurementResult(const PlannedMeasurement&)>;

// Runs a single-host plan, and calls `on_change` after each change to `results`. Rows that
// `results` already holds are the plan's first, and get only their remaining rounds. Finally it
// repeats any arithmetic peak that another kernel exceeded.
void supervise(const std::vector<PlannedMeasurement>& plan, int round_count,
               const MeasureRound& measure_round, std::vector<results::MeasurementResult>& results,
               const std::function<void()>& on_change);

}  // namespace flopworth::harness
