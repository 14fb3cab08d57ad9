#include "reports/text/value_blocks.hpp"

#include <format>

#include "common/formatting.hpp"

namespace flopworth::reports {
namespace {

std::vector<Cell> make_value_cells(const analysis::ValueRow& row) {
  std::vector<Cell> cells{row.option, row.device_kind == DeviceKind::cpu ? "CPU" : "GPU"};
  for (const std::optional<analysis::RatePerCost>& rates :
       {std::optional(row.resident), row.with_transfers}) {
    cells.emplace_back(rates ? format_significant(rates->rate.value) : "");
    cells.emplace_back(
        rates ? format_significant(analysis::displayed_price_unit * rates->per_price.value) : "");
    cells.emplace_back(rates && rates->per_watt ? format_significant(*rates->per_watt) : "");
  }
  const analysis::Basis basis = analysis::get_weakest_basis(row);
  cells.emplace_back(row.source + (basis == analysis::Basis::measured
                                       ? ""
                                       : ", " + analysis::get_basis_name(basis)));
  return cells;
}

Block make_value_block(const analysis::BenchmarkValue& benchmark) {
  const std::string per_price_title = "per " + format_integer(analysis::displayed_price_unit);
  Block block{.table = {{{"option"},
                         {"kind"},
                         {"resident", true},
                         {per_price_title, true},
                         {"per W", true},
                         {"+transfers", true},
                         {per_price_title, true},
                         {"per W", true},
                         {"source"}}}};
  for (const analysis::ValueRow& row : benchmark.rows) {
    block.table.rows.push_back(make_value_cells(row));
  }
  const analysis::KernelProblem& problem = benchmark.problem;
  block.heading = std::format("{}, in {}", analysis::format_problem_label(problem), benchmark.unit);
  if (problem.n > 0 && !problem.requires_exact_n) {
    block.heading += std::format(", transfers timed at n = {}", problem.n);
  }
  if (benchmark.gpu_over_cpu) {
    block.footnote =
        std::format("For the same price, the best GPUs do {} times the best CPUs' work",
                    format_significant(*benchmark.gpu_over_cpu));
    if (benchmark.gpu_over_cpu_with_transfers) {
      block.footnote += std::format("; with transfers, {} times",
                                    format_significant(*benchmark.gpu_over_cpu_with_transfers));
    }
    block.footnote += benchmark.gpu_over_cpu_basis == analysis::Basis::measured
                          ? "."
                          : " (" + analysis::get_basis_name(benchmark.gpu_over_cpu_basis) + ").";
  }
  return block;
}

}  // namespace

std::vector<Block> make_value_blocks(const analysis::ValueForMoney& value) {
  std::vector<Block> blocks{
      {.heading = "Value for money",
       .footnote = std::format(
           "The best validated rate of each option's CPUs and GPUs, per {}{} of the whole node's "
           "purchase price and per quoted watt (load_watts, not a measurement). +transfers "
           "includes uploading and downloading the data on every run. Running and porting costs "
           "are not included; flopworth decide accounts for them.",
           format_integer(analysis::displayed_price_unit),
           value.currency.empty() ? "" : " " + value.currency)}};
  for (const analysis::BenchmarkValue& benchmark : value.benchmarks) {
    blocks.push_back(make_value_block(benchmark));
  }
  if (!value.notes.empty()) {
    blocks.push_back({.heading = "Notes", .items = to_cells(value.notes)});
  }
  return blocks;
}

}  // namespace flopworth::reports
