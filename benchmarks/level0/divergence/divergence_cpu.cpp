// The CPU kernel of divergence. A vector executes every branch that any of its lanes takes, which
// is never slower than scalar execution.
#include "benchmarks/level0/divergence/divergence.hpp"
#include "benchmarks/level0/peak_flops/peak_flops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/level0/divergence/divergence_cpu.cpp"
#include <hwy/foreach_target.h>

#include "benchmarks/framework/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {
namespace {

void take_branches(const divergence::Job& job, backends::IndexRange range) {
  const Tag<float> tag;
  const auto factor = hn::Set(tag, static_cast<float>(peak_flops::factor));
  for (std::uint64_t first = range.begin; first < range.end; first += lanes<float>) {
    const float* const choices = job.choices.as<float>() + first;
    std::uint32_t branch_mask = 0;
    for (std::size_t lane = 0; lane < lanes<float>; ++lane) {
      branch_mask |= 1U << static_cast<int>(choices[lane]);
    }
    const auto choice = hn::Load(tag, choices);
    auto sum = hn::Zero(tag);
    for (; branch_mask != 0; branch_mask &= branch_mask - 1) {
      const auto branch = static_cast<float>(std::countr_zero(branch_mask));
      const auto addend = hn::Set(tag, static_cast<float>(peak_flops::addend) * (branch + 1));
      std::array<Vector<float>, divergence::chain_count> x;
      FLOPWORTH_UNROLL
      for (std::size_t c = 0; c < x.size(); ++c) {
        x[c] = choice + hn::Set(tag, static_cast<float>(c));
      }
      for (std::uint32_t iteration = 0; iteration < divergence::iteration_count; ++iteration) {
        FLOPWORTH_UNROLL
        for (auto& value : x) {
          value = hn::MulAdd(value, factor, addend);
        }
      }
      FLOPWORTH_UNROLL
      for (std::size_t c = 1; c < x.size(); ++c) {
        x[0] += x[c];
      }
      sum = hn::IfThenElse(choice < hn::Set(tag, branch), sum, x[0]);
    }
    hn::Store(sum, tag, job.sums.as<float>() + first);
  }
}

}  // namespace
}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flopworth::benchmarks {
HWY_EXPORT(take_branches);
backends::LaunchFunction divergence::bind_cpu(const Job& job) {
  return [job] {
    backends::parallel_for_balanced(job.n, peak_flops::max_vector_lanes, 128,
                                    [&](backends::IndexRange range, unsigned) {
                                      HWY_DYNAMIC_DISPATCH(take_branches)(job, range);
                                    });
  };
}
}  // namespace flopworth::benchmarks
#endif
