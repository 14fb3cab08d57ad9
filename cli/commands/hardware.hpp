// `flopworth hardware`: the catalogue from which unmeasured hardware is projected.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/errors.hpp"
#include "common/work.hpp"

namespace flopworth::cli {

struct HardwareOptions {
  std::vector<std::string> words;  // of a part's name; none for all parts
  std::string catalogue;           // the user's own file
  bool json = false;
};

// Throws BadInput.
ExitCode run_hardware_command(const HardwareOptions& options,
                              std::span<const ProxyBenchmark> proxy_benchmarks);

}  // namespace flopworth::cli
