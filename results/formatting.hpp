// The names and labels by which results are shown and stored.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "common/formatting.hpp"
#include "results/results.hpp"

namespace flopworth::results {

// In the order of their enumerations.
inline constexpr std::array<std::string_view, 6> status_names{
    "ok", "unsupported", "wrong_result", "error", "crashed", "timeout"};
inline constexpr std::array<std::string_view, 3> kind_names{"cpu", "gpu", "accelerator"};
inline constexpr std::array<std::string_view, 3> origin_names{"measured", "imported", "estimated"};

std::string get_status_name(Status status);
std::string get_kind_name(DeviceKind kind);
std::string get_origin_name(Origin origin);

// "gemm nn fp32", without the parts that the result lacks.
std::string format_case_label(const MeasurementResult& result);

// "n001 cuda:0", "n001 - n002" for a link, or "64 ranks".
std::string format_location_label(const MeasurementResult& result);

}  // namespace flopworth::results
