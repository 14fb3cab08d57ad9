// `flopworth devices`: what can be measured here, and why the rest cannot.
#pragma once

#include "common/errors.hpp"

namespace flopworth::cli {

struct DevicesOptions {
  bool json = false;
  double timeout_seconds = 120;
};

ExitCode run_devices_command(const DevicesOptions& options);

}  // namespace flopworth::cli
