// Warnings about rank placements that make a cluster job's results unrepresentative of its nodes.
#pragma once

#include <string>
#include <vector>

#include "results/results.hpp"

namespace flopworth::results {

std::vector<std::string> get_placement_warnings(const Results& results);

}  // namespace flopworth::results
