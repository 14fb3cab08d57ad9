// Looks up the measured time of a kernel problem on one physical GPU or on a host's CPUs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/model/estimate.hpp"
#include "analysis/model/kernel_problem.hpp"
#include "results/device_results.hpp"

namespace flopworth::analysis {

// The results of the same hardware under every API and from every file.
using Processor = std::vector<results::DeviceResults>;

struct KernelTime {
  Estimate seconds;                      // of one run over the problem's work
  std::string unit;                      // of the benchmark's rates
  std::string source;                    // "cuda:0 cublas"
  unsigned concurrent_device_count = 1;  // the devices of the host that ran at the same time
};

struct KernelTimeLookup {
  std::optional<KernelTime> time;
  // If `time` is absent: why, whether the hardware cannot run the problem, and what to measure.
  std::string failure_reason;
  bool is_unsupported = false;
  KernelProblem missing_measurement;
  std::vector<std::string> caveats;
  bool is_understated = false;  // a variant failed, or was measured under CPU contention
};

// The time of the fastest validated variant, each at its measured size nearest to `problem.n`. With
// `reuse`, it includes one round trip of the data per `reuse` runs. A measurement with more
// concurrent devices takes precedence, since a node uses all of its GPUs.
KernelTimeLookup find_best_time(const Processor& processor, const KernelProblem& problem,
                                std::optional<double> reuse);

}  // namespace flopworth::analysis
