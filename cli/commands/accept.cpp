#include "cli/commands/accept.hpp"

#include <set>

#include "analysis/acceptance/acceptance.hpp"
#include "analysis/comparison/report.hpp"
#include "cli/common/output_path.hpp"
#include "common/files.hpp"
#include "common/parallel_map.hpp"
#include "reports/html/pages.hpp"
#include "reports/json/acceptance_json.hpp"
#include "reports/text/acceptance_text.hpp"
#include "results/results_cache.hpp"
#include "results/results_json.hpp"

namespace flopworth::cli {

ExitCode run_accept_command(const AcceptOptions& options,
                            std::span<const ProxyBenchmark> proxy_benchmarks) {
  const analysis::AcceptanceCriteria criteria{
      options.tolerance, options.expected_hosts
                             ? analysis::load_expected_hosts(*options.expected_hosts)
                             : analysis::ExpectedHosts{}};
  std::vector<std::string> paths;
  std::set<std::filesystem::path> canonical_paths;
  std::ranges::copy_if(options.results, std::back_inserter(paths), [&](const std::string& path) {
    return canonical_paths.insert(results::ResultsCache::get_canonical_path(path)).second;
  });
  const std::size_t delivered_count = paths.size();
  const auto is_reference = [reference_path = results::ResultsCache::get_canonical_path(
                                 options.reference)](const std::string& path) {
    return results::ResultsCache::get_canonical_path(path) == reference_path;
  };
  const std::size_t reference_index = std::ranges::find_if(paths, is_reference) - paths.begin();
  if (reference_index == paths.size()) {
    paths.push_back(options.reference);
  }
  std::vector<std::string> inputs = paths;
  inputs.push_back(options.expected_hosts.value_or(""));
  validate_output_paths(
      {{"--output", options.output}, {"--junit", options.junit}, {"--html", options.html}}, inputs);

  const std::vector<std::string> names = analysis::make_display_names(paths);
  const std::vector<results::Results> files =
      map_in_parallel(paths, [](const std::string& path) { return results::load_results(path); });
  std::vector<results::NamedResults> delivered;
  delivered.reserve(delivered_count);
  for (std::size_t i = 0; i < delivered_count; ++i) {
    delivered.push_back({names[i], &files[i]});
  }
  const analysis::Acceptance verdict = analysis::evaluate_acceptance(
      {names[reference_index], &files[reference_index]}, delivered, criteria, proxy_benchmarks);
  bool prints_text = true;
  for (const auto& [path, render] : {std::pair{options.output, &reports::render_acceptance_json},
                                     {options.junit, &reports::render_acceptance_junit},
                                     {options.html, &reports::html::render_acceptance_page}}) {
    if (!path.empty()) {
      write_file(path, render(verdict));
    }
    prints_text = prints_text && path != "-";
  }
  if (prints_text) {
    write_file("-", reports::render_acceptance_text(verdict));
  }
  return verdict.has_passed() ? ExitCode::success : ExitCode::check_failed;
}

}  // namespace flopworth::cli
