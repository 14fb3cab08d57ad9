// The roofline model of a measured device group or a catalogue part, with its kernels.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/comparison/device_groups.hpp"
#include "analysis/hardware/part.hpp"
#include "analysis/model/estimate.hpp"

namespace flopworth::analysis {

struct RooflineKernel {
  std::string benchmark;
  std::string precision;
  double flops_per_byte = 0;
  double gigaflops = 0;
  std::string label;
  std::string variant;                      // empty if projected
  std::optional<double> roofline_fraction;  // absent if projected
};

struct RooflineModel {
  std::map<std::string, double> peak_gigaflops;  // by precision
  double gigabytes_per_second = 0;               // 0 if unknown
  Basis basis = Basis::measured;
  std::vector<RooflineKernel> kernels;
};

// Has the fastest case of each benchmark and precision.
RooflineModel make_measured_roofline(const DeviceGroup& group);

// Each peak is the higher of the vector and the matrix peak, so that gemm lies below it.
RooflineModel make_projected_roofline(const Part& part, std::span<const ProxyBenchmark> proxies);

}  // namespace flopworth::analysis
