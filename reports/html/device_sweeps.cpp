// The section that plots each device's rate by problem size against its host's CPU.

#include <algorithm>
#include <format>
#include <tuple>

#include "analysis/comparison/device_comparison.hpp"
#include "reports/html/device_sections.hpp"
#include "results/formatting.hpp"
#include "results/offloading.hpp"

namespace flopworth::reports::html {
namespace {

constexpr std::size_t max_sweep_charts = 48;

PlotLine make_sweep_line(std::string name, const results::Sweep& sweep,
                         double results::SweptRates::* rate) {
  PlotLine line{.name = std::move(name)};
  for (const auto& [n, rates] : sweep) {
    if (rates.*rate > 0) {
      line.vertices.push_back({static_cast<double>(n), rates.*rate});
    }
  }
  return line;
}

Block make_sweep_block(const analysis::GroupedDevice& member, const analysis::GroupedDevice& cpu,
                       const results::Crossover& crossover) {
  const results::SweptCase key{crossover.benchmark, crossover.case_name, crossover.precision};
  const results::Sweep device_sweep = results::collect_sweeps(member.results.rows)[key];
  const results::Sweep cpu_sweep = results::collect_sweeps(cpu.results.rows)[key];
  const auto row =
      std::ranges::find_if(member.results.rows, [&](const results::MeasurementResult* candidate) {
        return std::tie(candidate->benchmark, candidate->case_name, candidate->precision) == key;
      });
  if (row == member.results.rows.end()) {
    return {};
  }
  Plot plot{.x = {"n", true},
            .y = {truncate_name((*row)->unit), true},
            .lines = {make_sweep_line("CPU", cpu_sweep, &results::SweptRates::resident),
                      make_sweep_line("Resident", device_sweep, &results::SweptRates::resident)}};
  if (crossover.with_transfers_n) {
    plot.lines.push_back(
        make_sweep_line("With transfers", device_sweep, &results::SweptRates::with_transfers));
  }
  for (const auto& [n, label] :
       {std::pair(crossover.resident_n, "Resident"),
        std::pair(crossover.with_transfers_n.value_or(0), "With transfers")}) {
    if (n > 0) {
      plot.markers.push_back({static_cast<double>(n), label});
    }
  }
  Block block{.heading = std::format("{} on {}", truncate_name(results::format_case_label(**row)),
                                     member.name),
              .text = std::format("The device is {}.", results::format_crossover(crossover)),
              .chart = std::move(plot),
              .collapsed_label = "Table",
              .table = {{{"n", true}, {"CPU", true}, {"Resident", true}, {"With transfers", true}}},
              .is_half_width = true};
  const auto format_rate = [&](double rate) {
    return rate > 0 ? format_with_unit(rate, **row) : "";
  };
  for (const auto& [n, rates] : device_sweep) {
    block.table.rows.push_back({std::to_string(n),
                                format_rate(cpu_sweep.contains(n) ? cpu_sweep.at(n).resident : 0),
                                format_rate(rates.resident), format_rate(rates.with_transfers)});
  }
  return block;
}

}  // namespace

Section make_sweeps_section(const analysis::DeviceInventory& devices) {
  Section section{
      "sweeps", "Rates by problem size",
      "Each line is the fastest validated variant. A vertical marker shows the smallest measured "
      "size from which the device stays faster than its host's CPU. Small problems fit in cache."};
  for (const analysis::DeviceGroup& group : devices.get_detailed_groups()) {
    const analysis::GroupedDevice& member = *group.members.front();
    const analysis::GroupedDevice* cpu = analysis::find_host_cpu(devices, member);
    if (member.results.summary == nullptr || cpu == nullptr) {
      continue;
    }
    for (const results::Crossover& crossover : member.results.summary->crossovers) {
      if (section.blocks.size() == max_sweep_charts) {
        section.text += std::format(" Only the first {} charts are shown.", max_sweep_charts);
        return section;
      }
      section.blocks.push_back(make_sweep_block(member, *cpu, crossover));
    }
  }
  return section;
}

}  // namespace flopworth::reports::html
