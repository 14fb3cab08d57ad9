#include "reports/html/value_section.hpp"

#include <algorithm>
#include <format>
#include <functional>
#include <set>
#include <utility>

#include "results/formatting.hpp"

namespace flopworth::reports::html {
namespace {

constexpr std::size_t max_value_charts = 8;
constexpr std::size_t max_value_tables = 80;
constexpr std::size_t max_value_rows = 20;

std::string format_value_row_label(const analysis::ValueRow& row) {
  return row.option + (row.device_kind == DeviceKind::cpu ? ", CPUs" : ", GPUs");
}

Block make_ratios_block(const analysis::ValueForMoney& value) {
  Block block{.heading = "GPUs versus CPUs",
              .text =
                  "Performance per price of the best GPU option, divided by that of the best CPU "
                  "option. Above 1 (the dashed line), GPUs do more work for the same price.",
              .collapsed_label = "Table",
              .table = {{{"Case"}, {"Resident", true}, {"With transfers", true}}}};
  BarChart chart{.axis_title = "GPU / CPU performance per price",
                 .series = {"resident", "with transfers"},
                 .reference_value = 1};
  for (const analysis::BenchmarkValue& benchmark : value.benchmarks) {
    if (!benchmark.gpu_over_cpu) {
      continue;
    }
    const analysis::Basis basis = benchmark.gpu_over_cpu_basis;
    BarGroup& group =
        chart.groups.emplace_back(BarGroup{analysis::format_problem_label(benchmark.problem)});
    std::vector<Cell>& cells = block.table.rows.emplace_back(1, group.label);
    for (const auto& ratio : {benchmark.gpu_over_cpu, benchmark.gpu_over_cpu_with_transfers}) {
      const std::string text = ratio ? format_significant(*ratio) + "×" : "";
      group.bars.push_back(
          ratio ? std::optional(Bar{analysis::make_exact_estimate(*ratio, basis), text})
                : std::nullopt);
      cells.emplace_back(text, "", ratio ? basis : analysis::Basis::measured);
    }
  }
  // Cases with transfers come first, so that a truncated chart keeps them.
  std::ranges::stable_partition(
      chart.groups, [](const BarGroup& group) { return group.bars.back().has_value(); });
  block.chart = std::move(chart);
  return block;
}

Block make_benchmark_value_block(const analysis::BenchmarkValue& benchmark,
                                 const std::string& per_price_title) {
  std::vector<const analysis::ValueRow*> rows;
  rows.reserve(benchmark.rows.size());
  for (const analysis::ValueRow& row : benchmark.rows) {
    rows.push_back(&row);
  }
  std::ranges::stable_sort(rows, std::greater(), [](const analysis::ValueRow* row) {
    return row->with_transfers.value_or(row->resident).per_price.value;
  });
  Block block{.heading = analysis::format_problem_label(benchmark.problem),
              .collapsed_label = "Table",
              .table = {{{"Option"},
                         {"Node price", true},
                         {"Resident, " + benchmark.unit, true},
                         {per_price_title, true},
                         {"per W", true},
                         {"With transfers", true},
                         {per_price_title, true},
                         {"per W", true}}}};
  if (rows.size() > max_value_rows) {
    block.text = std::format("Only the best {} of {} are shown.", max_value_rows, rows.size());
    rows.resize(max_value_rows);
  }
  BarChart chart{.axis_title = benchmark.unit + " " + per_price_title + " of node price"};
  if (std::ranges::any_of(rows, [](const auto* row) { return row->with_transfers.has_value(); })) {
    chart.series = {"resident", "with transfers"};
  }
  for (const analysis::ValueRow* row : rows) {
    BarGroup& group = chart.groups.emplace_back(BarGroup{format_value_row_label(*row)});
    std::vector<Cell> cells{{group.label, row->source}, format_integer(row->price)};
    for (const std::optional<analysis::RatePerCost>& rates :
         {std::optional(row->resident), row->with_transfers}) {
      if (!rates) {
        break;
      }
      const analysis::Estimate rate_per_price = analysis::displayed_price_unit * rates->per_price;
      group.bars.emplace_back(Bar{rate_per_price, format_significant(rate_per_price.value)});
      cells.insert(
          cells.end(),
          {{format_significant(rates->rate.value), "", rate_per_price.basis},
           {format_significant(rate_per_price.value),
            format_range(rate_per_price.low, rate_per_price.high), rate_per_price.basis},
           rates->per_watt ? Cell(format_significant(*rates->per_watt), "", rate_per_price.basis)
                           : ""});
    }
    block.table.rows.push_back(std::move(cells));
  }
  block.chart = std::move(chart);
  return block;
}

}  // namespace

Block make_value_summary_block(const analysis::ValueForMoney& value) {
  Block block{.heading = "Value for money"};
  for (const auto& [ratio, label] :
       {std::pair(&analysis::BenchmarkValue::gpu_over_cpu, "With the data resident"),
        std::pair(&analysis::BenchmarkValue::gpu_over_cpu_with_transfers,
                  "With transfers on every run")}) {
    std::size_t case_count = 0;
    std::size_t gpu_win_count = 0;
    analysis::Basis basis = analysis::Basis::measured;
    for (const analysis::BenchmarkValue& benchmark : value.benchmarks) {
      if (benchmark.*ratio) {
        ++case_count;
        gpu_win_count += benchmark.*ratio > 1.0 ? 1 : 0;
        basis = std::max(basis, benchmark.gpu_over_cpu_basis);
      }
    }
    if (case_count > 0) {
      block.items.emplace_back(
          std::format("{}, GPUs do more work than CPUs for the same price in {} of {}.", label,
                      gpu_win_count, format_count(case_count, "case")),
          "", basis);
    }
  }
  if (!block.items.empty() && !value.has_cpu_only_option) {
    block.items.emplace_back(std::string(analysis::cpu_price_bias_note));
  }
  return block;
}

Section make_value_section(const analysis::ValueForMoney& value) {
  const std::string per_price_title = "per " + format_integer(analysis::displayed_price_unit) +
                                      (value.currency.empty() ? "" : " " + value.currency);
  Section section{
      "value", "Value for money",
      std::format("The best validated rate of each option's CPUs and GPUs, {} of the whole node's "
                  "purchase price and per quoted watt (load_watts, not a measurement). “With "
                  "transfers” includes uploading and downloading the data on every run. Running "
                  "and porting costs are not included; flopworth decide accounts for them.",
                  per_price_title)};
  if (Block ratios = make_ratios_block(value); !ratios.table.rows.empty()) {
    section.blocks.push_back(std::move(ratios));
  }
  // One case of each benchmark gets a chart: the first in FP64, the precision that studies assume.
  std::set<std::string_view> charted_benchmarks;
  std::vector<Block> tables;
  for (const analysis::BenchmarkValue& benchmark : value.benchmarks) {
    const analysis::KernelProblem& problem = benchmark.problem;
    if (problem.precision == "fp64" && charted_benchmarks.size() < max_value_charts &&
        charted_benchmarks.insert(problem.benchmark).second) {
      section.blocks.push_back(make_benchmark_value_block(benchmark, per_price_title));
    } else if (tables.size() < max_value_tables) {
      Block& block = tables.emplace_back(make_benchmark_value_block(benchmark, per_price_title));
      block.chart = {};
      block.collapsed_label = std::exchange(block.heading, {});
    }
  }
  if (!tables.empty()) {
    const std::size_t other_count = value.benchmarks.size() - charted_benchmarks.size();
    tables.front().heading =
        other_count == tables.size()
            ? "Other cases"
            : std::format("The first {} of the {} other cases", tables.size(), other_count);
  }
  std::ranges::move(tables, std::back_inserter(section.blocks));
  if (!value.notes.empty()) {
    section.blocks.insert(section.blocks.begin(),
                          {.heading = "Notes", .items = to_cells(value.notes)});
  }
  return section;
}

}  // namespace flopworth::reports::html
