// The `compare` command's analysis: the changes between two runs on the same hardware that exceed
// their noise.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "results/results.hpp"

namespace flopworth::analysis {

// The first three fail a comparison.
enum class ComparisonOutcome {
  regressed,
  failed,
  missing,
  improved,
  inconclusive,
  unchanged,
  added
};

inline constexpr std::array outcome_names{"regressed",    "failed",    "missing", "improved",
                                          "inconclusive", "unchanged", "added"};

// Fractions of speed lost. A row between the two limits is inconclusive.
struct ComparisonLimits {
  double pass = 0;        // the maximum that counts as unchanged
  double regression = 0;  // the minimum that counts as a regression
};

struct RowComparison {
  const results::MeasurementResult* before = nullptr;  // null if it was added
  const results::MeasurementResult* after = nullptr;   // null if it is missing
  ComparisonOutcome outcome = ComparisonOutcome::unchanged;
  std::optional<double> ratio;             // speed after / speed before
  std::optional<ComparisonLimits> limits;  // set if `ratio` is

  const results::MeasurementResult& get_row() const { return after != nullptr ? *after : *before; }
};

enum class ComparisonVerdict { pass, inconclusive, fail };

// Points into both files' results.
struct RunComparison {
  std::vector<RowComparison> rows;
  std::vector<std::string> differences;  // of memory, drivers, kernels, libraries and settings
  bool is_earlier_complete = true;
  bool is_later_complete = true;
  bool has_lost_memory = false;

  ComparisonVerdict get_verdict() const;
};

// If `threshold` is 0, the limits are estimated from the noise. Throws BadInput if `before` has no
// measured result.
RunComparison compare_runs(const results::Results& before, const results::Results& after,
                           double threshold, std::span<const ProxyBenchmark> proxies);

// Interference only ever slows a row, so each row of `results` becomes the faster of itself and
// its match in `repeat`. A failure in either stays a failure.
void merge_repeated_run(results::Results& results, const results::Results& repeat,
                        std::span<const ProxyBenchmark> proxies);

// Sets `limits` of the rows that have a `ratio`.
void estimate_noise(std::vector<RowComparison>& rows, const results::Results& after);

std::vector<std::string> find_configuration_differences(const results::Results& before,
                                                        const results::Results& after);

}  // namespace flopworth::analysis
