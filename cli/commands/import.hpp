// `flopworth import`: converts another suite's output to results files.
#pragma once

#include <string>

#include "common/errors.hpp"

namespace flopworth::cli {

struct ImportOptions {
  std::string suite;
  std::string file;
  std::string output_directory;
  std::string name;  // of the device, for a file that does not give it
};

// Prints the paths of the new files. Writes none if one of them exists. Throws BadInput.
ExitCode run_import_command(const ImportOptions& options);

}  // namespace flopworth::cli
