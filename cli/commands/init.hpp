// `flopworth decide --init`: a commented study and a quotes table to start from.
#pragma once

#include <filesystem>

#include "common/errors.hpp"

namespace flopworth::cli {

// `destination` is a directory, or the study's path if it ends in .toml. Throws BadInput.
ExitCode run_init_command(const std::filesystem::path& destination);

}  // namespace flopworth::cli
