// The section on the published peaks and the efficiencies from which rates are projected.

#include <utility>

#include "analysis/hardware/projection.hpp"
#include "reports/document/part_table.hpp"
#include "reports/html/decision_sections.hpp"
#include "results/formatting.hpp"

namespace flopworth::reports::html {
namespace {

Cell make_efficiency_cell(const std::optional<analysis::Estimate>& efficiency) {
  return efficiency
             ? Cell(format_percent(efficiency->value),
                    format_percent(efficiency->low) + " to " + format_percent(efficiency->high))
             : Cell();
}

Block make_efficiencies_block() {
  Block block{.heading = "Assumed efficiency, as a fraction of each peak",
              .table = {{{"Benchmark"}, {"Compute", true}, {"Memory", true}, {"Host link", true}}},
              .footnote =
                  "The same efficiencies apply to CPUs and GPUs. A CPU's peak is computed at its "
                  "base clock, so a CPU that boosts can exceed it."};
  for (const analysis::KernelEfficiency& kernel : analysis::get_kernel_efficiencies()) {
    block.table.rows.push_back({std::string(kernel.benchmark), make_efficiency_cell(kernel.compute),
                                make_efficiency_cell(kernel.memory),
                                make_efficiency_cell(kernel.link)});
  }
  return block;
}

}  // namespace

Section make_projection_section(const analysis::Decision& decision) {
  Section section{"projection", "Projected hardware",
                  "These parts were not benchmarked for this study. Their rates are projected from "
                  "the published peaks below, which are per GPU or CPU socket. Benchmark one node "
                  "before placing a large order."};
  if (decision.projected_parts.empty()) {
    return section;
  }
  Block peaks{.table = {make_part_columns()}};
  Block sources{.collapsed_label = "Sources"};
  for (const analysis::Part* part : decision.projected_parts) {
    std::vector<Cell>& cells = peaks.table.rows.emplace_back(to_cells(make_part_cells(*part)));
    for (const auto& [column, matrix] :
         {std::pair(2, part->fp32_matrix_gflops), std::pair(3, part->fp64_matrix_gflops)}) {
      cells[column].detail = matrix ? "matrix " + format_integer(*matrix) : "";
    }
    if (!part->note.empty()) {
      peaks.items.emplace_back(part->name + ": " + part->note);
    }
    for (const std::string& source : format_part_sources(*part)) {
      sources.items.emplace_back(part->name, source);
    }
  }
  section.blocks = {std::move(peaks), std::move(sources), make_efficiencies_block()};
  return section;
}

}  // namespace flopworth::reports::html
