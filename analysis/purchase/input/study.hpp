// Loads a study: the site, the limits, the workloads and the quotes to choose among.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/model/kernel_problem.hpp"
#include "analysis/purchase/input/quotes.hpp"
#include "common/work.hpp"

namespace flopworth::analysis {

struct Site {
  std::string currency;
  double electricity_per_kwh = 0;
  double pue = 1;
  double utilisation = 1;
  double lifetime_years = 5;
};

struct Limits {
  std::optional<double> budget;
  std::optional<double> power_kw;
  std::optional<double> rack_units;
};

// The benchmarks that model a workload: the keys `like` and `rest_like` of the study.
struct WorkloadProxy {
  KernelProblem kernel;
  // The code outside the kernel scales with the geometric mean of these problems' CPU rates.
  std::vector<KernelProblem> host_code;
  double offloadable = 1;  // the kernel's fraction of the run time on the baseline's CPUs
  double reuse = 1;        // kernel runs per round trip of the data to a GPU
  std::optional<double> kernel_runs;  // per job; gives the job's time on the baseline
};

struct Workload {
  std::string name;
  double share = 1;
  std::optional<double> uncertainty;
  std::map<std::size_t, double> seconds;  // by option index; takes precedence over `proxy`
  std::optional<WorkloadProxy> proxy;
};

struct Study {
  std::string title;
  std::string note;
  Site site;
  Limits limits;
  std::vector<Workload> workloads;  // their shares add up to 1
  Quotes quotes;
  std::filesystem::path catalogue_path;  // the user's own, or empty
  std::size_t baseline_index = 0;        // an index into `quotes.rows`
  std::vector<std::string> notes;        // the defaults that were applied
};

// The number of nodes that one job of `workload` spans.
inline unsigned get_job_node_count(const Workload& workload) {
  return workload.proxy ? workload.proxy->kernel.job_node_count : 1;
}

unsigned get_max_job_node_count(const Study& study);

bool has_proxy_workload(const Study& study);

// Reads the quotes too. Throws BadInput, naming the file, the line and the cause.
Study load_study(const std::filesystem::path& path,
                 std::span<const ProxyBenchmark> proxy_benchmarks);

}  // namespace flopworth::analysis
