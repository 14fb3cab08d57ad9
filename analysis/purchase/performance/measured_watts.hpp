// Replaces a quote's watts with those that `flopworth burn` measured.
#pragma once

#include "analysis/purchase/input/study.hpp"
#include "results/results_cache.hpp"

namespace flopworth::analysis {

// Applies to each quote whose results cover exactly the quoted hardware, and adds a note.
void apply_measured_watts(Study& study, results::ResultsCache& files);

}  // namespace flopworth::analysis
