// The section that compares resident rates with rates that include host-device transfers.

#include <format>
#include <utility>

#include "reports/html/device_sections.hpp"
#include "results/formatting.hpp"

namespace flopworth::reports::html {
namespace {

Block make_transfers_block(const analysis::DeviceGroup& group) {
  Block block{
      .heading = group.title,
      .collapsed_label = "Table",
      .table = {{{"Case"}, {"Resident", true}, {"With transfers", true}, {"% of resident", true}}}};
  BarChart chart{.axis_title = "Rate with transfers, % of the resident rate",
                 .reference_value = 100};
  for (const auto& [label, measurement] : group.best_measurements) {
    const results::MeasurementResult& row = *measurement->first_row;
    const std::optional<double> rate_with_transfers = measurement->compute_median_with_transfers();
    if (!rate_with_transfers || results::is_time(row)) {
      continue;
    }
    const double fraction = *rate_with_transfers / measurement->get_median();
    chart.groups.push_back(
        {std::format("{}: {} of {}", label, format_significant(*rate_with_transfers),
                     format_with_unit(measurement->get_median(), row)),
         {Bar{analysis::make_exact_estimate(100 * fraction), format_percent(fraction)}}});
    block.table.rows.push_back({{label, std::format("{}, n = {}", row.variant, row.n)},
                                format_with_unit(measurement->get_median(), row),
                                format_with_unit(*rate_with_transfers, row),
                                format_percent(fraction)});
  }
  block.chart = std::move(chart);
  return block;
}

}  // namespace

Section make_transfers_section(const analysis::DeviceInventory& devices) {
  Section section{"transfers", "Host-device transfer overhead",
                  "“Resident” is the rate with the data already in device memory. “With transfers” "
                  "includes uploading the input and downloading the result on every run. An "
                  "application that reuses its data performs between the two."};
  for (const analysis::DeviceGroup& group : devices.get_detailed_groups()) {
    Block block = make_transfers_block(group);
    // The CPU backend has no transfers.
    if (group.get_device().backend != "cpu" && !block.table.rows.empty()) {
      section.blocks.push_back(std::move(block));
    }
  }
  return section;
}

}  // namespace flopworth::reports::html
