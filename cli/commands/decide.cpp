#include "cli/commands/decide.hpp"

#include "analysis/purchase/decision.hpp"
#include "analysis/purchase/input/study.hpp"
#include "analysis/purchase/performance/measured_watts.hpp"
#include "cli/common/output_path.hpp"
#include "common/files.hpp"
#include "reports/html/pages.hpp"
#include "reports/json/decision_json.hpp"
#include "reports/text/decision_text.hpp"

namespace flopworth::cli {

ExitCode run_decide_command(const DecideOptions& options,
                            std::span<const ProxyBenchmark> proxy_benchmarks) {
  if (options.study.empty()) {
    throw BadInput("decide needs a study. `flopworth decide --init` writes one to start from");
  }
  validate_output_paths({{"--output", options.output}, {"--html", options.html}}, {options.study});
  analysis::Study study = analysis::load_study(options.study, proxy_benchmarks);
  for (const std::string& output : {options.output, options.html}) {
    require_distinct_output(output, study.quotes);
    require_distinct_output(output, study.catalogue_path);
  }

  results::ResultsCache files;
  analysis::apply_measured_watts(study, files);
  const analysis::Decision decision = analysis::make_decision(study, files);
  const std::string page = options.html.empty() ? ""
                                                : reports::html::render_decision_page(
                                                      study, decision, files, proxy_benchmarks);
  if (!options.output.empty()) {
    write_file(options.output, reports::render_decision_json(study, decision));
  }
  if (!options.html.empty()) {
    write_file(options.html, page);
  }
  if (options.output != "-" && options.html != "-") {
    write_file("-", reports::render_decision_text(study, decision));
  }
  return decision.best_single ? ExitCode::success : ExitCode::check_failed;
}

}  // namespace flopworth::cli
