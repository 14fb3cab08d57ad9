// Accumulates a run's results, saves them to the output file, and derives the exit code.
#pragma once

#include <cstdio>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/common/clock.hpp"
#include "harness/output/output_lock.hpp"
#include "harness/planning/run_options.hpp"
#include "results/results.hpp"

namespace flopworth::harness {

// The parts of a run's output that the command-line layer supplies. Both must be set.
struct OutputCallbacks {
  // Throws BadInput if writing the results to `path` would replace a user's input file.
  std::function<void(const std::string& path)> validate_path;
  // Called after the final results are written. The watchdog's thread may call it.
  std::function<void(const results::Results&, std::FILE* stream)> print_results;
};

class Recorder {
 public:
  Recorder(const RunOptions& options, OutputCallbacks callbacks);

  results::Results results;
  // Drivers that crashed or hung, and installed devices and libraries that failed to open.
  std::vector<std::string> probe_failures;

  // Devices named by --device that `host` lacks. They make the run incomplete.
  void add_absent_devices(const std::string& host, const std::vector<std::string>& ids);

  // Locks the output path. An earlier file there is backed up and replaced immediately, so that it
  // cannot be mistaken for this run's. Throws BadInput. A second call does nothing.
  void lock_output();

  // Restores the backup if the command is rejected before its first result.
  void restore_output();

  // Adopts an earlier run's rows, start time and command line.
  void continue_from(const results::Results& earlier);

  // Rewrites the file, unless saving would take over a tenth of the run time. A write error does
  // not end the run, since the results can still be printed.
  void save();

  // Writes the file, or a temporary one if that fails, and prints the results.
  ExitCode finalize();

 private:
  bool write_final_results() const;

  OutputCallbacks callbacks_;
  std::string output_path_;
  std::string resumed_path_;
  std::vector<std::string> absent_device_messages_;
  std::optional<OutputLock> output_lock_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_save_ = start_;
  double earlier_seconds_ = 0;
  bool has_reported_write_error_ = false;
};

}  // namespace flopworth::harness
