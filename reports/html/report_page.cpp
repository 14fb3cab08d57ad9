// The HTML page of `report`: its summary and the order of its sections.

#include <algorithm>
#include <format>
#include <utility>

#include "reports/html/cluster_charts.hpp"
#include "reports/html/device_sections.hpp"
#include "reports/html/page.hpp"
#include "reports/html/pages.hpp"
#include "reports/html/roofline_section.hpp"
#include "reports/html/value_section.hpp"
#include "results/formatting.hpp"

namespace flopworth::reports::html {
namespace {

DocumentSummary make_report_summary(const analysis::Report& report,
                                    const analysis::DeviceInventory& devices) {
  std::size_t row_count = 0;
  std::size_t ok_count = 0;
  std::size_t failed_count = 0;
  for (const results::NamedResults& file : report.files) {
    for (const results::MeasurementResult& row : file.results->rows) {
      ++row_count;
      ok_count += row.status == results::Status::ok ? 1 : 0;
      failed_count += results::is_failure(row.status) ? 1 : 0;
    }
  }
  DocumentSummary summary{
      .label = "Summary",
      .sentence = {
          std::format("{} from {} in {}.", format_count(row_count, "result"),
                      format_count(devices.members.size(), "device"),
                      format_count(devices.sources.size(), "file")),
          std::format("Succeeded: {}. Failed: {}. Unsupported: {}.",
                      format_integer(static_cast<double>(ok_count)),
                      format_integer(static_cast<double>(failed_count)),
                      format_integer(static_cast<double>(row_count - ok_count - failed_count)))}};
  if (const std::vector<std::string> warnings = format_device_warnings(devices);
      !warnings.empty()) {
    summary.severity = Severity::warning;
    summary.blocks.push_back({.heading = "Warnings", .items = to_cells(warnings)});
  }
  // Distributed rows belong to no device, so their failures have no device warning.
  if (failed_count > 0) {
    summary.severity = Severity::bad;
  }
  if (Block value_block = report.value ? make_value_summary_block(*report.value) : Block{};
      !value_block.items.empty()) {
    summary.blocks.push_back(std::move(value_block));
  }
  return summary;
}

}  // namespace

std::string render_report_page(const analysis::Report& report,
                               std::span<const ProxyBenchmark> proxies) {
  const analysis::DeviceInventory devices(report.files, analysis::GroupingScope::across_files,
                                          proxies);
  return render_html({.kind = "Benchmark report",
                      .title = report.value ? "Results and value for money" : "Results by device",
                      .summary = make_report_summary(report, devices),
                      .sections = {report.value ? make_value_section(*report.value) : Section{},
                                   make_inventory_section(devices), make_failures_section(devices),
                                   make_slowest_section(devices), make_cluster_section(report),
                                   make_burn_section(report), make_rates_section(devices, proxies),
                                   make_rooflines_section(devices, {}, proxies),
                                   make_transfers_section(devices), make_sweeps_section(devices),
                                   make_api_section(devices), make_all_results_section(devices)}});
}

}  // namespace flopworth::reports::html
