// The loads that `burn` runs. Every iteration verifies its own output on the device, bit for bit.
#pragma once

#include <cstdint>

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::burn {

struct Load {
  Work work;  // of one iteration
  std::uint64_t memory_bytes = 0;
  std::uint64_t iterations_per_sweep = 1;  // iterations that cover `memory_bytes` once
  backends::LaunchFunction run_iteration;  // synchronizes; throws WrongResult
};

// An n by n matrix product; n must be even. The first product is checked on the host, and all later
// ones must equal it.
Load make_compute_load(backends::Device& device, backends::Precision precision, std::uint64_t n,
                       const KernelConfig& config);

// An iteration verifies one block and rewrites it. All words differ, and every second sweep inverts
// the previous one, so that each bit is tested with both values.
Load make_memory_load(backends::Device& device, std::uint64_t bytes);

// The operation of both loads: compares `count` words with `reference` or, if that is null, with
// the pattern of `old_key`, and overwrites them with the pattern of `new_key`.
struct RewriteJob {
  backends::Buffer words, reference;
  std::uint64_t count = 0;
  std::uint64_t first_index = 0;  // the pattern's index at the first word
  std::uint64_t old_key = 0, new_key = 0;
};

struct WordMismatch {
  std::uint64_t word_index = 0;
  std::uint64_t wrong_bits = 0;  // a mask; 0 if all words match
};

// Word i of a pattern is (i * pattern_step) ^ key.
inline constexpr std::uint64_t pattern_step = 0x9E3779B97F4A7C15;

WordMismatch verify_and_rewrite_on_cpu(const RewriteJob& job);

// The equivalent OpenCL or CUDA kernel. The caller sets the group count and the arguments.
backends::KernelCall make_rewrite_call(const DeviceInfo& device, bool has_reference);

}  // namespace flopworth::benchmarks::burn
