// An integer sum over all host threads, for the checks of large outputs.
#pragma once

#include <atomic>
#include <concepts>
#include <cstdint>

#include "backends/host/threads.hpp"

namespace flopworth::benchmarks {

// Returns get_term(0) + ... + get_term(count - 1). Integer addition is associative, so the result
// does not depend on the thread count.
template <std::integral Sum>
Sum sum_in_parallel(std::uint64_t count, const auto& get_term) {
  std::atomic<Sum> total = 0;
  backends::parallel_for(count, 4096, [&](backends::IndexRange range) {
    Sum partial_sum = 0;
    for (std::uint64_t i = range.begin; i < range.end; ++i) {
      partial_sum += get_term(i);
    }
    total += partial_sum;
  });
  return total;
}

}  // namespace flopworth::benchmarks
