// attention: the scaled dot-product attention of a transformer, in BF16, through a library.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::attention {

Benchmark declare_prefill();
Benchmark declare_decode();

// The softmax kernel of unfused attention. The caller sets its arguments and its group count.
backends::KernelCall create_softmax_call(const DeviceInfo& device);

}  // namespace flopworth::benchmarks::attention
