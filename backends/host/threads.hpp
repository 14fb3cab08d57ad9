// Runs parallel loops on the host, with one OpenMP thread for each usable core.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include "common/arithmetic.hpp"

namespace flopworth::backends {

struct IndexRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  std::uint64_t size() const { return end - begin; }
};

// Splits [0, count) into `part_count` nearly equal ranges at multiples of `grain`, and returns the
// one with index `part`.
inline IndexRange get_subrange(std::uint64_t count, std::uint64_t grain, std::uint64_t part_count,
                               std::uint64_t part) {
  const std::uint64_t grain_count = divide_round_up(count, grain);
  const auto start = [&](std::uint64_t index) {
    return std::min(count, grain * (grain_count / part_count * index +
                                    std::min(index, grain_count % part_count)));
  };
  return {start(part), start(part + 1)};
}

// Returns FLOPWORTH_THREADS if it is set, else the number of usable cores.
unsigned get_thread_count();

// Pins each thread to its own core, or unpins it. Threads must be unpinned while a GPU is in use,
// because the driver's threads would inherit a one-core affinity mask.
void set_thread_pinning(bool is_enabled);

// Both return when all threads have finished, and rethrow an exception from any of them.
void run_on_each_thread(const std::function<void(unsigned thread)>& work);
void parallel_for(std::uint64_t count, std::uint64_t grain,
                  const std::function<void(IndexRange)>& work);

// A parallel_for with work stealing: a thread processes its subrange in chunks of at least
// `min_chunk_size`, and then steals chunks within its NUMA node, so that slow and fast cores finish
// together. `work` also receives the thread index.
void parallel_for_balanced(std::uint64_t count, std::uint64_t grain, std::uint64_t min_chunk_size,
                           const std::function<void(IndexRange, unsigned thread)>& work);

template <typename Visit>
void for_each_index(std::uint64_t count, const Visit& visit, std::uint64_t grain = 4096) {
  parallel_for(count, grain, [&](IndexRange range) {
    for (std::uint64_t i = range.begin; i < range.end; ++i) {
      visit(i);
    }
  });
}

}  // namespace flopworth::backends
