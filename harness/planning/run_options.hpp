// The options of `run`, `cluster` and `burn`.
#pragma once

#include <string>
#include <vector>

#include "common/errors.hpp"
#include "harness/planning/selection.hpp"

namespace flopworth::harness {

// Whether messages in device memory are staged through the host or given to MPI directly.
enum class MpiBuffers { automatic, staged, direct };

struct RunOptions {
  Selection selection;
  double timeout_seconds = 120;
  std::string output;  // "" for a new file named by host and time
  std::string resume;  // the file of an earlier `run`, or ""
  std::vector<std::string> command_line;
  MpiBuffers mpi_buffers = MpiBuffers::automatic;

  int get_round_count() const { return selection.quick ? 1 : 2; }
};

struct BurnOptions : RunOptions {
  double duration_seconds = 600;
  double memory_fraction = 0.8;  // of each device's free memory
};

}  // namespace flopworth::harness
