// `flopworth report`: results side by side and, with quotes, their value for money.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/errors.hpp"
#include "common/work.hpp"

namespace flopworth::cli {

struct ReportOptions {
  std::vector<std::string> results;
  std::string quotes;
  std::string format;  // empty: by the extension of `output`, else text
  std::string output = "-";
};

// Throws BadInput.
ExitCode run_report_command(const ReportOptions& options,
                            std::span<const ProxyBenchmark> proxy_benchmarks);

}  // namespace flopworth::cli
