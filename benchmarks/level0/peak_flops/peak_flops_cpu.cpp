// The CPU kernel of peak-flops.
#include <array>

#include "backends/host/threads.hpp"
#include "benchmarks/level0/peak_flops/peak_flops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/level0/peak_flops/peak_flops_cpu.cpp"
#include <hwy/foreach_target.h>

#include "benchmarks/framework/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {
namespace {

using peak_flops::chain_count;
using peak_flops::Job;

template <typename T>
void run_chains(const Job& job, backends::IndexRange range) {
  constexpr std::size_t live_chains = vector_register_count == 32 ? chain_count : chain_count / 2;
  const Tag<T> tag;
  const auto factor = hn::Set(tag, static_cast<T>(job.factor));
  const auto addend = hn::Set(tag, static_cast<T>(job.addend));
  for (std::size_t first = range.begin; first < range.end; first += lanes<T>) {
    const auto start = hn::Load(tag, job.starts.as<T>() + first);
    auto sum = hn::Zero(tag);
    for (std::size_t first_chain = 0; first_chain < chain_count; first_chain += live_chains) {
      std::array<Vector<T>, live_chains> x;
      FLOPWORTH_UNROLL
      for (std::size_t c = 0; c < live_chains; ++c) {
        x[c] = start + hn::Set(tag, static_cast<T>(first_chain + c));
      }
      for (std::uint32_t i = 0; i < job.iteration_count; ++i) {
        FLOPWORTH_UNROLL
        for (auto& value : x) {
          value = hn::MulAdd(value, factor, addend);
        }
      }
      FLOPWORTH_UNROLL
      for (const auto& value : x) {
        sum += value;
      }
    }
    hn::Store(sum, tag, job.sums.as<T>() + first);
  }
}

backends::LaunchFunction bind_chains(const Job& job) {
  const auto run =
      job.precision == backends::Precision::fp32 ? run_chains<float> : run_chains<double>;
  return [=] {
    backends::parallel_for_balanced(job.n, peak_flops::max_vector_lanes, 32,
                                    [&](backends::IndexRange range, unsigned) { run(job, range); });
  };
}

}  // namespace
}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flopworth::benchmarks {
HWY_EXPORT(bind_chains);
backends::LaunchFunction peak_flops::bind_cpu(const Job& job) {
  return HWY_DYNAMIC_DISPATCH(bind_chains)(job);
}
}  // namespace flopworth::benchmarks
#endif
