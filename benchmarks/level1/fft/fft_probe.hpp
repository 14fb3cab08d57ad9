// Computes single bins of a DFT from its definition, and checks a transform against them.
#pragma once

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level1/fft/fft.hpp"

namespace flopworth::benchmarks::fft {

using Complex = std::complex<double>;

// Faster than std::complex's operator*, which also handles infinities and NaNs.
inline Complex multiply_complex(Complex a, Complex b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

inline std::uint64_t get_probe_bin(std::uint64_t index, std::uint64_t length) {
  return (index + 1) * 2654435761U % length;
}

struct ProbeSums {
  Complex bin;
  double energy = 0;

  void operator+=(const ProbeSums& other) {
    bin += other.bin;
    energy += other.energy;
  }
};

// Computes one bin. Summing in blocks of about sqrt(length) keeps both the root tables and the
// rounding error small.
class DftProbe {
 public:
  DftProbe(std::uint64_t length, std::uint64_t bin, bool inverse)
      : length_(length), bin_(bin), inverse_(inverse) {
    const auto block = static_cast<std::uint64_t>(std::sqrt(length)) + 1;
    for (std::uint64_t i = 0; i < block; ++i) {
      inner_roots_.push_back(compute_root(i));
      outer_roots_.push_back(compute_root(i * block));
    }
  }

  // Sums the terms whose indices are in `range`. `points` addresses the point at range.begin.
  template <typename T>
  ProbeSums sum_terms(const T* points, backends::IndexRange range) const {
    ProbeSums total;
    for (std::size_t first = 0; first < range.size(); first += inner_roots_.size()) {
      ProbeSums block;
      for (std::size_t i = 0; i < std::min(inner_roots_.size(), range.size() - first); ++i) {
        const Complex point(points[2 * (first + i)], points[2 * (first + i) + 1]);
        block.bin += multiply_complex(point, inner_roots_[i]);
        block.energy += point.real() * point.real() + point.imag() * point.imag();
      }
      total.bin += multiply_complex(block.bin, outer_roots_[first / inner_roots_.size()]);
      total.energy += block.energy;
    }
    total.bin =
        range.begin == 0 ? total.bin : multiply_complex(total.bin, compute_root(range.begin));
    return total;
  }

 private:
  Complex compute_root(std::uint64_t index) const {
    const Complex value =
        compute_unit_root(static_cast<__uint128_t>(index) * bin_ % length_, length_);
    return inverse_ ? std::conj(value) : value;
  }

  std::uint64_t length_;
  std::uint64_t bin_;
  bool inverse_;
  std::vector<Complex> inner_roots_;
  std::vector<Complex> outer_roots_;
};

// One bin of the transform of the input and of the opposite transform of the output, with the input
// and output points at that bin.
struct ProbeResult {
  ProbeSums input_sums, output_sums;
  Complex input, output;
};

// Checks one output against all inputs, one input against all outputs (which detects any wrong
// output), and Parseval's identity. The tolerances assume inputs of magnitude 1, and therefore
// outputs of magnitude sqrt(length).
inline void check_probe(const ProbeResult& probe, std::uint64_t point_count,
                        std::uint64_t transform, double epsilon) {
  const auto length = static_cast<double>(point_count);
  const double relative_tolerance = 16 * epsilon * std::log2(2 * length);
  const auto expect_complex_near = [&](const char* label, Complex actual, Complex expected,
                                       double tolerance) {
    expect_near(label, transform, actual.real(), expected.real(), tolerance);
    expect_near(label, transform, actual.imag(), expected.imag(), tolerance);
  };
  expect_complex_near("a bin of transform", probe.output, probe.input_sums.bin,
                      relative_tolerance * std::sqrt(length));
  expect_complex_near("an input recovered from transform", length * probe.input,
                      probe.output_sums.bin, relative_tolerance * length);
  expect_complex_near("the energy of transform", probe.output_sums.energy,
                      length * probe.input_sums.energy,
                      relative_tolerance * length * probe.input_sums.energy);
}

}  // namespace flopworth::benchmarks::fft
