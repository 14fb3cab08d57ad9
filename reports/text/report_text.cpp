#include "reports/text/report_text.hpp"

#include <algorithm>
#include <format>
#include <iterator>
#include <ranges>
#include <set>
#include <utility>

#include "analysis/comparison/side_by_side.hpp"
#include "common/join.hpp"
#include "common/parallel_map.hpp"
#include "reports/document/cluster_blocks.hpp"
#include "reports/text/document_text.hpp"
#include "reports/text/value_blocks.hpp"
#include "results/formatting.hpp"

namespace flopworth::reports {
namespace {

constexpr std::size_t devices_per_table = 4;

std::string format_column_legend(const analysis::DeviceColumn& column, const std::string& title) {
  const DeviceInfo& device = *column.results.device;
  std::string text = std::format("{} {}: {} {}, {} ({})", title, column.file->name, device.host,
                                 device.id, device.name, results::get_kind_name(device.kind));
  for (const std::string& caveat : analysis::format_device_caveats(*column.file, column.results)) {
    text += "; " + caveat;
  }
  const std::size_t contended_count = std::ranges::count_if(
      column.results.rows,
      [](const results::MeasurementResult* row) { return results::is_contended(*row); });
  if (contended_count > 0) {
    text += "; CPU contention lowered " + format_count(contended_count, "result");
  }
  return text;
}

std::string format_result_value(const results::MeasurementResult* row) {
  if (row->imported_value) {
    return results::get_origin_name(row->origin) + " " + format_significant(*row->imported_value);
  }
  if (row->status != results::Status::ok || !row->resident) {
    return results::get_status_name(row->status);
  }
  return (row->in_cache ? "cache " : "") + format_significant(row->resident->metric.median);
}

Block make_side_by_side_block(std::span<const analysis::DeviceColumn> devices,
                              std::size_t first_number, std::span<const ProxyBenchmark> proxies) {
  Block block{.table = {{{"benchmark"}, {"variant"}, {"n", true}, {"unit"}}}};
  for (std::size_t number = first_number; const analysis::DeviceColumn& device : devices) {
    block.table.columns.push_back({std::format("[{}]", number++), true});
    block.items.emplace_back(format_column_legend(device, block.table.columns.back().title));
  }
  for (const analysis::MatchedRows& match : analysis::match_device_rows(devices, proxies)) {
    const results::MeasurementResult& row = *match.first_row;
    const std::string size = row.n > 0 ? std::to_string(row.n) : "";
    std::vector<Cell> cells{results::format_case_label(row), row.variant,
                            match.has_varying_size ? "varies" : size, row.unit};
    for (const auto& rows : match.rows_by_device) {
      cells.emplace_back(join(rows | std::views::transform(format_result_value), ", "));
    }
    block.table.rows.push_back(std::move(cells));
  }
  return block;
}

// Has no items unless a row is imported.
Block make_imported_notes_block(const analysis::Report& report) {
  Block block{.heading = "Imported results"};
  std::set<std::string> notes;
  for (const results::NamedResults& file : report.files) {
    for (const results::MeasurementResult& row : file.results->rows) {
      if (row.imported_value) {
        block.items = {
            "imported: from another suite; not a median, and not validated by flopworth. "
            "estimated: not measured by its source."};
        notes.insert(row.notes.begin(), row.notes.end());
      }
    }
  }
  block.items.insert(block.items.end(), notes.begin(), notes.end());
  return block;
}

std::vector<Block> make_results_blocks(const analysis::Report& report,
                                       std::span<const ProxyBenchmark> proxies) {
  Block introduction{.heading = "Results",
                     .footnote = "Medians with the data resident on the device, unless marked."};
  std::vector<analysis::DeviceColumn> devices;
  for (const results::NamedResults& file : report.files) {
    if (file.results->rows.empty()) {
      introduction.items.emplace_back(file.name + " contains no results.");
    }
    for (results::DeviceResults& results : results::group_by_device(*file.results)) {
      if (!results.rows.empty()) {
        devices.push_back({&file, std::move(results)});
      }
    }
  }
  const auto offsets = std::views::iota(0UZ, devices.size()) |
                       std::views::stride(devices_per_table) | std::ranges::to<std::vector>();
  std::vector<Block> blocks = map_in_parallel(offsets, [&](std::size_t offset) {
    const std::size_t count = std::min(devices_per_table, devices.size() - offset);
    return make_side_by_side_block(std::span(devices).subspan(offset, count), offset + 1, proxies);
  });
  blocks.insert(blocks.begin(), std::move(introduction));
  if (Block imported = make_imported_notes_block(report); !imported.items.empty()) {
    blocks.push_back(std::move(imported));
  }
  return blocks;
}

std::vector<Block> make_report_blocks(const analysis::Report& report,
                                      std::span<const ProxyBenchmark> proxies) {
  std::vector<Block> blocks = make_results_blocks(report, proxies);
  for (const results::NamedResults& file : report.files) {
    for (const auto make_blocks : {make_cluster_blocks, make_burn_blocks}) {
      std::vector<Block> job_blocks = make_blocks(*file.results);
      if (!job_blocks.empty()) {
        job_blocks.front().heading = file.name + ": " + job_blocks.front().heading;
      }
      std::ranges::move(job_blocks, std::back_inserter(blocks));
    }
  }
  if (report.value) {
    std::ranges::move(make_value_blocks(*report.value), std::back_inserter(blocks));
  }
  return blocks;
}

}  // namespace

std::string render_report_text(const analysis::Report& report,
                               std::span<const ProxyBenchmark> proxies) {
  return render_blocks_text(make_report_blocks(report, proxies));
}

std::string render_report_markdown(const analysis::Report& report,
                                   std::span<const ProxyBenchmark> proxies) {
  return "# flopworth report\n" + render_blocks_markdown(make_report_blocks(report, proxies));
}

}  // namespace flopworth::reports
