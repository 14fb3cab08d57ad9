// Sets up one request on a device: allocates, generates and uploads its arrays, and binds its
// kernel.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "harness/planning/request.hpp"

namespace flopworth::harness {

class PreparedBenchmark {
 public:
  // Tunes the portable variant unless its configuration is known. Throws on any failure.
  PreparedBenchmark(backends::Device& device, MeasurementRequest request);
  PreparedBenchmark(const PreparedBenchmark&) = delete;
  PreparedBenchmark& operator=(const PreparedBenchmark&) = delete;

  benchmarks::Workspace& get_workspace() { return workspace_; }
  const backends::LaunchFunction& get_launch() const { return launch_; }

  // Empty for a library and for a benchmark without a kernel.
  const std::string& get_kernel_config() const { return request_.kernel_config; }
  const std::vector<std::string>& get_tuning_notes() const { return tuning_notes_; }

  // Binds the portable variant with another configuration, named as format_config() does.
  void set_kernel_config(const std::string& name);

  // Validates the outputs, which must have been downloaded. Throws WrongResult.
  void check_outputs() const { experiment_.check(); }

  // The work of one iteration. Call it after check_outputs().
  Work get_work() const { return experiment_.get_work ? experiment_.get_work() : request_.work; }

 private:
  void bind_portable_kernel();

  MeasurementRequest request_;
  std::unique_ptr<backends::Library> library_;
  benchmarks::Workspace workspace_;
  benchmarks::Experiment experiment_;
  backends::LaunchFunction launch_;
  std::vector<std::string> tuning_notes_;
};

struct TunedConfig {
  std::string name;                 // as a results row stores it
  benchmarks::KernelConfig config;  // completed for the device and the precision
};

// The configuration for code that launches the benchmark's kernel itself. The problem is set up
// only if it has to be tuned.
TunedConfig get_tuned_config(backends::Device& device, MeasurementRequest request);

}  // namespace flopworth::harness
