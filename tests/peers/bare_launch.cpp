// For scripts/compare-peers: prints the launch time of an empty kernel in microseconds, measured
// without the harness. Arguments: cpu|opencl round-trip|queued
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <iostream>
#include <print>
#include <string_view>

namespace {

void print_median(int launch_count, const auto& launch, const auto& finish) {
  std::array<double, 25> samples{};
  for (double& sample : samples) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < launch_count; ++i) {
      launch();
    }
    finish();
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    sample = time.count() / launch_count;
  }
  std::ranges::sort(samples);
  std::println("{:g}", samples[samples.size() / 2]);
}

void wake_threads() {
#pragma omp parallel
  asm volatile("");  // keeps the compiler from removing the region
}

void measure_opencl(bool is_synchronous) {
  const cl::Context context(CL_DEVICE_TYPE_DEFAULT);
  const cl::CommandQueue queue(context);
  const cl::Kernel kernel(cl::Program(context, "__kernel void empty(void) {}", true), "empty");
  const auto launch = [&] {
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1);
    if (is_synchronous) {
      queue.finish();
    }
  };
  print_median(2000, launch, [&] { queue.finish(); });
}

}  // namespace

int main(int argument_count, char** arguments) try {
  if (argument_count != 3) {
    return 2;
  }
  if (std::string_view(arguments[1]) == "cpu") {
    print_median(20000, wake_threads, [] {});
  } else {
    measure_opencl(std::string_view(arguments[2]) == "round-trip");
  }
} catch (const cl::Error& error) {
  std::cerr << error.what() << " failed\n";
  return 1;
}
