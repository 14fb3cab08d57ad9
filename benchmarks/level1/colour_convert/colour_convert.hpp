// colour-convert: converts video frames from YUV to RGB.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::colour_convert {

// Frames are stacked vertically into one image of this width.
inline constexpr std::uint64_t row_pixels = 1920;

// The input is NV12: a luma byte per pixel, and a U and a V byte per 2 x 2 block. The output is
// planar 8-bit RGB. The conversion is BT.601 with limited (studio) range.
struct Job {
  backends::Buffer luma, chroma, planes;
  std::uint64_t row_pair_count;
};

Benchmark declare_benchmark();
backends::LaunchFunction bind_cpu(const Job& job);

}  // namespace flopworth::benchmarks::colour_convert
