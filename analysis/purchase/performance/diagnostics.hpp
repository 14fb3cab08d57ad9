// Collects the notes and the missing inputs that arise while the options' times are computed.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/model/kernel_problem.hpp"

namespace flopworth::analysis {

struct MissingInput {
  std::string option;
  std::string description;
  std::optional<KernelProblem> missing_measurement;  // absent if no benchmark run can supply it
};

// Keeps insertion order and drops duplicates.
class PerformanceDiagnostics {
 public:
  void add_note(const std::string& text);
  void add_missing_input(const MissingInput& input);
  // The option may be faster than its range: a run had CPU contention, or omits a variant or a GPU.
  void mark_understated(const std::string& option) { understated_options_.insert(option); }
  void merge_notes(const PerformanceDiagnostics& other);
  void merge(const PerformanceDiagnostics& other);

  const std::vector<std::string>& get_notes() const { return notes_; }
  const std::vector<MissingInput>& get_missing_inputs() const { return missing_inputs_; }
  bool is_understated(const std::string& option) const {
    return understated_options_.contains(option);
  }

 private:
  std::vector<std::string> notes_;
  std::vector<MissingInput> missing_inputs_;
  std::set<std::string> seen_texts_;
  std::set<std::string> understated_options_;
};

// The missing inputs of one option, and the `flopworth run` commands that measure them.
struct MissingData {
  std::string option;
  std::vector<std::string> descriptions;
  std::vector<std::string> commands;
};

std::vector<MissingData> group_missing_inputs(const std::vector<MissingInput>& inputs);

}  // namespace flopworth::analysis
