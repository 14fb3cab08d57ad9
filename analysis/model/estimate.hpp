// Interval arithmetic on positive quantities, which also tracks the least reliable source of each.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>

namespace flopworth::analysis {

enum class Basis { measured, supplied, projected };  // from the most reliable to the least

inline std::string get_basis_name(Basis basis) {
  constexpr std::array names{"measured", "supplied", "projected"};
  return names.at(std::to_underlying(basis));
}

struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
  Basis basis = Basis::measured;
};

inline Estimate make_exact_estimate(double value, Basis basis = Basis::measured) {
  return {value, value, value, basis};
}

inline Estimate widen_range(const Estimate& a, double fraction) {
  return {a.value, a.low * (1 - fraction), a.high * (1 + fraction), a.basis};
}

// The central value alone.
inline Estimate drop_range(const Estimate& a) { return make_exact_estimate(a.value, a.basis); }

inline Estimate operator+(const Estimate& a, const Estimate& b) {
  return {a.value + b.value, a.low + b.low, a.high + b.high, std::max(a.basis, b.basis)};
}

// The low end is clamped to 0.
inline Estimate operator-(const Estimate& a, const Estimate& b) {
  return {a.value - b.value, std::max(a.low - b.high, 0.0), a.high - b.low,
          std::max(a.basis, b.basis)};
}

inline Estimate operator*(const Estimate& a, const Estimate& b) {
  return {a.value * b.value, a.low * b.low, a.high * b.high, std::max(a.basis, b.basis)};
}

inline Estimate operator/(const Estimate& a, const Estimate& b) {
  return {a.value / b.value, a.low / b.high, a.high / b.low, std::max(a.basis, b.basis)};
}

inline Estimate operator*(double a, const Estimate& b) { return make_exact_estimate(a) * b; }
inline Estimate operator/(double a, const Estimate& b) { return make_exact_estimate(a) / b; }

inline Estimate min_estimate(const Estimate& a, const Estimate& b) {
  return {std::min(a.value, b.value), std::min(a.low, b.low), std::min(a.high, b.high),
          std::max(a.basis, b.basis)};
}

inline Estimate raise_to_power(const Estimate& a, double exponent) {
  return {std::pow(a.value, exponent), std::pow(a.low, exponent), std::pow(a.high, exponent),
          a.basis};
}

}  // namespace flopworth::analysis
