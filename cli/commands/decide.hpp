// `flopworth decide`: the purchase verdict of a study.
#pragma once

#include <span>
#include <string>

#include "common/errors.hpp"
#include "common/work.hpp"

namespace flopworth::cli {

struct DecideOptions {
  std::string study;
  std::string output;  // the JSON path; "-" prints it in place of the text
  std::string html;    // the HTML path
};

// Throws BadInput.
ExitCode run_decide_command(const DecideOptions& options,
                            std::span<const ProxyBenchmark> proxy_benchmarks);

}  // namespace flopworth::cli
