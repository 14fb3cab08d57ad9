// `flopworth list`: what each benchmark measures and how its work is counted.
#pragma once

#include "common/errors.hpp"

namespace flopworth::cli {

ExitCode run_list_command();

}  // namespace flopworth::cli
