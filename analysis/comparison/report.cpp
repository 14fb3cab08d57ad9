#include "analysis/comparison/report.hpp"

#include <filesystem>
#include <format>
#include <map>

namespace flopworth::analysis {

std::vector<std::string> format_device_caveats(const results::NamedResults& file,
                                               const results::DeviceResults& device) {
  std::vector<std::string> caveats;
  if (const std::string coverage = results::describe_partial_coverage(device); !coverage.empty()) {
    caveats.push_back("measured on only " + coverage);
  }
  if (!file.results->complete) {
    caveats.emplace_back("the run is incomplete");
  }
  return caveats;
}

bool has_measured_clock(const results::MeasurementResult& row) {
  return row.benchmark == results::benchmark_name::peak_flops && row.resident &&
         row.fraction_of_nominal && row.energy && row.energy->clock_mhz > 0;
}

std::optional<double> compute_fraction_of_clock_peak(const DeviceInfo& device,
                                                     const results::MeasurementResult& row) {
  if (!has_measured_clock(row) || device.clock_mhz <= 0) {
    return std::nullopt;
  }
  const results::Energy energy = row.energy.value_or(results::Energy{});
  const double nominal = results::get_median_speed(row) / row.fraction_of_nominal.value_or(1);
  return energy.watts * energy.work_per_joule / (nominal * energy.clock_mhz / device.clock_mhz);
}

std::vector<std::string> make_display_names(std::span<const std::string> paths) {
  std::vector<std::string> names;
  std::map<std::string, std::size_t> counts;
  for (const std::string& path : paths) {
    ++counts[names.emplace_back(std::filesystem::path(path).filename())];
  }
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (counts[names[index]] > 1) {
      names[index] += std::format(" (file {})", index + 1);
    }
  }
  return names;
}

}  // namespace flopworth::analysis
