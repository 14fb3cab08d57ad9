// Generates seeded random numbers that do not depend on the thread count.
#pragma once

#include <cstdint>
#include <span>

namespace flopworth::benchmarks {

// A bijection in which every output bit depends on every input bit. The constants are those of
// Stafford's Mix13.
constexpr std::uint64_t mix_bits(std::uint64_t word) {
  word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9;
  word = (word ^ word >> 27) * 0x94D049BB133111EB;
  return word ^ word >> 31;
}

// A counter-based generator, for structures such as graphs that need random access to the sequence.
constexpr std::uint64_t get_random_bits(std::uint64_t seed, std::uint64_t index) {
  return mix_bits(mix_bits(seed + 1) + index * 0x9E3779B97F4A7C15);
}

// In [0, 1).
constexpr double get_random_fraction(std::uint64_t seed, std::uint64_t index) {
  return static_cast<double>(static_cast<std::int64_t>(get_random_bits(seed, index) >> 11)) *
         0x1p-53;
}

// The image of `index` under a fixed pseudo-random permutation of [0, count).
std::uint64_t permute_index(std::uint64_t index, std::uint64_t count);

// Uniform in [-1, 1).
void fill_uniform(std::span<float> values, std::uint64_t seed);
void fill_uniform(std::span<double> values, std::uint64_t seed);

}  // namespace flopworth::benchmarks
