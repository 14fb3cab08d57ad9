// `flopworth compare`: what changed between two runs by more than noise.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/errors.hpp"
#include "common/work.hpp"

namespace flopworth::cli {

struct CompareOptions {
  std::string before, after;
  double threshold = 0;  // 0 to derive it from the noise
  std::string output;
  std::vector<std::string> repeats_before, repeats_after;
};

ExitCode run_compare_command(const CompareOptions& options,
                             std::span<const ProxyBenchmark> proxy_benchmarks);

}  // namespace flopworth::cli
