// Decides whether a measured device is the model that a quote or another results file names.
#pragma once

#include <cstdint>
#include <string_view>

#include "common/inventory.hpp"

namespace flopworth::analysis {

class HardwareCatalogue;

// `unverified` if the device's name identifies no model, and nothing else contradicts the match.
enum class ModelMatch : std::uint8_t { different, unverified, same };

ModelMatch match_quoted_model(std::string_view quoted_name, const DeviceInfo& device,
                              const HardwareCatalogue& catalogue);

// For two devices as their drivers report them.
ModelMatch match_reported_models(const DeviceInfo& first, const DeviceInfo& second);

// The number of devices that one purchased GPU appears as. `name` is the quote's or the driver's.
unsigned get_devices_per_module(std::string_view name, const DeviceInfo& device);

}  // namespace flopworth::analysis
