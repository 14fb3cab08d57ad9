#include "cli/commands/compare.hpp"

#include <utility>

#include "analysis/comparison/run_comparison.hpp"
#include "cli/common/output_path.hpp"
#include "common/files.hpp"
#include "reports/json/comparison_json.hpp"
#include "reports/text/comparison_text.hpp"
#include "results/results_json.hpp"

namespace flopworth::cli {
namespace {

results::Results load_runs(const std::string& path, const std::vector<std::string>& repeats,
                           std::span<const ProxyBenchmark> proxy_benchmarks) {
  results::Results results = results::load_results(path);
  for (const std::string& repeat : repeats) {
    analysis::merge_repeated_run(results, results::load_results(repeat), proxy_benchmarks);
  }
  return results;
}

}  // namespace

ExitCode run_compare_command(const CompareOptions& options,
                             std::span<const ProxyBenchmark> proxy_benchmarks) {
  validate_output_paths({{"--output", options.output}}, {options.before, options.after});
  const results::Results before =
      load_runs(options.before, options.repeats_before, proxy_benchmarks);
  const results::Results after = load_runs(options.after, options.repeats_after, proxy_benchmarks);
  const analysis::RunComparison comparison =
      analysis::compare_runs(before, after, options.threshold, proxy_benchmarks);
  if (!options.output.empty()) {
    write_file(options.output, reports::render_comparison_json(comparison));
  }
  if (options.output != "-") {
    write_file("-", reports::render_comparison_text(comparison));
  }
  constexpr std::array exit_codes{ExitCode::success, ExitCode::inconclusive,
                                  ExitCode::check_failed};
  return exit_codes.at(std::to_underlying(comparison.get_verdict()));
}

}  // namespace flopworth::cli
