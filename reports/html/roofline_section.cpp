#include "reports/html/roofline_section.hpp"

#include <algorithm>
#include <format>
#include <utility>

#include "analysis/comparison/roofline.hpp"
#include "common/formatting.hpp"

namespace flopworth::reports::html {
namespace {

// Measurement noise alone can put a kernel this far above its roofline.
constexpr double max_plausible_roofline_fraction = 1.05;

Plot make_roofline_plot(const analysis::RooflineModel& roofline) {
  double min_intensity = 0.1;
  double max_intensity = 100;
  for (const auto& [precision, peak] : roofline.peak_gigaflops) {
    min_intensity = std::min(min_intensity, peak / roofline.gigabytes_per_second / 4);
    max_intensity = std::max(max_intensity, 4 * peak / roofline.gigabytes_per_second);
  }
  for (const analysis::RooflineKernel& kernel : roofline.kernels) {
    min_intensity = std::min(min_intensity, kernel.flops_per_byte / 2);
    max_intensity = std::max(max_intensity, 2 * kernel.flops_per_byte);
  }
  Plot plot{{"Arithmetic intensity, flops per byte", true}, {"GFLOP/s", true}};
  for (const auto& [precision, peak] : roofline.peak_gigaflops) {
    PlotLine line{precision,
                  roofline.basis,
                  {{min_intensity, min_intensity * roofline.gigabytes_per_second},
                   {peak / roofline.gigabytes_per_second, peak},
                   {max_intensity, peak}}};
    for (const analysis::RooflineKernel& kernel : roofline.kernels) {
      if (kernel.precision == precision) {
        line.points.push_back({kernel.flops_per_byte, kernel.gigaflops, kernel.benchmark});
      }
    }
    plot.lines.push_back(std::move(line));
  }
  return plot;
}

Block make_roofline_block(const std::string& title, const analysis::RooflineModel& roofline) {
  Block block{.heading = title, .is_half_width = true};
  if (roofline.peak_gigaflops.empty() || roofline.gigabytes_per_second == 0) {
    block.text =
        "No roofline: it requires both a peak FLOP rate (peak-flops) and a memory bandwidth "
        "(memory-bandwidth).";
    return block;
  }
  block.chart = make_roofline_plot(roofline);
  block.collapsed_label = "Table";
  block.table.columns = {{""}, {"Flops per byte", true}, {"Rate", true}, {"% of roofline", true}};
  block.table.rows.push_back(
      {"Memory bandwidth",
       "",
       {format_significant(roofline.gigabytes_per_second) + "\u00a0GB/s", "", roofline.basis}});
  if (roofline.basis == analysis::Basis::projected) {
    block.footnote = "Each peak is the higher of the vector peak and the matrix-unit peak.";
  }
  const auto format_rate = [](double gigaflops) {
    return format_significant(gigaflops) + "\u00a0GFLOP/s";
  };
  for (const auto& [precision, peak] : roofline.peak_gigaflops) {
    block.table.rows.push_back({"Peak " + precision,
                                "from " + format_significant(peak / roofline.gigabytes_per_second),
                                {format_rate(peak), "", roofline.basis}});
  }
  for (const analysis::RooflineKernel& kernel : roofline.kernels) {
    block.table.rows.push_back({{kernel.label, kernel.variant},
                                format_significant(kernel.flops_per_byte),
                                {format_rate(kernel.gigaflops), "", roofline.basis},
                                kernel.roofline_fraction.transform(format_percent).value_or("")});
    if (kernel.roofline_fraction > max_plausible_roofline_fraction) {
      block.text =
          "A kernel exceeds the roofline: either it uses matrix units, or the peaks were measured "
          "while the device was busy.";
    }
  }
  return block;
}

}  // namespace

Section make_rooflines_section(const analysis::DeviceInventory& devices,
                               std::span<const analysis::Part* const> projected,
                               std::span<const ProxyBenchmark> proxies) {
  Section section{"rooflines", "Rooflines",
                  "The line is the hardware limit: memory bandwidth on the slope, peak FLOP rate "
                  "on the flat part. Each point is the fastest case of one benchmark. A point "
                  "under the slope is memory-bound and gains nothing from more FLOP/s; a point "
                  "under the flat part is compute-bound and gains nothing from faster memory."};
  for (const analysis::DeviceGroup& group : devices.get_detailed_groups()) {
    section.blocks.push_back(
        make_roofline_block(group.title, analysis::make_measured_roofline(group)));
  }
  for (const analysis::Part* part :
       projected.first(std::min(projected.size(), analysis::max_detailed_groups))) {
    section.blocks.push_back(
        make_roofline_block(append_basis("One " + part->name, analysis::Basis::projected),
                            analysis::make_projected_roofline(*part, proxies)));
  }
  if (projected.size() > analysis::max_detailed_groups) {
    section.text +=
        std::format(" Only the first {} projected parts are drawn.", analysis::max_detailed_groups);
  }
  return section;
}

}  // namespace flopworth::reports::html
