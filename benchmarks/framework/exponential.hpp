// A vectorised exp() for the CPU kernels whose time it dominates.
#if defined(FLOPWORTH_EXPONENTIAL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef FLOPWORTH_EXPONENTIAL_HPP
#undef FLOPWORTH_EXPONENTIAL_HPP
#else
#define FLOPWORTH_EXPONENTIAL_HPP
#endif

#include <limits>
#include <numbers>

#include "benchmarks/framework/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {

// Accurate to 2 ULP, in half the instructions of hn::Exp. `x` is clamped so that the result is a
// normal number.
template <typename T>
HWY_INLINE Vector<T> compute_exp(Vector<T> x) {
  constexpr bool is_single = sizeof(T) == 4;
  constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  const Tag<T> tag;
  const hn::RebindToUnsigned<Tag<T>> bits;
  const auto splat = [=](double value) HWY_ATTR { return hn::Set(tag, static_cast<T>(value)); };
  x = hn::Min(hn::Max(x, splat(is_single ? -86 : -707)), splat(is_single ? 88 : 709));
  // Adding `shifter` rounds to the nearest integer and leaves it in the low mantissa bits.
  const auto shifter = splat(1.5 * (1ULL << fraction_bits));
  const auto shifted = hn::MulAdd(x, splat(std::numbers::log2e), shifter);
  const auto exponent = shifted - shifter;
  // Cody-Waite reduction: ln 2 is split into 355/512, whose multiples are exact, and a correction.
  const auto remainder = hn::NegMulAdd(exponent, splat(-2.1219444005469058e-4),
                                       hn::NegMulAdd(exponent, splat(355.0 / 512), x));
  static constexpr auto coefficients = [] {
    std::array<double, is_single ? 8 : 14> taylor{1};
    for (std::size_t power = 1; power < taylor.size(); ++power) {
      taylor[power] = taylor[power - 1] / static_cast<double>(power);
    }
    return taylor;
  }();
  constexpr std::size_t degree = coefficients.size() - 1;
  auto sum = splat(coefficients[degree]);
  FLOPWORTH_UNROLL
  for (std::size_t term = 1; term <= degree; ++term) {
    sum = hn::MulAdd(sum, remainder, splat(coefficients[degree - term]));
  }
  return hn::BitCast(
      tag, hn::BitCast(bits, sum) + hn::ShiftLeft<fraction_bits>(hn::BitCast(bits, shifted)));
}

}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
