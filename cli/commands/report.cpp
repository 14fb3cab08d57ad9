#include "cli/commands/report.hpp"

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "analysis/comparison/report.hpp"
#include "cli/common/output_path.hpp"
#include "common/files.hpp"
#include "common/names.hpp"
#include "harness/common/logging.hpp"
#include "reports/html/pages.hpp"
#include "reports/json/report_json.hpp"
#include "reports/text/report_csv.hpp"
#include "reports/text/report_text.hpp"

namespace flopworth::cli {
namespace {

struct ReportFormat {
  std::string name;
  std::vector<std::string> extensions;
  std::string (*render)(const analysis::Report&, std::span<const ProxyBenchmark>);
};

// The first is the default.
std::vector<ReportFormat> list_formats() {
  return {
      {"text", {".txt"}, reports::render_report_text},
      {"markdown", {".md", ".markdown"}, reports::render_report_markdown},
      {"json", {".json"}, [](auto& report, auto) { return reports::render_report_json(report); }},
      {"html", {".html", ".htm"}, reports::html::render_report_page},
      {"csv", {".csv"}, [](auto& report, auto) { return reports::render_report_csv(report); }},
  };
}

ReportFormat select_format(const ReportOptions& options) {
  const std::vector<ReportFormat> formats = list_formats();
  if (options.format.empty()) {
    const std::string extension =
        to_lower_case(std::filesystem::path(options.output).extension().string());
    const auto match = std::ranges::find_if(formats, [&](const ReportFormat& format) {
      return std::ranges::contains(format.extensions, extension);
    });
    return match == formats.end() ? formats.front() : *match;
  }
  const auto names =
      formats | std::views::transform(&ReportFormat::name) | std::ranges::to<std::vector>();
  return *std::ranges::find(formats, resolve_name("format", options.format, names),
                            &ReportFormat::name);
}

void log_notes(const std::vector<std::string>& notes) {
  constexpr std::size_t max_logged_count = 20;
  for (std::size_t i = 0; i < std::min(notes.size(), max_logged_count); ++i) {
    harness::log_message(notes[i]);
  }
  if (notes.size() > max_logged_count) {
    harness::log_message(std::to_string(notes.size() - max_logged_count) +
                         " more notes are in the other formats");
  }
}

}  // namespace

ExitCode run_report_command(const ReportOptions& options,
                            std::span<const ProxyBenchmark> proxy_benchmarks) {
  const ReportFormat format = select_format(options);
  if (options.results.empty()) {
    throw BadInput("report needs at least one results file");
  }
  require_writable(options.output);
  validate_output_paths({{"--output", options.output}}, options.results);
  const std::vector<std::filesystem::path> paths(options.results.begin(), options.results.end());

  results::ResultsCache files;
  analysis::Report report;
  for (const auto& [path, name] :
       std::views::zip(paths, analysis::make_display_names(options.results))) {
    report.files.push_back({name, &files.load(path)});
  }
  if (!options.quotes.empty()) {
    const analysis::Quotes quotes = analysis::load_quotes(options.quotes);
    require_distinct_output(options.output, quotes);
    report.value = analysis::compute_value_for_money(quotes, paths, files, proxy_benchmarks);
  }
  write_file(options.output, format.render(report, proxy_benchmarks));
  if (report.value && format.name == "csv") {
    log_notes(report.value->notes);
  }
  return ExitCode::success;
}

}  // namespace flopworth::cli
