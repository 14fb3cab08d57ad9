// The section that compares CUDA with OpenCL on GPUs that were measured under both.

#include <algorithm>
#include <cmath>
#include <format>
#include <functional>
#include <utility>

#include "analysis/comparison/device_comparison.hpp"
#include "reports/html/device_sections.hpp"
#include "results/formatting.hpp"

namespace flopworth::reports::html {
namespace {

Block make_api_block(const analysis::DeviceGroup& group, const analysis::ApiPairs& pairs) {
  Block block{.heading = group.title,
              .collapsed_label = "Table",
              .table = {{{"Case"}, {"CUDA", true}, {"OpenCL", true}, {"% of CUDA speed", true}}}};
  BarChart chart{.axis_title = "OpenCL speed, % of CUDA speed", .reference_value = 100};
  for (const auto& [row, gpu_count, cuda, opencl, relative_speed] :
       analysis::compare_apis(group, pairs)) {
    const std::string label = std::format("{}, n = {}", results::format_case_label(*row), row->n);
    const std::string percentage = format_percent(relative_speed);
    chart.groups.push_back(
        {label, {Bar{analysis::make_exact_estimate(100 * relative_speed), percentage}}});
    block.table.rows.push_back({{label, gpu_count > 1 ? format_count(gpu_count, "GPU") : ""},
                                format_with_unit(cuda, *row),
                                format_with_unit(opencl, *row),
                                percentage});
  }
  // The largest differences come first, so that a truncated chart keeps them.
  std::ranges::stable_sort(chart.groups, std::greater(), [](const BarGroup& bar_group) {
    return std::abs(std::log(bar_group.bars.front().value_or(Bar{}).estimate.value / 100));
  });
  block.chart = std::move(chart);
  return block;
}

}  // namespace

Section make_api_section(const analysis::DeviceInventory& devices) {
  Section section{
      "apis", "CUDA versus OpenCL",
      "The same kernel source and problem size on the same GPU, identified by UUID or PCI address. "
      "The largest differences come first. Library variants are excluded."};
  const analysis::ApiPairs pairs = analysis::find_api_pairs(devices);
  for (const analysis::DeviceGroup& group : devices.get_detailed_groups()) {
    if (Block block = make_api_block(group, pairs); !block.table.rows.empty()) {
      section.blocks.push_back(std::move(block));
    }
  }
  return section;
}

}  // namespace flopworth::reports::html
