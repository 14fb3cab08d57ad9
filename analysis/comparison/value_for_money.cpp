#include "analysis/comparison/value_for_money.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "analysis/purchase/performance/diagnostics.hpp"
#include "analysis/purchase/performance/node_model.hpp"
#include "common/input/input_error.hpp"

namespace flopworth::analysis {
namespace {

namespace fs = std::filesystem;

// Bounds the run time: every problem is looked up on every node.
constexpr std::size_t max_problems = 500;

struct PricedNode {
  const Quote* quote;
  NodeModel node;
  double price;
  std::optional<double> load_watts;
};

// An upgrade's quote covers only the added part, so the price and watts of its host are added.
std::optional<PricedNode> make_priced_node(const Quotes& quotes, const Quote& quote,
                                           results::ResultsCache& files,
                                           PerformanceDiagnostics& diagnostics) {
  const Quote no_host{.price = 0, .load_watts = 0};
  const Quote& host = quote.upgraded_index ? quotes.rows[*quote.upgraded_index] : no_host;
  if (!quote.price || !host.price) {
    diagnostics.add_note(std::format("{} is excluded: {} has no purchase price in the quotes.",
                                     quote.option,
                                     quote.price ? "the node that it upgrades" : "it"));
    return std::nullopt;
  }
  for (const fs::path& path : quote.results_paths) {
    if (std::ranges::any_of(files.load(path).rows, results::is_imported)) {
      diagnostics.add_note(quote.option +
                           ": imported results are not validated, so they are not priced.");
    }
  }
  PricedNode node{&quote, NodeModel(quote, files), *quote.price + *host.price};
  if (quote.load_watts && host.load_watts && *quote.load_watts + *host.load_watts > 0) {
    node.load_watts = *quote.load_watts + *host.load_watts;
  }
  return node;
}

std::vector<PricedNode> make_priced_nodes(const Quotes& quotes, std::span<const fs::path> paths,
                                          results::ResultsCache& files,
                                          PerformanceDiagnostics& diagnostics) {
  std::set<fs::path> given_paths;
  for (const fs::path& path : paths) {
    given_paths.insert(results::ResultsCache::get_canonical_path(path));
  }
  std::set<fs::path> quoted_paths;
  std::vector<PricedNode> nodes;
  for (const Quote& quote : quotes.rows) {
    bool is_given = false;
    for (const fs::path& path : quote.results_paths) {
      is_given = given_paths.contains(
                     *quoted_paths.insert(results::ResultsCache::get_canonical_path(path)).first) ||
                 is_given;
    }
    if (!is_given) {
      diagnostics.add_note(
          quote.option +
          " is excluded: its 'results' column names none of the given results files.");
    } else if (std::optional<PricedNode> node =
                   make_priced_node(quotes, quote, files, diagnostics)) {
      nodes.push_back(std::move(*node));
    }
  }
  if (nodes.empty()) {
    throw_input_error(quotes.path.string(),
                      "no row with a price names one of the given results files in its 'results' "
                      "column; paths in that column are relative to the quotes file");
  }
  for (const fs::path& path : paths) {
    if (!quoted_paths.contains(results::ResultsCache::get_canonical_path(path))) {
      diagnostics.add_note(
          std::format("No quote names {}, so it has no price.", path.filename().string()));
    }
  }
  return nodes;
}

// The problem that `row` measures. Without a proxy benchmark, only resident rates are comparable.
KernelProblem get_comparable_problem(const results::MeasurementResult& row,
                                     std::span<const ProxyBenchmark> proxies) {
  const auto proxy = std::ranges::find(proxies, row.benchmark, &ProxyBenchmark::benchmark);
  if (proxy == proxies.end() || row.benchmark == results::benchmark_name::memory_bandwidth) {
    return {row.benchmark, row.case_name, row.precision};
  }
  const std::string& case_name = proxy->cases.size() > 1 ? row.case_name : proxy->cases.at(0);
  if (!std::ranges::contains(proxy->cases, case_name) || (proxy->n_must_match && row.n == 0) ||
      (row.precision != "fp32" && row.precision != "fp64")) {
    return {row.benchmark, row.case_name, row.precision};
  }
  return make_kernel_problem(*proxy, case_name, row.precision,
                             proxy->n_must_match ? row.n : proxy->default_n);
}

// Returns an entry without rows for each problem that any node has measured.
std::vector<BenchmarkValue> collect_measured_problems(const std::vector<PricedNode>& nodes,
                                                      results::ResultsCache& files,
                                                      std::span<const ProxyBenchmark> proxies) {
  std::vector<BenchmarkValue> benchmarks;
  std::set<std::string> labels;
  for (const PricedNode& node : nodes) {
    for (const fs::path& path : node.quote->results_paths) {
      for (const results::MeasurementResult& row : files.load(path).rows) {
        if (!row.resident || row.benchmark == results::benchmark_name::transfer ||
            row.benchmark == results::benchmark_name::burn || results::is_distributed(row) ||
            get_work_in_unit(row.unit, KernelProblem{}.work) == 0) {
          continue;
        }
        KernelProblem problem = get_comparable_problem(row, proxies);
        if (labels.insert(format_problem_label(problem)).second) {
          benchmarks.push_back({std::move(problem), row.unit});
        }
      }
      if (benchmarks.size() > max_problems) {
        throw_input_error(
            path.string(),
            std::format(
                "more than the limit of {} benchmark cases; price fewer results files at once",
                max_problems));
      }
    }
  }
  return benchmarks;
}

void add_value_rows(const PricedNode& node, BenchmarkValue& benchmark,
                    PerformanceDiagnostics& diagnostics) {
  const KernelProblem& problem = benchmark.problem;
  const bool has_transfers = problem.n > 0;
  const auto compute_rates = [&](const KernelTime& time) {
    const Estimate rate = get_work_in_unit(benchmark.unit, problem.work) / time.seconds;
    return RatePerCost{
        rate, rate / make_exact_estimate(node.price),
        node.load_watts ? std::optional(rate.value / *node.load_watts) : std::nullopt};
  };
  const std::string& option = node.quote->option;
  if (const std::optional<KernelTime> cpu = node.node.find_cpu_time(problem, diagnostics)) {
    benchmark.rows.push_back({option, DeviceKind::cpu, cpu->source, node.price, compute_rates(*cpu),
                              has_transfers ? std::optional(compute_rates(*cpu)) : std::nullopt});
  }
  if (const std::optional<KernelTime> gpu =
          node.node.find_gpu_time(problem, std::nullopt, diagnostics)) {
    const auto gpu_with_transfers =
        has_transfers ? node.node.find_gpu_time(problem, 1, diagnostics) : std::nullopt;
    benchmark.rows.push_back(
        {option, DeviceKind::gpu, gpu->source, node.price, compute_rates(*gpu),
         gpu_with_transfers ? std::optional(compute_rates(*gpu_with_transfers)) : std::nullopt});
  }
}

// Also lowers gpu_over_cpu_basis to the weakest basis of the two compared rows.
std::optional<double> compute_gpu_over_cpu(BenchmarkValue& benchmark, bool with_transfers) {
  Estimate cpu;
  Estimate gpu;
  for (const ValueRow& row : benchmark.rows) {
    const RatePerCost rates =
        with_transfers ? row.with_transfers.value_or(RatePerCost{}) : row.resident;
    Estimate& best = row.device_kind == DeviceKind::cpu ? cpu : gpu;
    best = std::ranges::max(best, rates.per_price, {}, &Estimate::value);
  }
  if (cpu.value == 0 || gpu.value == 0) {
    return std::nullopt;
  }
  benchmark.gpu_over_cpu_basis = std::max({benchmark.gpu_over_cpu_basis, cpu.basis, gpu.basis});
  return gpu.value / cpu.value;
}

}  // namespace

ValueForMoney compute_value_for_money(const Quotes& quotes, std::span<const fs::path> paths,
                                      results::ResultsCache& files,
                                      std::span<const ProxyBenchmark> proxies) {
  PerformanceDiagnostics diagnostics;
  for (const std::string& note : quotes.notes) {
    diagnostics.add_note(note);
  }
  const std::vector<PricedNode> nodes = make_priced_nodes(quotes, paths, files, diagnostics);
  ValueForMoney value{quotes.currency, collect_measured_problems(nodes, files, proxies)};
  for (BenchmarkValue& benchmark : value.benchmarks) {
    PerformanceDiagnostics benchmark_diagnostics;
    for (const PricedNode& node : nodes) {
      add_value_rows(node, benchmark, benchmark_diagnostics);
    }
    diagnostics.merge(benchmark_diagnostics);
    // The best CPU or GPU option is unknown while any option lacks this measurement.
    if (benchmark_diagnostics.get_missing_inputs().empty()) {
      benchmark.gpu_over_cpu = compute_gpu_over_cpu(benchmark, false);
      benchmark.gpu_over_cpu_with_transfers = compute_gpu_over_cpu(benchmark, true);
    }
  }
  std::erase_if(value.benchmarks, [](const BenchmarkValue& item) { return item.rows.empty(); });
  value.has_cpu_only_option =
      std::ranges::any_of(nodes, [](const PricedNode& item) { return !item.node.has_gpus(); });
  if (!value.has_cpu_only_option) {
    diagnostics.add_note(std::string(cpu_price_bias_note));
  }
  value.notes = diagnostics.get_notes();
  for (const MissingInput& missing : diagnostics.get_missing_inputs()) {
    value.notes.push_back(
        std::format("{} has no result for {}.", missing.option, missing.description));
  }
  return value;
}

}  // namespace flopworth::analysis
