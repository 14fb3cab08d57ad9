#include "analysis/purchase/performance/diagnostics.hpp"

#include <cstdint>
#include <format>
#include <map>

#include "common/join.hpp"

namespace flopworth::analysis {
namespace {

// --n applies to every benchmark of a run, so each exact size takes a run of its own.
std::vector<std::string> build_run_commands(const std::vector<const MissingInput*>& inputs) {
  struct RunArguments {
    std::set<std::string> benchmarks;
    std::set<std::string> precisions;
    bool needs_matrix = false;
  };
  std::map<std::uint64_t, RunArguments> runs;
  for (const MissingInput* input : inputs) {
    if (const std::optional<KernelProblem>& problem = input->missing_measurement) {
      RunArguments& run = runs[problem->requires_exact_n ? problem->n : 0];
      run.benchmarks.insert(problem->benchmark);
      run.precisions.insert(problem->precision);
      run.needs_matrix = run.needs_matrix || (problem->benchmark == "spmv" &&
                                              !get_case_parameter(problem->case_name).empty());
    }
  }
  std::vector<std::string> commands;
  for (const auto& [n, run] : runs) {
    std::string command = std::format("flopworth run --benchmark {}", join(run.benchmarks, ","));
    if (!run.precisions.contains("")) {
      command += std::format(" --precision {}", join(run.precisions, ","));
    }
    command += run.needs_matrix ? " --matrix FILE" : "";
    commands.push_back(n > 0 ? std::format("{} --n {}", command, n) : command);
  }
  return commands;
}

}  // namespace

void PerformanceDiagnostics::add_note(const std::string& text) {
  if (seen_texts_.insert(text).second) {
    notes_.push_back(text);
  }
}

void PerformanceDiagnostics::add_missing_input(const MissingInput& input) {
  if (seen_texts_.insert(input.option + '\n' + input.description).second) {
    missing_inputs_.push_back(input);
  }
}

void PerformanceDiagnostics::merge_notes(const PerformanceDiagnostics& other) {
  for (const std::string& text : other.notes_) {
    add_note(text);
  }
}

void PerformanceDiagnostics::merge(const PerformanceDiagnostics& other) {
  merge_notes(other);
  understated_options_.insert_range(other.understated_options_);
  for (const MissingInput& input : other.missing_inputs_) {
    add_missing_input(input);
  }
}

std::vector<MissingData> group_missing_inputs(const std::vector<MissingInput>& inputs) {
  std::map<std::string, std::vector<const MissingInput*>> by_option;
  for (const MissingInput& input : inputs) {
    by_option[input.option].push_back(&input);
  }
  std::vector<MissingData> groups;
  for (const auto& [option, option_inputs] : by_option) {
    groups.push_back({.option = option, .commands = build_run_commands(option_inputs)});
    for (const MissingInput* input : option_inputs) {
      groups.back().descriptions.push_back(input->description);
    }
  }
  return groups;
}

}  // namespace flopworth::analysis
