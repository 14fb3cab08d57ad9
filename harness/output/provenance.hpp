// Records how a results file was made. Users share such files, so they contain no directory names
// and only the allow-listed environment variables.
#pragma once

#include <span>
#include <string>

#include "results/results.hpp"

namespace flopworth::harness {

// Sets only the version, the start time, the command line and the allow-listed variables.
results::Results make_empty_results(std::span<const std::string> command_line);

// Reduces every path in a message to its file name.
std::string strip_directories(const std::string& text);
results::MeasurementResult strip_directories(results::MeasurementResult row);

std::string get_host_name();

}  // namespace flopworth::harness
