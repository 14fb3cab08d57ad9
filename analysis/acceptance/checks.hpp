// The groups of acceptance checks, and the context that they share.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/acceptance/acceptance.hpp"

namespace flopworth::analysis {

struct CheckContext {
  const results::Results& reference;
  std::span<const results::NamedResults> delivered;
  std::span<const ProxyBenchmark> proxies;
  Acceptance& verdict;

  void add_violation(AcceptanceViolation violation) const {
    verdict.violations.push_back(std::move(violation));
  }

  // "gemm nn fp32 portable n=4096: 312 GFLOP/s, 71% of the reference speed (440 GFLOP/s)", where
  // `baseline_name` is "the reference speed".
  void add_speed_violation(const char* check, const results::MeasurementResult& row,
                           const results::MedianInterval& metric, double expected_speed,
                           const char* baseline_name, bool is_fatal = true) const;
};

// Missing devices and results, hardware differences, PCIe links and speeds.
void check_devices(const CheckContext& context);

// Memory errors, throttling, stalls and rate loss in burns, and devices without a burn.
void check_burns(const CheckContext& context);

// Missing hosts, and machines that appear under several names. `context` has the original files.
void check_hosts(const ExpectedHosts& expected, const CheckContext& context);

// The delivered files, with each machine under one name so that its results are checked together.
// The files that change are copied to `context.verdict.renamed_files`.
std::vector<results::NamedResults> join_host_aliases(const CheckContext& context);

// Network links and distributed benchmarks.
void check_network(const CheckContext& context);

// The typical speed of a group of peers, estimated so that slow members do not affect it.
struct PeerBaseline {
  // `speed` is the quantile that `faster_fraction` of `speeds` exceed.
  PeerBaseline(std::vector<double> speeds, double faster_fraction);

  // Whether `candidate_speed` is below `speed` by more than both `tolerance` and the scatter.
  bool is_outlier(double candidate_speed, double tolerance) const;

  double speed = 0;
  double deviation = 0;  // standard deviation, estimated from the faster half
};

}  // namespace flopworth::analysis
