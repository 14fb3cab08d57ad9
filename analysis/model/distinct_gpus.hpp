// Deduplicates a node's GPUs, each of which may be listed by several APIs and in several files.
#pragma once

#include <vector>

#include "analysis/model/processor.hpp"
#include "results/device_results.hpp"

namespace flopworth::analysis {

// The GPUs and accelerators among one node's devices. Without a UUID or PCI address, devices of
// different APIs are assumed to be one GPU, since counting a card twice is the worse error.
std::vector<Processor> find_distinct_gpus(const std::vector<results::DeviceResults>& devices);

}  // namespace flopworth::analysis
