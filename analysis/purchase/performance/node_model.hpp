// Gives the time of a kernel problem on a quoted node's CPUs and on its GPUs. For each of the two,
// it comes from the results files if they list that hardware, and otherwise from the catalogue.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/hardware/part.hpp"
#include "analysis/model/kernel_problem.hpp"
#include "analysis/model/processor.hpp"
#include "analysis/purchase/input/quotes.hpp"
#include "analysis/purchase/performance/diagnostics.hpp"
#include "analysis/purchase/performance/quoted_parts.hpp"
#include "results/network_model.hpp"
#include "results/results_cache.hpp"

namespace flopworth::analysis {

class NodeModel {
 public:
  // `quote` and `files` must outlive this object. Throws BadInput.
  NodeModel(const Quote& quote, results::ResultsCache& files);

  // If the time is absent, `diagnostics` gets a missing input. Like find_gpu_time, throws BadInput
  // if a projection is needed and the quoted part is not in the catalogue.
  std::optional<KernelTime> find_cpu_time(const KernelProblem& problem,
                                          PerformanceDiagnostics& diagnostics) const;

  // The time on all GPUs together: with resident data, or with one round trip per `reuse` runs.
  // Absent if no GPU supports the problem, or if `diagnostics` gets a missing input.
  std::optional<KernelTime> find_gpu_time(const KernelProblem& problem, std::optional<double> reuse,
                                          PerformanceDiagnostics& diagnostics) const;

  // `time` plus the communication time, if `problem.job_node_count` exceeds 1.
  std::optional<KernelTime> add_network_time(const std::optional<KernelTime>& time,
                                             const KernelProblem& problem,
                                             PerformanceDiagnostics& diagnostics) const;

  bool has_gpus() const;

  // Whether the results cover exactly the quoted hardware.
  bool matches_measured_hardware() const;

  // The catalogue entries used for projections. They are valid as long as the quote exists.
  std::vector<const Part*> get_projected_parts() const;

 private:
  struct HardwareSource {
    QuotedParts quoted;
    std::string mismatch;         // why the results cannot be used; empty if they can
    std::string projection_note;  // not empty if the catalogue is used instead
    std::optional<std::string> unverified_name;  // a measured name that omits the model
  };

  void resolve_cpu_source();
  void resolve_gpu_source();
  bool has_identical_gpus() const;
  // The quote counts modules, and some modules are two devices.
  std::optional<double> get_quoted_device_count() const;
  void note_unverified_model(const HardwareSource& source,
                             PerformanceDiagnostics& diagnostics) const;
  void add_note(PerformanceDiagnostics& diagnostics, const std::string& text) const;
  void add_missing_input(PerformanceDiagnostics& diagnostics, const KernelProblem& problem,
                         const std::string& hardware_label, const KernelTimeLookup& lookup) const;
  KernelTimeLookup look_up_time(const Processor& processor, const KernelProblem& problem,
                                std::optional<double> reuse,
                                PerformanceDiagnostics& diagnostics) const;
  std::optional<KernelTime> project_time(const HardwareSource& source, const KernelProblem& problem,
                                         std::optional<double> reuse,
                                         PerformanceDiagnostics& diagnostics) const;
  std::optional<KernelTime> find_measured_gpu_time(const KernelProblem& problem,
                                                   std::optional<double> reuse,
                                                   PerformanceDiagnostics& diagnostics) const;
  std::optional<double> get_gpu_memory_gib() const;
  std::optional<double> limit_reuse_to_memory(const KernelProblem& problem, double reuse,
                                              PerformanceDiagnostics& diagnostics) const;
  void note_fp64_penalty(PerformanceDiagnostics& diagnostics) const;

  const Quote& quote_;
  HardwareSource cpu_source_;
  HardwareSource gpu_source_;
  Processor cpu_;
  std::vector<Processor> gpus_;
  std::optional<results::Network> network_;  // measured between two such nodes
  std::string median_host_note_;             // names the host that represents a cluster job
  bool is_complete_ = true;
  bool lists_all_devices_ = false;
  bool has_unquoted_gpus_ = false;
};

}  // namespace flopworth::analysis
