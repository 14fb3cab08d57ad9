// Adds the communication time to the kernel of a multi-node job.
#pragma once

#include <optional>

#include "analysis/model/kernel_problem.hpp"
#include "analysis/model/processor.hpp"
#include "analysis/purchase/input/quotes.hpp"
#include "analysis/purchase/performance/diagnostics.hpp"
#include "results/network_model.hpp"

namespace flopworth::analysis {

// `time` is that of one node for `problem`, and the job scales weakly. The bandwidth is the quote's
// `network_gbps`, or else that of `measured_network`. With neither, records a missing input.
std::optional<KernelTime> project_multi_node_time(
    KernelTime time, const KernelProblem& problem, const Quote& quote,
    const std::optional<results::Network>& measured_network, PerformanceDiagnostics& diagnostics);

}  // namespace flopworth::analysis
