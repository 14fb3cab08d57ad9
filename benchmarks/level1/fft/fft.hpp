// fft: a batch of one-dimensional complex transforms.
#pragma once

#include <complex>
#include <numbers>

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::fft {

using Job = backends::FourierTransform;

Benchmark declare_benchmark();

// The portable variant, for lengths whose prime factors are 2, 3 and 5. The opencl_cpu
// configuration supports only powers of two.
backends::LaunchFunction bind_cpu(const Job& job);
backends::LaunchFunction bind_device(Workspace& workspace, const Job& job,
                                     const KernelConfig& config);

template <typename T>
void check_output(const Job& job, std::span<T> input, std::span<T> output);

// Returns exp(-2 pi i * index / length). Requires index < length.
inline std::complex<double> compute_unit_root(std::uint64_t index, std::uint64_t length) {
  const auto fraction = static_cast<double>(index) / static_cast<double>(length);
  return std::polar(1.0, -2 * std::numbers::pi * (fraction > 0.5 ? fraction - 1 : fraction));
}

}  // namespace flopworth::benchmarks::fft
