// Reads an array repeatedly on one core.
#include "benchmarks/level0/memory_bandwidth/caches.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/level0/memory_bandwidth/caches_cpu.cpp"
#include <hwy/foreach_target.h>

#include "benchmarks/framework/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {
namespace {

float sum_sweeps(std::span<const float> values, std::uint64_t start, std::uint64_t sweep_count) {
  const Tag<float> tag;
  std::array<Vector<float>, 8> partial_sums;
  partial_sums.fill(hn::Zero(tag));
  constexpr std::size_t step = partial_sums.size() * lanes<float>;
  for (std::uint64_t remaining = sweep_count * values.size(); remaining > 0; start = 0) {
    const std::uint64_t count = std::min(remaining, values.size() - start);
    for (const float* address = values.data() + start; address != values.data() + start + count;
         address += step) {
      FLOPWORTH_UNROLL
      for (std::size_t i = 0; i < partial_sums.size(); ++i) {
        partial_sums[i] += hn::Load(tag, address + i * lanes<float>);
      }
    }
    remaining -= count;
  }
  FLOPWORTH_UNROLL
  for (std::size_t i = 1; i < partial_sums.size(); ++i) {
    partial_sums[0] += partial_sums[i];
  }
  return hn::GetLane(hn::SumOfLanes(tag, partial_sums[0]));
}

}  // namespace
}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flopworth::benchmarks {
HWY_EXPORT(sum_sweeps);
float caches::sum_sweeps(std::span<const float> values, std::uint64_t start,
                         std::uint64_t sweep_count) {
  return HWY_DYNAMIC_DISPATCH(sum_sweeps)(values, start, sweep_count);
}
}  // namespace flopworth::benchmarks
#endif
