#include "benchmarks/framework/random.hpp"

#include <Random123/threefry.h>

#include <array>
#include <bit>
#include <limits>

#include "backends/host/threads.hpp"

namespace flopworth::benchmarks {
namespace {

// Twelve rounds are the fewest that the generator's authors found to pass the BigCrush tests.
using Generator = r123::Threefry4x64_R<12>;

template <typename T, typename Word>
void fill_random_values(std::span<T> values, std::uint64_t seed) {
  constexpr std::size_t words_per_block = sizeof(Generator::ctr_type) / sizeof(Word);
  constexpr int digits = std::numeric_limits<T>::digits;
  constexpr T step = T{1} / static_cast<T>(Word{1} << digits);
  backends::parallel_for(values.size(), 1024 * words_per_block, [=](backends::IndexRange range) {
    for (std::size_t start = range.begin; start < range.end; start += words_per_block) {
      const auto words =
          std::bit_cast<std::array<Word, words_per_block>>(Generator()({{start}}, {{seed}}));
      for (std::size_t i = 0; i < words_per_block && start + i < range.end; ++i) {
        values[start + i] = static_cast<T>(words[i] >> (8 * sizeof(Word) - 1 - digits)) * step;
      }
    }
  });
}

}  // namespace

// Cycle walking: permutes [0, bit_ceil(count)) repeatedly until the result is below `count`.
std::uint64_t permute_index(std::uint64_t index, std::uint64_t count) {
  const int bits = std::bit_width(count - 1);
  const std::uint64_t mask = std::bit_ceil(count) - 1;
  do {
    for (const std::uint64_t multiplier :
         {0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0x9E3779B97F4A7C15}) {
      index = (index * multiplier + (multiplier >> 32)) & mask;
      index ^= index >> (bits / 2 + 1);
    }
  } while (index >= count);
  return index;
}

void fill_uniform(std::span<float> values, std::uint64_t seed) {
  fill_random_values<float, std::int32_t>(values, seed);
}

void fill_uniform(std::span<double> values, std::uint64_t seed) {
  fill_random_values<double, std::int64_t>(values, seed);
}

}  // namespace flopworth::benchmarks
