// Defines each command's options. The help, the manual page and the shell completion derive from
// them.
#pragma once

#include <string>
#include <vector>

#include "cli/commands/accept.hpp"
#include "cli/commands/burn.hpp"
#include "cli/commands/compare.hpp"
#include "cli/commands/decide.hpp"
#include "cli/commands/devices.hpp"
#include "cli/commands/hardware.hpp"
#include "cli/commands/import.hpp"
#include "cli/commands/report.hpp"
#include "harness/planning/run_options.hpp"

namespace CLI {
class App;
}

namespace flopworth::cli {

void add_devices_options(CLI::App& command, DevicesOptions& options);
void add_run_options(CLI::App& command, harness::RunOptions& options);
void add_cluster_options(CLI::App& command, harness::RunOptions& options);
void add_burn_options(CLI::App& command, harness::BurnOptions& options);
void add_decide_options(CLI::App& command, DecideOptions& options, bool& init);
void add_report_options(CLI::App& command, ReportOptions& options);
void add_accept_options(CLI::App& command, AcceptOptions& options);
void add_compare_options(CLI::App& command, CompareOptions& options);
void add_hardware_options(CLI::App& command, HardwareOptions& options);
void add_import_options(CLI::App& command, ImportOptions& options);

// Parses a recorded "flopworth run ..." command line. Throws BadInput.
harness::RunOptions parse_run_options(const std::vector<std::string>& command_line);

}  // namespace flopworth::cli
