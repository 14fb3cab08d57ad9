// Monte Carlo option pricing on the CPU, with one option per lane.
#include <numbers>

#include "benchmarks/level1/monte_carlo/monte_carlo.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/level1/monte_carlo/monte_carlo_cpu.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "benchmarks/framework/exponential.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {
namespace {

template <int Round, typename D>
HWY_INLINE void apply_threefry_rounds(D tag, hn::Vec<D>& a, hn::Vec<D>& b) {
  constexpr std::array rotations = {13, 15, 26, 6, 17, 29, 16, 24};
  constexpr std::array keys = {monte_carlo::threefry_key, 0U,
                               monte_carlo::threefry_key ^ 0x1BD11BDAU};
  if constexpr (Round % 4 == 0) {
    a += hn::Set(tag, keys[Round / 4 % 3]);
    b += hn::Set(tag, keys[(Round / 4 + 1) % 3] + Round / 4);
  }
  if constexpr (Round < monte_carlo::threefry_rounds) {
    a += b;
    b = hn::RotateRight<32 - rotations[Round % 8]>(b) ^ a;
    apply_threefry_rounds<Round + 1>(tag, a, b);
  }
}

template <typename T, typename Words>
HWY_INLINE Vector<T> convert_upper_bits(Words words) {
  const auto integers = hn::BitCast(hn::Rebind<std::int32_t, Tag<T>>(), hn::ShiftRight<8>(words));
  if constexpr (sizeof(T) == 4) {
    return hn::ConvertTo(Tag<T>(), integers);
  } else {
    return hn::PromoteTo(Tag<T>(), integers);
  }
}

// One path is a long dependency chain. Each stage therefore runs over all paths in its own short
// loop, whose iterations an out-of-order core can overlap.
template <typename T>
void price_options(const monte_carlo::Job& job, backends::IndexRange range) {
  using namespace monte_carlo;
  constexpr std::uint32_t pair_count = paths_per_option / 2;
  const Tag<T> tag;
  const hn::Rebind<std::uint32_t, Tag<T>> word_tag;
  const auto splat = [=](double value) HWY_ATTR { return hn::Set(tag, static_cast<T>(value)); };
  for (std::uint64_t first = range.begin; first < range.end; first += lanes<T>) {
    const auto strike = hn::Load(tag, job.strikes.as<T>() + first);
    const auto maturity = hn::Load(tag, job.maturities.as<T>() + first);
    const auto option = hn::Iota(word_tag, first);
    std::array<std::array<Vector<T>, 2>, pair_count> draws;
    for (std::uint32_t pair = 0; pair < pair_count; ++pair) {
      auto a = hn::Set(word_tag, pair);
      auto b = option;
      apply_threefry_rounds<0>(word_tag, a, b);
      draws[pair] = {hn::MulAdd(convert_upper_bits<T>(a), splat(0x1p-24), splat(0x1p-24)),
                     convert_upper_bits<T>(b) * splat(std::numbers::pi * 0x1p-23)};
    }
    for (auto& [radius, angle] : draws) {
      radius = hn::Sqrt(splat(-2 * volatility * volatility) * maturity * hn::Log(tag, radius));
    }
    for (auto& draw : draws) {
      draw = {draw[0] * hn::Cos(tag, draw[1]), draw[0] * hn::Sin(tag, draw[1])};
    }
    const auto drift = splat(interest_rate - volatility * volatility / 2) * maturity;
    auto sum = hn::Zero(tag);
    for (const auto& [cosine_draw, sine_draw] : draws) {
      sum += hn::Max(compute_exp<T>(drift + cosine_draw) - strike, splat(0)) +
             hn::Max(compute_exp<T>(drift + sine_draw) - strike, splat(0));
    }
    hn::Store(
        sum * compute_exp<T>(splat(-interest_rate) * maturity) * splat(1.0 / paths_per_option), tag,
        job.prices.as<T>() + first);
  }
}

backends::LaunchFunction bind_monte_carlo(const monte_carlo::Job& job) {
  const auto run =
      job.precision == backends::Precision::fp32 ? price_options<float> : price_options<double>;
  return [=] {
    backends::parallel_for_balanced(job.n, monte_carlo::option_alignment, 64,
                                    [&](backends::IndexRange range, unsigned) { run(job, range); });
  };
}

}  // namespace
}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flopworth::benchmarks {
HWY_EXPORT(bind_monte_carlo);
backends::LaunchFunction monte_carlo::bind_cpu(const Job& job) {
  return HWY_DYNAMIC_DISPATCH(bind_monte_carlo)(job);
}
}  // namespace flopworth::benchmarks
#endif
