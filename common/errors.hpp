// Defines the exit codes, and the exceptions that map to an exit code or a result's status.
#pragma once

#include <stdexcept>

namespace flopworth {

enum class ExitCode {
  success = 0,
  check_failed = 1,
  bad_input = 2,
  nothing_measured = 3,
  inconclusive = 4
};

// Invalid usage or an invalid file. The message names the file, the location and the cause.
struct BadInput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The request exceeds the capabilities of a backend, device or library. It is not a fault.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A benchmark's output failed validation.
struct WrongResult : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace flopworth
