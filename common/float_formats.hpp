// Converts between float and the floating-point formats of matrix units.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace flopworth {

// Rounds to nearest, with ties to even. `value` must be finite.
constexpr std::uint16_t encode_bf16(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return static_cast<std::uint16_t>((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

constexpr float decode_bf16(std::uint16_t bits) {
  return std::bit_cast<float>(std::uint32_t{bits} << 16);
}

// An IEEE-style format of sign, biased exponent and fraction. Infinities and NaNs are not decoded.
struct SmallFloatFormat {
  int exponent_bits, fraction_bits;

  constexpr float decode(unsigned bits) const {
    const unsigned one = 1U << fraction_bits;
    const unsigned exponent = bits / one % (1U << exponent_bits);
    const unsigned bias = (1U << (exponent_bits - 1)) - 1;
    const auto scale =
        std::bit_cast<float>((127 + std::max(exponent, 1U) - bias - fraction_bits) << 23);
    const float magnitude = scale * static_cast<float>(bits % one + (exponent > 0 ? one : 0));
    return (bits >> (exponent_bits + fraction_bits) & 1) != 0 ? -magnitude : magnitude;
  }
};

inline constexpr SmallFloatFormat fp8_e4m3{4, 3};
inline constexpr SmallFloatFormat fp4_e2m1{2, 1};

}  // namespace flopworth
