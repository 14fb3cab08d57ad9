// md5: hashes a range of short keys, as a brute-force search does, with integer operations only.
#pragma once

#include <array>
#include <cstdint>

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::md5 {

// A slot hashes this many 8-byte keys, each the two words {seed + i, ~seed}. Its output is the sum
// of all digest words. output_mask clears the top bit, so no output equals the poison pattern.
inline constexpr std::uint32_t keys_per_slot = 240;
inline constexpr std::uint32_t output_mask = 0x7FFFFFFF;

// The arrays are padded to a multiple of the widest vector.
inline constexpr std::uint64_t slot_alignment = 16;

struct Job {
  backends::Buffer seeds, outputs;
  std::uint64_t slot_count = 0;
};

// The constants of RFC 1321: the initial state, and floor(2^32 * |sin(step + 1)|).
inline constexpr std::array<std::uint32_t, 4> initial_state = {0x67452301, 0xEFCDAB89, 0x98BADCFE,
                                                               0x10325476};
const std::array<std::uint32_t, 64>& get_sine_table();

// The scalar reference implementation, for a message of two words.
std::array<std::uint32_t, 4> compute_digest(std::uint32_t first, std::uint32_t second);

Benchmark declare_benchmark();
backends::LaunchFunction bind_cpu(const Job& job);

}  // namespace flopworth::benchmarks::md5
