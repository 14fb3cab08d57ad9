// For scripts/compare-peers: prints the GKey/s of std::sort on the pairs of the `sort` benchmark.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <print>
#include <vector>

#include "benchmarks/framework/random.hpp"

int main(int argument_count, char** arguments) {
  const std::size_t n = argument_count == 2 ? std::strtoull(arguments[1], nullptr, 10) : 0;
  std::vector<std::uint64_t> pairs(n);
  for (std::size_t i = 0; i < n; ++i) {
    pairs[i] = flopworth::benchmarks::get_random_bits(1, i) << 32 | i;
  }
  const auto start = std::chrono::steady_clock::now();
  std::sort(pairs.begin(), pairs.end());  // NOLINT(modernize-use-ranges): this is the peer
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  std::println("{:g}", static_cast<double>(n) / time.count());
  return n > 0 && std::ranges::is_sorted(pairs) ? 0 : 1;
}
