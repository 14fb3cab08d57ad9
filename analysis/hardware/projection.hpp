// Projects a kernel's time on an unmeasured part from its roofline and an assumed efficiency.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/hardware/part.hpp"
#include "analysis/model/estimate.hpp"
#include "analysis/model/kernel_problem.hpp"
#include "analysis/model/processor.hpp"

namespace flopworth::analysis {

// The fractions of the published peaks that a tuned kernel reaches, on both CPUs and GPUs.
struct KernelEfficiency {
  std::string_view benchmark;
  std::string_view unit;
  std::optional<Estimate> compute;  // each absent if that limit never applies
  std::optional<Estimate> memory;
  std::optional<Estimate> link;
};

std::span<const KernelEfficiency> get_kernel_efficiencies();

// The time on one `part`. With `reuse`, one run in every `reuse` also transfers its data both ways.
KernelTimeLookup project_time(const Part& part, const KernelProblem& problem,
                              std::optional<double> reuse);

struct ProjectedRate {
  KernelProblem problem;
  std::string unit;
  Estimate rate;  // resident
};

// The rate of every benchmark that `part` has the peaks for, at its default case and size.
std::vector<ProjectedRate> project_rates(const Part& part, std::span<const ProxyBenchmark> proxies);

}  // namespace flopworth::analysis
