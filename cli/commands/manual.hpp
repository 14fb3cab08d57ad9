// `flopworth manual` and `flopworth completion`: generate the manual page and the shell completion.
#pragma once

#include <string>
#include <vector>

#include "common/errors.hpp"

namespace flopworth::cli {

struct OptionHelp {
  std::vector<std::string> names;  // "-o", "--output"; none for an argument
  std::string value;               // "FILE"; empty for a flag
  std::string text;
};

struct CommandHelp {
  std::string name;
  std::string summary;
  std::string footer;  // its indented lines are examples
  std::vector<OptionHelp> options;
  std::vector<CommandHelp> commands;
};

ExitCode run_manual_command(const CommandHelp& program);
ExitCode run_completion_command(const CommandHelp& program);

}  // namespace flopworth::cli
