// The sections on measured devices, shared by the pages of `decide` and `report`.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/comparison/device_groups.hpp"
#include "reports/document/document.hpp"

namespace flopworth::reports::html {

Section make_inventory_section(const analysis::DeviceInventory& devices);
Section make_rates_section(const analysis::DeviceInventory& devices,
                           std::span<const ProxyBenchmark> proxies);
Section make_slowest_section(const analysis::DeviceInventory& devices);
Section make_failures_section(const analysis::DeviceInventory& devices);
Section make_transfers_section(const analysis::DeviceInventory& devices);
Section make_sweeps_section(const analysis::DeviceInventory& devices);
Section make_api_section(const analysis::DeviceInventory& devices);
Section make_all_results_section(const analysis::DeviceInventory& devices);

// Warnings about failed, contended, partial, imported and omitted results.
std::vector<std::string> format_device_warnings(const analysis::DeviceInventory& devices);

// "211 GFLOP/s", with a no-break space.
std::string format_with_unit(double value, const results::MeasurementResult& row);

// Summarizes the unmeasured rows: "timeout (2)", "imported 74.1 GB/s".
std::string format_unmeasured(const analysis::GroupMeasurement& measurement);

}  // namespace flopworth::reports::html
