// Compares a benchmark's outputs with their expected values.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <span>

#include "backends/host/memory.hpp"
#include "backends/host/threads.hpp"
#include "benchmarks/framework/random.hpp"

namespace flopworth::benchmarks {

template <typename T>
inline constexpr double epsilon = std::numeric_limits<T>::epsilon();

[[noreturn]] void fail_check(const char* label, std::uint64_t index, double actual, double expected,
                             double tolerance);

// Throws WrongResult unless |actual - expected| <= tolerance. The negated comparison fails a NaN.
inline void expect_near(const char* label, std::uint64_t index, double actual, double expected,
                        double tolerance) {
  if (!(std::abs(actual - expected) <= tolerance)) [[unlikely]] {
    fail_check(label, index, actual, expected, tolerance);
  }
}

// Checks every element against expected(index), on all threads.
template <typename T>
void expect_each(std::span<T> actual, double tolerance, const auto& expected) {
  backends::for_each_index(actual.size(), [&](std::uint64_t i) {
    expect_near("element", i, actual[i], expected(i), tolerance);
  });
}

struct ExpectedValue {
  double value = 0, tolerance = 0;
};

// A check of every element that calls `compute_reference` only once, and caches its result.
template <typename T>
std::function<void()> make_reference_check(
    std::span<T> actual, const std::function<void(std::span<ExpectedValue>)>& compute_reference) {
  return [=, reference = std::make_shared<backends::HostMemory>()] {
    if (!reference->address) {
      *reference = backends::allocate_host(actual.size() * sizeof(ExpectedValue));
      compute_reference({reference->as<ExpectedValue>(), actual.size()});
    }
    backends::for_each_index(
        actual.size(), [&, expected = reference->as<ExpectedValue>()](std::uint64_t i) {
          expect_near("element", i, actual[i], expected[i].value, expected[i].tolerance);
        });
  };
}

// For outputs that are too expensive to recompute on the host. Visits up to `max_samples` of
// `count` indices: one from each equal interval, at a random offset, so that all lanes and compute
// units are sampled.
template <typename Visit>
void for_each_sample(std::uint64_t count, std::uint64_t max_samples, const Visit& visit) {
  const std::uint64_t sample_count = std::min(count, max_samples);
  const auto visit_sample = [&](std::uint64_t sample) {
    const backends::IndexRange interval = backends::get_subrange(count, 1, sample_count, sample);
    visit(interval.begin + get_random_bits(0, sample) % interval.size());
  };
  backends::for_each_index(sample_count, visit_sample, 1);
}

}  // namespace flopworth::benchmarks
