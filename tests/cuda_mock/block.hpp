// Runs one block of a kernel, with its threads as fibers.
#pragma once

#include "tests/cuda_mock/kernel_abi.hpp"

namespace cuda_mock {

// Returns false if the threads did not all reach the same barriers.
bool run_block(const KernelEntry& entry, void** arguments, unsigned thread_count);

}  // namespace cuda_mock
