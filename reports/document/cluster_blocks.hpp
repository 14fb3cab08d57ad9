// The tables and notes of a `cluster` or `burn` results file, for all renderers.
#pragma once

#include <vector>

#include "reports/document/document.hpp"
#include "results/results.hpp"

namespace flopworth::reports {

// Each returns no blocks for the file of another command.
std::vector<Block> make_cluster_blocks(const results::Results& results);
std::vector<Block> make_burn_blocks(const results::Results& results);

}  // namespace flopworth::reports
