// The data of `flopworth report`: results files and, with quotes, their performance per cost.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/comparison/value_for_money.hpp"
#include "results/device_results.hpp"
#include "results/named_results.hpp"

namespace flopworth::analysis {

struct Report {
  std::vector<results::NamedResults> files;
  std::optional<ValueForMoney> value;
};

// File names without directories, since reports are shared. Duplicates get their position in
// `paths`: "results.json (file 2)".
std::vector<std::string> make_display_names(std::span<const std::string> paths);

// The caveats that apply to all rows of a device: "the run is incomplete".
std::vector<std::string> format_device_caveats(const results::NamedResults& file,
                                               const results::DeviceResults& device);

// Whether `row` is a peak-flops row during which the device's clock was sampled.
bool has_measured_clock(const results::MeasurementResult& row);

// The rate while the clock was sampled, divided by the nominal peak at that clock.
std::optional<double> compute_fraction_of_clock_peak(const DeviceInfo& device,
                                                     const results::MeasurementResult& row);

}  // namespace flopworth::analysis
