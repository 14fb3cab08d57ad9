// The sum of an array on the CPU.
#include <array>
#include <atomic>

#include "backends/host/threads.hpp"
#include "benchmarks/primitives/reduction.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/primitives/reduction_cpu.cpp"
#include <hwy/foreach_target.h>

#include "benchmarks/framework/streams.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {
namespace {

template <typename T>
T sum_range(const T* values, backends::IndexRange range, std::size_t stream_count) {
  std::array<Vector<T>, stream_slot_count> partial_sums;
  partial_sums.fill(hn::Zero(Tag<T>()));
  T scalar_sum = 0;
  for_each_stream_vector<T>(range, stream_count,
                            [&]<typename D>(D tag, std::size_t index, std::size_t slot) HWY_ATTR {
                              if constexpr (std::is_same_v<D, Tag<T>>) {
                                partial_sums[slot] += hn::Load(tag, values + index);
                              } else {
                                scalar_sum += values[index];
                              }
                            });
  FLOPWORTH_UNROLL
  for (std::size_t slot = 1; slot < stream_slot_count; ++slot) {
    partial_sums[0] += partial_sums[slot];
  }
  return scalar_sum + hn::GetLane(hn::SumOfLanes(Tag<T>(), partial_sums[0]));
}

template <typename T>
backends::LaunchFunction bind_typed(const reduction::Job& job, std::size_t stream_count) {
  return [=] {
    std::atomic<T> sum = 0;
    backends::parallel_for_balanced(job.n, stream_grain, min_stream_chunk,
                                    [&](backends::IndexRange range, unsigned) {
                                      sum += sum_range(job.values.as<T>(), range, stream_count);
                                    });
    *job.sum.as<T>() = sum;
  };
}

backends::LaunchFunction bind(const reduction::Job& job, const KernelConfig& config) {
  return (job.precision == backends::Precision::fp32 ? bind_typed<float>
                                                     : bind_typed<double>)(job, config["STREAMS"]);
}

}  // namespace
}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flopworth::benchmarks {
HWY_EXPORT(bind);
backends::LaunchFunction reduction::bind_cpu(const Job& job, const KernelConfig& config) {
  return HWY_DYNAMIC_DISPATCH(bind)(job, config);
}
}  // namespace flopworth::benchmarks
#endif
