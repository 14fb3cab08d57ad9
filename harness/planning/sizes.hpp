// Chooses a benchmark's problem sizes within the memory of a device and its host.
#pragma once

#include <string>
#include <vector>

#include "benchmarks/framework/benchmark.hpp"
#include "harness/planning/selection.hpp"

namespace flopworth::harness {

struct SizedProblem {
  benchmarks::Problem problem;
  Work work;
  bool in_cache = false;
  std::string memory_error;  // why it does not fit in memory, or ""
};

// A size from --n or --size is returned even if it does not fit; a default size shrinks until it
// fits. Throws BadInput if the work or the byte count overflows.
std::vector<SizedProblem> size_problems(const benchmarks::Benchmark& benchmark,
                                        const benchmarks::Problem& base_problem, bool is_library,
                                        const Selection& selection, const HostInfo& host,
                                        const DeviceInfo& device,
                                        std::span<const DeviceInfo> peers = {});

}  // namespace flopworth::harness
