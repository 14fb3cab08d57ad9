// `flopworth accept`: checks delivered nodes against a bid and against each other.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/errors.hpp"
#include "common/work.hpp"

namespace flopworth::cli {

struct AcceptOptions {
  std::string reference;
  std::vector<std::string> results;
  double tolerance = 0.1;
  std::optional<std::string> expected_hosts;
  std::string output, junit, html;
};

ExitCode run_accept_command(const AcceptOptions& options,
                            std::span<const ProxyBenchmark> proxy_benchmarks);

}  // namespace flopworth::cli
