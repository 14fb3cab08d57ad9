#include "reports/text/results_text.hpp"

#include <algorithm>
#include <format>

#include "reports/document/cluster_blocks.hpp"
#include "reports/text/document_text.hpp"
#include "reports/text/footnotes.hpp"
#include "reports/text/text_table.hpp"
#include "results/device_results.hpp"
#include "results/formatting.hpp"
#include "results/offloading.hpp"

namespace flopworth::reports {
namespace {

std::string format_device_heading(const results::DeviceResults& results, bool includes_host) {
  const DeviceInfo& device = *results.device;
  std::string properties = results::get_kind_name(device.kind);
  if (device.compute_units > 0) {
    properties += std::format(", {} {}{}", device.compute_units,
                              device.backend == "cpu" ? "thread" : "compute unit",
                              device.compute_units == 1 ? "" : "s");
  }
  properties += device.part_of.empty() ? "" : ", part of " + device.part_of;
  std::string text = make_printable(std::format(
      "{}{}  {} ({})", includes_host ? device.host + " " : "", device.id, device.name, properties));
  text += "\n";
  if (const std::string coverage = results::describe_partial_coverage(results); !coverage.empty()) {
    text += wrap_paragraph(
        std::format("Measured on {}: the results understate the whole host.", coverage), "  ");
  }
  return text;
}

std::vector<std::string> make_result_cells(const results::MeasurementResult& row,
                                           Footnotes& footnotes) {
  std::string median = results::get_status_name(row.status);
  std::string interval;
  std::string with_transfers;
  std::string limit;
  std::string markers = row.reason.empty() ? "" : footnotes.add_note(row.reason);
  if (row.status == results::Status::ok && row.resident) {
    const results::MedianInterval& metric = row.resident->metric;
    median = std::format("{} {:<8}", format_significant(metric.median), row.unit);
    interval = format_range(metric.low, metric.high);
    with_transfers =
        row.with_transfers ? format_significant(row.with_transfers->metric.median) : "";
    limit = row.fraction_of_limit ? format_percent(*row.fraction_of_limit) : "";
    if (row.in_cache) {
      limit = "cache";
      markers += footnotes.add_note(
          "Measures the cache, not memory: the data is smaller than four times the last-level "
          "cache.");
    }
  }
  for (const std::string& note : row.notes) {
    markers += footnotes.add_note(note);
  }
  return {row.benchmark,
          row.case_name,
          row.precision,
          row.variant,
          row.n > 0 ? std::to_string(row.n) : "",
          median,
          interval,
          with_transfers,
          limit,
          markers};
}

void add_offloading_rows(TextTable& table, const results::DeviceSummary& summary,
                         results::DeviceRows rows) {
  for (const results::Ridge& ridge : summary.ridges) {
    table.add_row({"ridge " + ridge.precision,
                   format_significant(ridge.intensity) + " flops per byte" +
                       (ridge.offload_intensity
                            ? std::format("; by the roofline model, offloading is faster from {}",
                                          format_significant(*ridge.offload_intensity))
                            : "")});
  }
  for (const results::Crossover& crossover : summary.crossovers) {
    table.add_row(
        {std::format("{} {} {}", crossover.benchmark, crossover.case_name, crossover.precision),
         results::format_crossover(crossover)});
  }
  for (const results::MeasurementResult* row : rows) {
    if (row->benchmark == results::benchmark_name::co_execution && row->slowdown) {
      table.add_row(
          {row->benchmark + " " + get_base_case(row->case_name),
           std::format("{:.2f} times the speed of the best device alone", 1 / *row->slowdown)});
    }
  }
}

std::string format_device_summary(const results::DeviceResults& results) {
  TextTable table({{}, {}});
  const results::DeviceSummary summary =
      results.summary != nullptr ? *results.summary : results::DeviceSummary{};
  if (summary.fp64_to_fp32) {
    table.add_row({"FP64:FP32", "1:" + format_significant(1 / *summary.fp64_to_fp32)});
  }
  for (const results::MeasurementResult* row : results.rows) {
    if (row->fraction_of_nominal && row->resident) {
      const double nominal = row->resident->metric.median / *row->fraction_of_nominal;
      table.add_row(
          {results::format_case_label(*row),
           std::format("{} of the nominal {} {}", format_percent(*row->fraction_of_nominal),
                       format_significant(nominal), row->unit)});
    }
  }
  for (const results::MeasurementResult* row : results.rows) {
    if (row->energy) {
      table.add_row(
          {std::format("{} {} n={}", results::format_case_label(*row), row->variant, row->n),
           std::format("{} W on the device, {} {}/J", format_significant(row->energy->watts),
                       format_significant(row->energy->work_per_joule),
                       row->unit.substr(0, row->unit.find('/')))});
    }
  }
  for (const results::TransferFit& fit : summary.transfers) {
    table.add_row(
        {"transfer " + fit.case_name, std::format("latency {} us, bandwidth {} GB/s",
                                                  format_significant(fit.latency_microseconds),
                                                  format_significant(fit.gigabytes_per_second))});
  }
  add_offloading_rows(table, summary, results.rows);
  std::string text = table.render(2);
  if (results.device->backend == "cpu" &&
      std::ranges::contains(results.rows, results::benchmark_name::transfer,
                            &results::MeasurementResult::benchmark)) {
    text += "  On this device a transfer is a copy within host memory.\n";
  }
  return text.empty() ? "" : "\n" + text;
}

std::string format_device_results(const results::DeviceResults& results, bool includes_host) {
  TextTable table({{"benchmark"},
                   {"case"},
                   {"precision"},
                   {"variant"},
                   {"n", true},
                   {"median         ", true},
                   {"95% interval", true},
                   {"+transfers", true},
                   {"limit", true},
                   {}});
  Footnotes footnotes;
  for (const results::MeasurementResult* row : results.rows) {
    table.add_row(make_result_cells(*row, footnotes));
  }
  return format_device_heading(results, includes_host) + table.render(2) + footnotes.render() +
         format_device_summary(results) + "\n";
}

std::string format_all_device_results(const results::Results& results) {
  std::string text;
  for (const results::DeviceResults& device : results::group_by_device(results)) {
    if (!device.rows.empty()) {
      text += format_device_results(device, results.hosts.size() > 1);
    }
  }
  return text.empty() ? "No results.\n"
                      : text +
                            "+transfers: median including upload and download. limit: fraction of "
                            "the measured roofline.\n";
}

}  // namespace

std::string render_results_text(const results::Results& results) {
  std::string text = render_blocks_text(results.burns.empty() ? make_cluster_blocks(results)
                                                              : make_burn_blocks(results));
  text = text.empty() ? format_all_device_results(results) : text;
  if (!results.complete) {
    text += wrap_paragraph("This run is incomplete: it stopped early, so results are missing. " +
                           results.reason);
  }
  return text;
}

}  // namespace flopworth::reports
