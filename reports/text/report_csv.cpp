#include "reports/text/report_csv.hpp"

#include <csv.h>

#include <algorithm>
#include <cmath>
#include <format>

#include "common/join.hpp"
#include "common/join_and_release.hpp"
#include "common/parallel_map.hpp"
#include "results/device_results.hpp"
#include "results/formatting.hpp"

namespace flopworth::reports {
namespace {

using CsvNumber = std::optional<double>;

struct CsvRate {
  CsvNumber median;
  CsvNumber low;
  CsvNumber high;
  CsvNumber per_price;
  CsvNumber per_price_low;
  CsvNumber per_price_high;
  CsvNumber per_watt;
};

// A device's result, or the best rate of a quoted option's CPUs or GPUs.
struct CsvRecord {
  std::string_view record;
  std::string_view file;
  std::string_view host;
  std::string_view device;
  std::string_view device_name;
  std::string kind;
  std::string_view benchmark;
  std::string_view case_name;
  std::string_view precision;
  std::string_view variant;
  std::uint64_t n = 0;
  std::string status;
  std::string basis;
  std::string_view unit;
  CsvRate resident;
  CsvRate with_transfers;
  bool in_cache = false;
  CsvNumber fraction_of_limit;
  std::string notes;
  std::string_view option;
  CsvNumber price;
  std::string_view currency;
  unsigned ranks = 0;
  std::string_view peer;
  std::uint64_t message_bytes = 0;
  CsvNumber fraction_of_clock_peak;
};

// The groups of columns that only some reports have.
struct OptionalColumns {
  bool has_prices, has_ranks, has_clocks;
};

// Defines the columns and their order: calls `column(title, value)` for each.
void for_each_column(const CsvRecord& record, OptionalColumns optional_columns, auto column) {
  column("record", record.record);
  column("file", record.file);
  column("host", record.host);
  column("device", record.device);
  column("device_name", record.device_name);
  column("kind", record.kind);
  column("benchmark", record.benchmark);
  column("case", record.case_name);
  column("precision", record.precision);
  column("variant", record.variant);
  column("n", record.n > 0 ? std::to_string(record.n) : "");
  column("status", record.status);
  column("basis", record.basis);
  column("unit", record.unit);
  column("median", record.resident.median);
  column("low", record.resident.low);
  column("high", record.resident.high);
  column("with_transfers", record.with_transfers.median);
  column("with_transfers_low", record.with_transfers.low);
  column("with_transfers_high", record.with_transfers.high);
  column("in_cache", record.in_cache ? "true" : "false");
  column("fraction_of_limit", record.fraction_of_limit);
  if (optional_columns.has_prices) {
    column("option", record.option);
    column("price", record.price);
    column("currency", record.currency);
    column("per_price", record.resident.per_price);
    column("per_price_low", record.resident.per_price_low);
    column("per_price_high", record.resident.per_price_high);
    column("per_quoted_watt", record.resident.per_watt);
    column("with_transfers_per_price", record.with_transfers.per_price);
    column("with_transfers_per_quoted_watt", record.with_transfers.per_watt);
  }
  column("notes", record.notes);
  if (optional_columns.has_ranks) {
    column("ranks", record.ranks > 0 ? std::to_string(record.ranks) : "");
    column("peer", record.peer);
    column("message_bytes", record.message_bytes > 0 ? std::to_string(record.message_bytes) : "");
  }
  if (optional_columns.has_clocks) {
    column("fraction_of_clock_peak", record.fraction_of_clock_peak);
  }
}

// Prevents formula injection. A spreadsheet evaluates a cell that starts with =, +, - or @, and in
// many locales a semicolon also starts a cell. make_printable replaces tabs and line breaks.
std::string escape_formulas(std::string_view text) {
  std::string safe;
  bool at_start = true;
  for (const char character : make_printable(text)) {
    if (at_start && std::string_view("=+-@").contains(character)) {
      safe += '\'';
    }
    at_start = character == ';' || (at_start && (character == ' ' || character == '"'));
    safe += character;
  }
  return safe;
}

void append_csv_cell(std::string& text, std::string_view value) {
  const std::string safe = escape_formulas(value);
  if (std::ranges::none_of(safe, [](char c) { return c == ',' || c == ';' || c == '"'; })) {
    text += safe;
    return;
  }
  std::string quoted(csv_write(nullptr, 0, safe.data(), safe.size()), '\0');
  csv_write(quoted.data(), quoted.size(), safe.data(), safe.size());
  text += quoted;
}

void append_csv_cell(std::string& text, CsvNumber value) {
  if (value && std::isfinite(*value)) {
    text += format_exact(*value);
  }
}

void append_csv_line(std::string& text, const CsvRecord& record, OptionalColumns optional_columns) {
  for_each_column(record, optional_columns, [&](std::string_view /*title*/, const auto& value) {
    append_csv_cell(text, value);
    text += ',';
  });
  text.back() = '\n';
}

CsvRate to_csv_rate(const std::optional<results::Timing>& timing) {
  return timing ? CsvRate{timing->metric.median, timing->metric.low, timing->metric.high}
                : CsvRate{};
}

CsvRate to_csv_rate(const analysis::RatePerCost& rates) {
  return {rates.rate.value,    rates.rate.low,       rates.rate.high, rates.per_price.value,
          rates.per_price.low, rates.per_price.high, rates.per_watt};
}

CsvRecord make_result_record(const results::NamedResults& file, const DeviceInfo& device,
                             const results::MeasurementResult& row,
                             std::vector<std::string> notes) {
  if (!row.reason.empty()) {
    notes.push_back(row.reason);
  }
  notes.insert(notes.end(), row.notes.begin(), row.notes.end());
  return {.record = "result",
          .file = file.name,
          .host = row.host,
          .device = row.device,
          .device_name = device.name,
          .kind = results::get_kind_name(device.kind),
          .benchmark = row.benchmark,
          .case_name = row.case_name,
          .precision = row.precision,
          .variant = row.variant,
          .n = row.n,
          .status = results::get_status_name(row.status),
          .basis = results::get_origin_name(row.origin),
          .unit = row.unit,
          .resident = row.imported_value ? CsvRate{row.imported_value} : to_csv_rate(row.resident),
          .with_transfers = to_csv_rate(row.with_transfers),
          .in_cache = row.in_cache,
          .fraction_of_limit = row.fraction_of_limit,
          .notes = join(notes, " | "),
          .ranks = row.rank_count,
          .peer = row.peer,
          .message_bytes = row.message_bytes,
          .fraction_of_clock_peak = analysis::compute_fraction_of_clock_peak(device, row)};
}

CsvRecord make_value_record(const analysis::BenchmarkValue& benchmark,
                            const analysis::ValueRow& row, std::string_view currency) {
  return {.record = "value",
          .device = row.source,
          .kind = results::get_kind_name(row.device_kind),
          .benchmark = benchmark.problem.benchmark,
          .case_name = benchmark.problem.case_name,
          .precision = benchmark.problem.precision,
          .n = benchmark.problem.n,
          .status = results::get_status_name(results::Status::ok),
          .basis = analysis::get_basis_name(analysis::get_weakest_basis(row)),
          .unit = benchmark.unit,
          .resident = to_csv_rate(row.resident),
          .with_transfers = row.with_transfers ? to_csv_rate(*row.with_transfers) : CsvRate{},
          .option = row.option,
          .price = row.price,
          .currency = currency};
}

}  // namespace

std::string render_report_csv(const analysis::Report& report) {
  const OptionalColumns optional_columns{
      report.value.has_value(),
      std::ranges::any_of(
          report.files,
          [](const results::NamedResults& file) { return !file.results->ranks.empty(); }),
      std::ranges::any_of(report.files, [](const results::NamedResults& file) {
        return std::ranges::any_of(file.results->rows, analysis::has_measured_clock);
      })};
  std::string header;
  for_each_column({}, optional_columns, [&](std::string_view title, const auto& /*value*/) {
    header.append(title).append(",");
  });
  header.back() = '\n';
  if (report.value) {
    for (const analysis::BenchmarkValue& benchmark : report.value->benchmarks) {
      for (const analysis::ValueRow& row : benchmark.rows) {
        append_csv_line(header, make_value_record(benchmark, row, report.value->currency),
                        optional_columns);
      }
    }
  }
  const auto format_file_lines = [&](const results::NamedResults& file) {
    std::string text;
    for (const results::DeviceResults& device : results::group_by_device(*file.results)) {
      const std::vector<std::string> caveats = analysis::format_device_caveats(file, device);
      for (const results::MeasurementResult* row : device.rows) {
        append_csv_line(text, make_result_record(file, *device.device, *row, caveats),
                        optional_columns);
      }
    }
    for (const results::MeasurementResult& row : file.results->rows) {
      if (results::is_distributed(row)) {
        CsvRecord record = make_result_record(file, {}, row, {});
        record.device_name = {};
        record.kind.clear();
        append_csv_line(text, record, optional_columns);
      }
    }
    return text;
  };
  return join_and_release(header, map_in_parallel(report.files, format_file_lines), "", "");
}

}  // namespace flopworth::reports
