#include "results/importers/shoc/import.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "common/input/input_error.hpp"
#include "common/input/number_parser.hpp"
#include "results/importers/shoc/cells.hpp"
#include "results/importers/shoc/columns.hpp"
#include "results/importers/shoc/hardware.hpp"
#include "results/importers/shoc/table.hpp"

namespace flopworth::results::shoc {
namespace {

constexpr std::size_t max_rows = 1000;  // each becomes a file
constexpr const char* unknown_unit = "unknown";

// A row of the table. Two that differ only in their day are one run.
struct Run {
  std::string device;
  std::string platform;
  std::string size_class;
  std::map<std::string, Cell> cells;  // by column; none for a test that was not run

  auto operator<=>(const Run&) const = default;
};

class TableImporter {
 public:
  TableImporter(const std::filesystem::path& path, const std::string& device)
      : path_(path),
        table_(path, "maxspflops"),
        is_published_table_(table_.has_column("device")),
        device_(device.empty() ? path.stem().string() : device),
        hardware_(is_published_table_ ? HardwareIndex(path.parent_path()) : HardwareIndex()) {
    if (table_.get_rows().size() > max_rows) {
      throw_input_error(path.string(), std::format("more than the limit of {} rows", max_rows));
    }
    if (!device.empty() && (is_published_table_ || device.size() > max_name_bytes)) {
      throw_input_error("--name",
                        is_published_table_
                            ? "the table has a column 'device', which names its devices"
                            : std::format("longer than the limit of {} bytes", max_name_bytes));
    }
    for (const std::string& column : table_.get_columns()) {
      if (!std::set<std::string>{"", "device", "platform", "day", "test_size"}.contains(column)) {
        add_column(column);
      }
    }
  }

  ImportResult run() && {
    std::set<Run> seen;
    std::size_t duplicate_count = 0;
    for (const SheetRow& row : table_.get_rows()) {
      const Run run = read_run(row);
      if (!seen.insert(run).second) {
        ++duplicate_count;
      } else if (run.cells.empty()) {
        result_.notes.push_back(table_.format_location(row) +
                                " is skipped: none of its tests was run");
      } else {
        add_run(run, row);
      }
    }
    if (result_.runs.empty()) {
      throw_input_error(path_.string(), "no row below the header has a result");
    }
    if (duplicate_count > 0) {
      result_.notes.push_back(std::format("duplicate rows skipped: {}", duplicate_count));
    }
    if (skipped_cell_count_ > 0) {
      result_.notes.push_back(std::format("cells skipped as not run (empty, zero or NoResult): {}",
                                          skipped_cell_count_));
    }
    return std::move(result_);
  }

 private:
  struct ValueColumn {
    std::string name;
    MeasurementResult row;
  };

  void add_column(const std::string& column) {
    std::optional<MeasurementResult> row = make_column_row(column);
    if (!row && !is_numeric_column(column)) {
      result_.notes.push_back(std::format(
          "the column '{}' is skipped: it is neither a SHOC column nor numeric", column));
      return;
    }
    if (!row) {
      result_.notes.push_back(
          std::format("the column '{}' is not a SHOC column, so its unit is unknown", column));
      row = {
          .benchmark = std::string(fallback_benchmark), .case_name = column, .unit = unknown_unit};
    } else if (is_published_table_ && column.starts_with("stencil")) {
      row->unit = unknown_unit;
      row->notes.emplace_back(
          "In SHOC's published table, the stencil figures of one card differ thirtyfold: some are "
          "GFLOP/s, and others seem to be seconds.");
    }
    for (const SheetRow& line : table_.get_rows()) {
      reader_.observe(table_.get_cell(line, column));
    }
    columns_.push_back({column, std::move(*row)});
  }

  bool is_numeric_column(const std::string& column) const {
    return std::ranges::all_of(table_.get_rows(), [&](const SheetRow& row) {
      const std::string text = table_.get_cell(row, column);
      const std::optional<ParsedNumber> number = parse_localized_number(text);
      return text.empty() || (number && number->prefix.empty() && number->suffix.empty());
    });
  }

  Run read_run(const SheetRow& row) const {
    Run run{is_published_table_ ? table_.get_cell(row, "device") : device_,
            table_.get_cell(row, "platform"), table_.get_cell(row, "test_size")};
    if (run.device.empty() || (table_.has_column("platform") && run.platform.empty())) {
      throw_input_error(table_.format_location(row),
                        "the row needs a device and a platform. Remove it if it is a total");
    }
    for (const ValueColumn& column : columns_) {
      const std::string location = table_.format_location(row) + ", column " + column.name;
      if (const std::optional<Cell> cell =
              reader_.read(table_.get_cell(row, column.name), location)) {
        run.cells[column.name] = *cell;
      }
    }
    return run;
  }

  void add_run(const Run& run, const SheetRow& line) {
    const DeviceInfo device = hardware_.make_device_info(run.device, run.platform);
    if (device.kind == DeviceKind::accelerator) {
      result_.notes.push_back(std::format(
          "'{}' is imported as kind 'accelerator': its name identifies neither a CPU nor a GPU",
          device.name));
    }
    std::string name = run.device + (run.platform.empty() ? "" : "-" + run.platform);
    std::string source = "SHOC";
    if (!run.size_class.empty()) {
      name += "-s" + run.size_class;
      source += ", size class " + run.size_class;
    }
    if (const std::string day = table_.get_cell(line, "day"); !day.empty()) {
      source += ", " + day;
    }
    Results results{
        .complete = true, .hosts = {hardware_.make_host_info(run.device)}, .devices = {device}};
    for (const ValueColumn& column : columns_) {
      const auto cell = run.cells.find(column.name);
      if (cell == run.cells.end()) {
        ++skipped_cell_count_;
        continue;
      }
      MeasurementResult& row = results.rows.emplace_back(column.row);
      row.host = device.host;
      row.device = device.id;
      row.variant = "shoc";
      row.status = cell->second.status;
      row.origin = cell->second.origin;
      row.imported_value = cell->second.value;
      row.source = source + ", column " + column.name;
      if (row.status != Status::ok) {
        row.reason = "SHOC gave " + table_.get_cell(line, column.name);
      }
    }
    result_.runs.push_back({name, std::move(results)});
  }

  std::filesystem::path path_;
  Table table_;
  bool is_published_table_;  // many devices, rather than the single row of driver.pl
  std::string device_;
  HardwareIndex hardware_;
  CellReader reader_;
  std::vector<ValueColumn> columns_;
  std::size_t skipped_cell_count_ = 0;
  ImportResult result_;
};

}  // namespace

ImportResult import_results(const ImportRequest& request) {
  return TableImporter(request.path, request.device_name).run();
}

}  // namespace flopworth::results::shoc
