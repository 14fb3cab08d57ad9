#include "tests/fuzz/readers.hpp"

#include <nlohmann/json.hpp>

#include "analysis/comparison/run_comparison.hpp"
#include "analysis/purchase/input/quotes.hpp"
#include "benchmarks/registry.hpp"
#include "reports/html/pages.hpp"
#include "reports/json/acceptance_json.hpp"
#include "reports/json/comparison_json.hpp"
#include "reports/json/report_json.hpp"
#include "reports/text/acceptance_text.hpp"
#include "reports/text/comparison_text.hpp"
#include "reports/text/report_csv.hpp"
#include "reports/text/report_text.hpp"
#include "reports/text/results_text.hpp"
#include "results/derived_metrics.hpp"
#include "results/importers/shoc/import.hpp"
#include "results/results_json.hpp"
#include "tests/support/temporary_directory.hpp"

namespace flopworth {
namespace {

void require_invariant(bool condition, const std::string& message) {
  if (!condition) {
    throw std::logic_error(message);
  }
}

void require_json(const std::string& text) {
  require_invariant(results::Json::accept(text), "not JSON: " + text);
}

// Every results file that flopworth writes must load again.
void require_round_trip(const results::Results& results) {
  static const TemporaryDirectory directory;
  try {
    const results::Results reloaded =
        results::load_results(directory.write_file("again.json", results));
    require_invariant(reloaded.rows.size() == results.rows.size(), "rows were lost");
  } catch (const BadInput& error) {
    require_invariant(false, error.what());
  }
}

void exercise_results_consumers(const results::Results& results) {
  static const std::vector<ProxyBenchmark> proxies = benchmarks::list_proxy_benchmarks();
  require_round_trip(results);
  reports::render_results_text(results::derive_metrics(results));  // as `run --resume` does

  const results::NamedResults file{"r.json", &results};
  const analysis::Report report{{file}};
  reports::render_report_markdown(report, proxies);
  reports::render_report_csv(report);
  require_json(reports::render_report_json(report));
  reports::html::render_report_page(report, proxies);
  try {
    const analysis::RunComparison changes = analysis::compare_runs(results, results, 0, proxies);
    reports::render_comparison_text(changes);
    require_json(reports::render_comparison_json(changes));
    const analysis::Acceptance verdict =
        analysis::evaluate_acceptance(file, std::vector{file}, {0.1}, proxies);
    reports::render_acceptance_text(verdict);
    reports::render_acceptance_junit(verdict);
    reports::html::render_acceptance_page(verdict);
    require_json(reports::render_acceptance_json(verdict));
  } catch (const BadInput&) {
    return;  // both reject a file without a measured result
  }
}

}  // namespace

bool exercise_reader(const std::string& reader, const std::filesystem::path& file) {
  try {
    if (reader == "quotes") {
      analysis::load_quotes(file);
    } else if (reader == "shoc") {
      for (const results::ImportedRun& run : results::shoc::import_results({file}).runs) {
        require_round_trip(run.results);
      }
    } else {
      require_invariant(reader == "results", "there is no reader " + reader);
      exercise_results_consumers(results::load_results(file));
    }
    return true;
  } catch (const BadInput&) {
    return false;
  }
}

}  // namespace flopworth
