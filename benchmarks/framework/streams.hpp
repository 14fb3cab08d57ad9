// Traverses an array as several interleaved streams, for the memory-bound CPU kernels.
#if defined(FLOPWORTH_STREAMS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef FLOPWORTH_STREAMS_HPP
#undef FLOPWORTH_STREAMS_HPP
#else
#define FLOPWORTH_STREAMS_HPP
#endif

#include "backends/host/threads.hpp"
#include "benchmarks/framework/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {

// Threads split arrays at multiples of this many elements, so that ranges start on a cache line.
inline constexpr std::uint64_t stream_grain = 4096;

// The fewest elements that a thread takes at a time: a prefetcher needs several lines to lock on.
inline constexpr std::uint64_t min_stream_chunk = 1 << 17;

// Enough independent accumulators to hide the latency of an addition.
inline constexpr std::size_t stream_slot_count = 8;

// A single stream does not saturate a core's prefetchers; the best `stream_count` depends on the
// CPU. Calls visit(tag, index, slot) for every vector of `range`, then with a one-lane tag for the
// remainder. Each stream advances by whole cache lines, which streaming stores need.
template <typename T, typename Visit>
HWY_INLINE void for_each_stream_vector(backends::IndexRange range, std::size_t stream_count,
                                       const Visit& visit) {
  constexpr std::size_t line_elements = cache_line_bytes / sizeof(T);
  // An odd step count keeps the streams out of each other's cache sets.
  const std::size_t max_steps = range.size() / (stream_slot_count * line_elements);
  const std::size_t step_count = max_steps > 0 ? (max_steps - 1) | 1 : 0;
  const std::size_t step_elements = stream_slot_count / stream_count * line_elements;
  std::array<std::size_t, stream_slot_count> offsets{};
  for (std::size_t slot = 0; slot < stream_slot_count; ++slot) {
    offsets[slot] = slot * line_elements / step_elements * step_count * step_elements +
                    slot * line_elements % step_elements;
  }
  for (std::size_t index = range.begin; index < range.begin + step_count * step_elements;
       index += step_elements) {
    FLOPWORTH_UNROLL
    for (std::size_t slot = 0; slot < stream_slot_count; ++slot) {
      FLOPWORTH_UNROLL
      for (std::size_t lane = 0; lane < line_elements; lane += lanes<T>) {
        visit(Tag<T>(), index + offsets[slot] + lane, slot);
      }
    }
  }
  std::size_t index = range.begin + step_count * stream_slot_count * line_elements;
  for (; index + lanes<T> <= range.end; index += lanes<T>) {
    visit(Tag<T>(), index, 0);
  }
  for (; index < range.end; ++index) {
    visit(hn::CappedTag<T, 1>(), index, 0);
  }
}

}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
