// The CPU kernels of cases write, copy and triad.
#include <array>

#include "backends/host/threads.hpp"
#include "backends/host/topology.hpp"
#include "benchmarks/level0/memory_bandwidth/memory_bandwidth.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/level0/memory_bandwidth/memory_bandwidth_cpu.cpp"
#include <hwy/foreach_target.h>

#include "benchmarks/framework/streams.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {
namespace {

using memory_bandwidth::Job;

template <typename T, unsigned InputCount, bool Streaming>
void stream_range(const Job& job, backends::IndexRange range, std::size_t stream_count) {
  const T* const a = job.a.as<T>();
  const T* const b = job.b.as<T>();
  T* const out = job.out.as<T>();
  for_each_stream_vector<T>(
      range, stream_count, [=]<typename D>(D tag, std::size_t index, std::size_t) HWY_ATTR {
        constexpr bool streaming = Streaming && std::is_same_v<D, Tag<T>>;
        const auto scalar = hn::Set(tag, static_cast<T>(memory_bandwidth::scalar));
        if constexpr (InputCount == 0) {
          const auto first =
              static_cast<T>(static_cast<int>(index % memory_bandwidth::ramp_length));
          store_vector<streaming>(scalar * (hn::Iota(tag, 0) + hn::Set(tag, first)), tag,
                                  out + index);
        } else if constexpr (InputCount == 1) {
          store_vector<streaming>(hn::Load(tag, a + index), tag, out + index);
        } else {
          store_vector<streaming>(
              hn::MulAdd(scalar, hn::Load(tag, b + index), hn::Load(tag, a + index)), tag,
              out + index);
        }
      });
  hwy::FlushStream();
}

template <typename T, bool Streaming>
constexpr std::array kernels_by_input_count = {
    stream_range<T, 0, Streaming>, stream_range<T, 1, Streaming>, stream_range<T, 2, Streaming>};

backends::LaunchFunction bind_stream(const Job& job, const KernelConfig& config) {
  const bool streaming = backends::exceeds_host_cache((job.input_count + 1) * job.out.size_bytes);
  const auto run = backends::dispatch_precision(job.precision, [&]<typename T>(T) {
    return (streaming ? kernels_by_input_count<T, true> : kernels_by_input_count<T, false>)
        .at(job.input_count);
  });
  return [=, stream_count = config["STREAMS"]] {
    backends::parallel_for_balanced(
        job.n, stream_grain, min_stream_chunk,
        [&](backends::IndexRange range, unsigned) { run(job, range, stream_count); });
  };
}

}  // namespace
}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flopworth::benchmarks {
HWY_EXPORT(bind_stream);
backends::LaunchFunction memory_bandwidth::bind_cpu(const Job& job, const KernelConfig& config) {
  return HWY_DYNAMIC_DISPATCH(bind_stream)(job, config);
}
}  // namespace flopworth::benchmarks
#endif
