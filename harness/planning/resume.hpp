// `run --resume`: validates an earlier run's file, and finds the measurements that it lacks.
#pragma once

#include <string>
#include <vector>

#include "harness/planning/request.hpp"
#include "harness/planning/run_options.hpp"

namespace flopworth::harness {

// Parses a recorded "flopworth run ..." command line. Throws BadInput.
using RunOptionsParser = RunOptions (*)(const std::vector<std::string>& command_line);

// The member functions throw BadInput, and change no file.
class ResumeState {
 public:
  ResumeState(const RunOptions& given, RunOptionsParser parse_options);

  const results::Results& get_earlier_results() const { return earlier_; }

  // The earlier run's options, with the timeout and the output path of this command.
  const RunOptions& get_options() const { return options_; }

  // The resolved selection of each command that wrote to the file, and of this one if it has
  // filters.
  const std::vector<Selection>& get_selections() const { return selections_; }

  // Rejects another version, host, environment, driver or core count, whose results are not
  // comparable.
  void require_same_machine(const results::Results& current) const;

 private:
  [[noreturn]] void throw_resume_error(const std::string& cause) const;

  std::string path_;
  results::Results earlier_;
  RunOptions options_;
  std::vector<Selection> selections_;
};

// Appends the entries of `requested` that `plan` lacks. Default sizes depend on the free memory, so
// a series with one device and key is complete when it has the requested number of sizes.
void add_missing_measurements(std::vector<PlannedMeasurement>& plan,
                              const std::vector<PlannedMeasurement>& requested);

}  // namespace flopworth::harness
