// Selects the host that represents a cluster job's results in the evaluation of a single node.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/device_results.hpp"

namespace flopworth::analysis {

// The host with the median geometric-mean speed. Absent if the hosts' devices differ.
std::optional<std::string> find_median_host(const std::vector<results::DeviceResults>& devices);

}  // namespace flopworth::analysis
