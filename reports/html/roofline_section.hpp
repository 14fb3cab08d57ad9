// The section with the roofline charts.
#pragma once

#include <span>

#include "analysis/comparison/device_groups.hpp"
#include "analysis/hardware/part.hpp"
#include "reports/document/document.hpp"

namespace flopworth::reports::html {

// One chart per measured device group, then one per projected part.
Section make_rooflines_section(const analysis::DeviceInventory& devices,
                               std::span<const analysis::Part* const> projected,
                               std::span<const ProxyBenchmark> proxies);

}  // namespace flopworth::reports::html
