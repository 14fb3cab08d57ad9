// Writes diagnostic messages to standard error.
#pragma once

#include <cstdio>
#include <string>

#include "common/formatting.hpp"
#include "common/inventory.hpp"

namespace flopworth::harness {

inline constexpr const char* no_matching_device_message =
    "nothing could be measured: no device matches --backend and --device; see `flopworth devices`";
inline constexpr const char* no_matching_case_message =
    "nothing could be measured: no selected device has that benchmark, case, precision and "
    "variant; see `flopworth list`";

inline void log_message(const std::string& message) {
  // Unlike std::println, this does not throw if the stream is closed or full.
  std::fputs(("flopworth: " + make_printable(message) + "\n").c_str(), stderr);
}

inline std::string format_backend_status(const BackendInfo& backend) {
  return backend.name + (backend.available ? " is only partly available: " : " is unavailable: ") +
         backend.reason;
}

}  // namespace flopworth::harness
