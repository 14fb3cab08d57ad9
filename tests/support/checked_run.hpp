// Runs a benchmark's kernel and its check, without the harness's tuning and timing.
#pragma once

#include <gtest/gtest.h>

#include <format>
#include <map>
#include <set>

#include "tests/support/devices.hpp"
#include "tests/support/test_matrix.hpp"

namespace flopworth {

// One variant, configuration, case and precision of a benchmark, and the sizes to run it at.
struct TestJob {
  const benchmarks::Benchmark* benchmark = nullptr;
  std::string variant;
  benchmarks::KernelConfig config;  // of the portable variant
  std::string case_name, precision;
  std::vector<benchmarks::ProblemSize> sizes;
  std::string input_file;

  bool is_portable() const { return variant == benchmarks::portable_variant; }
  std::string get_config_name() const { return benchmarks::format_config(config); }

  benchmarks::Problem get_problem(const benchmarks::ProblemSize& size) const {
    benchmarks::Problem problem = benchmarks::make_problem(case_name, precision);
    problem.n = size.n;
    problem.batch = size.batch;
    problem.subject = size.subject;
    problem.file = input_file;
    return problem;
  }
};

// One job for each configuration, precision and case.
inline std::vector<TestJob> list_jobs(const benchmarks::Benchmark& benchmark,
                                      const std::vector<benchmarks::KernelConfig>& configs,
                                      const std::vector<benchmarks::ProblemSize>& sizes,
                                      const std::string& variant = "portable") {
  std::vector<TestJob> jobs;
  for (const benchmarks::KernelConfig& config : configs) {
    for (const std::string& precision : benchmark.precisions) {
      for (const std::string& case_name : benchmark.cases) {
        jobs.push_back({&benchmark, variant, config, case_name, precision, sizes});
      }
    }
  }
  std::erase_if(jobs, [&](const TestJob& job) {
    return (job.precision == "fp64" && benchmark.prepare_fp64 == nullptr) ||
           (!job.is_portable() && !benchmark.is_library_case(job.case_name));
  });
  return jobs;
}

// The same jobs with one size each, so that the size can be a factor of the test matrix.
inline std::vector<TestJob> split_by_size(const std::vector<TestJob>& jobs) {
  std::vector<TestJob> split;
  for (const TestJob& job : jobs) {
    for (const benchmarks::ProblemSize& size : job.sizes) {
      split.emplace_back(job).sizes = {size};
    }
  }
  return split;
}

// Throws WrongResult or Unsupported. A second iteration shows that the first leaves the inputs and
// the scratch memory reusable.
inline void run_and_check(backends::Device& device, const TestJob& job,
                          const benchmarks::ProblemSize& size, int iteration_count) {
  const benchmarks::Benchmark& benchmark = *job.benchmark;
  const benchmarks::Problem problem = job.get_problem(size);
  const auto library = job.is_portable()
                           ? nullptr
                           : backends::open_library(device, job.variant, benchmark.get_full_name());
  benchmarks::Workspace workspace(device);
  const benchmarks::Experiment experiment = benchmark.prepare(workspace, problem);
  const auto& bind =
      backends::is_native(device.get_info()) ? experiment.bind_cpu : experiment.bind_device;
  const backends::LaunchFunction launch =
      library ? experiment.bind_library(*library)
              : bind(benchmarks::complete_config(job.config, device.get_info(),
                                                 benchmark.get_element_bytes(problem.precision)));
  workspace.generate_inputs();
  workspace.upload_inputs();
  for (int iteration = 0; iteration < iteration_count; ++iteration) {
    workspace.poison_outputs();
    launch();
  }
  workspace.download_outputs();
  experiment.check();
}

// Runs one test's jobs, and keeps the test from passing on jobs that did not run.
class JobRunner {
 public:
  explicit JobRunner(int iteration_count) : iteration_count_(iteration_count) {}

  // Returns whether the device supports the job at all its sizes.
  bool run(backends::Device& device, const TestJob& job) {
    bool is_supported = true;
    for (const benchmarks::ProblemSize& size : job.sizes) {
      SCOPED_TRACE(std::format("{} {} {} {} n={} {}", job.benchmark->name, job.case_name,
                               job.precision, job.variant, size.n, job.get_config_name()));
      try {
        run_and_check(device, job, size, iteration_count_);
        checked_.insert(get_key(job));
      } catch (const Unsupported& reason) {
        EXPECT_TRUE(may_be_unsupported(job, size, reason.what())) << reason.what();
        unsupported_[get_key(job)] = reason.what();
        is_supported = false;
      } catch (const std::exception& error) {
        ADD_FAILURE() << error.what();
      }
    }
    return is_supported;
  }

  // Marks the test as skipped if it checked nothing, or nothing of some variant and precision.
  // A failure takes precedence over a skip.
  void skip_if_incomplete() const {
    std::string reasons;
    for (const auto& [key, reason] : unsupported_) {
      reasons += checked_.contains(key) ? "" : std::format("{} is not checked: {}\n", key, reason);
    }
    if (checked_.empty() || !reasons.empty()) {
      GTEST_SKIP() << (reasons.empty() ? "the benchmark has no job for this backend" : reasons);
    }
  }

 private:
  static std::string get_key(const TestJob& job) { return job.variant + " " + job.precision; }

  // Not all hardware has the reduced precisions, or the resources for a large GPU configuration.
  static bool may_be_unsupported(const TestJob& job, const benchmarks::ProblemSize& size,
                                 std::string_view reason) {
    return job.get_problem(size).reduced_precision.has_value() ||
           (!is_baseline_config(*job.benchmark, job.config) &&
            (reason.contains("local memory") || reason.contains("registers") ||
             reason.contains("group")));
  }

  int iteration_count_;
  std::set<std::string> checked_;
  std::map<std::string, std::string> unsupported_;
};

}  // namespace flopworth
