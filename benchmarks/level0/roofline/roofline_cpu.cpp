// The CPU kernel of roofline.
#include "backends/host/topology.hpp"
#include "benchmarks/level0/peak_flops/peak_flops.hpp"
#include "benchmarks/level0/roofline/roofline.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/level0/roofline/roofline_cpu.cpp"
#include <hwy/foreach_target.h>

#include "benchmarks/framework/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {
namespace {

template <typename T, bool Streaming>
void stream_chains(const roofline::Job& job, backends::IndexRange range) {
  constexpr std::size_t live_vectors = 12;
  const Tag<T> tag;
  const auto factor = hn::Set(tag, static_cast<T>(peak_flops::factor));
  const auto addend = hn::Set(tag, static_cast<T>(peak_flops::addend));
  const T* const input = job.input.as<T>();
  T* const output = job.output.as<T>();
  const std::uint32_t iteration_count = job.iteration_count;
  for (std::uint64_t index = range.begin; index < range.end; index += live_vectors * lanes<T>) {
    std::array<Vector<T>, live_vectors> x;
    FLOPWORTH_UNROLL
    for (std::size_t i = 0; i < live_vectors; ++i) {
      prefetch_to_level2(input + index + i * lanes<T> + 6144 / sizeof(T));
      x[i] = hn::Load(tag, input + index + i * lanes<T>);
    }
    for (std::uint32_t iteration = 0; iteration < iteration_count; ++iteration) {
      FLOPWORTH_UNROLL
      for (auto& value : x) {
        value = hn::MulAdd(value, factor, addend);
      }
    }
    FLOPWORTH_UNROLL
    for (std::size_t i = 0; i < live_vectors; ++i) {
      store_vector<Streaming>(x[i], tag, output + index + i * lanes<T>);
    }
  }
  hwy::FlushStream();
}

backends::LaunchFunction bind_roofline(const roofline::Job& job) {
  const auto run = backends::dispatch_precision(job.precision, [&]<typename T>(T) {
    return backends::exceeds_host_cache(2 * job.input.size_bytes) ? stream_chains<T, true>
                                                                  : stream_chains<T, false>;
  });
  return [=] {
    backends::parallel_for_balanced(job.n, roofline::grain, 1 << 16,
                                    [&](backends::IndexRange range, unsigned) { run(job, range); });
  };
}

}  // namespace
}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flopworth::benchmarks {
HWY_EXPORT(bind_roofline);
backends::LaunchFunction roofline::bind_cpu(const Job& job) {
  return HWY_DYNAMIC_DISPATCH(bind_roofline)(job);
}
}  // namespace flopworth::benchmarks
#endif
