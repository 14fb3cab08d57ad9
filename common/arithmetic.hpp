// Provides integer arithmetic on user-supplied sizes, with overflow checks.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "common/errors.hpp"

namespace flopworth {

inline constexpr std::uint64_t kibibyte = 1024;
inline constexpr std::uint64_t mebibyte = 1024 * kibibyte;
inline constexpr std::uint64_t gibibyte = 1024 * mebibyte;

// Throws BadInput if the product is 2^62 or more, so that adding a few products cannot overflow.
inline std::uint64_t multiply_checked(std::initializer_list<std::uint64_t> factors) {
  std::uint64_t product = 1;
  for (const std::uint64_t factor : factors) {
    if (__builtin_mul_overflow(product, factor, &product) || product >> 62 != 0) {
      throw BadInput("the size overflows 64 bits; use a smaller n");
    }
  }
  return product;
}

constexpr std::uint64_t divide_round_up(std::uint64_t count, std::uint64_t unit) {
  return count / unit + (count % unit == 0 ? 0 : 1);
}

inline std::uint64_t round_up(std::uint64_t count, std::uint64_t unit) {
  return multiply_checked({divide_round_up(count, unit), unit});
}

}  // namespace flopworth
