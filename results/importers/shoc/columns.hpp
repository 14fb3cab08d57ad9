// Maps SHOC's columns to benchmarks, according to the source of SHOC 1.1.5.
#pragma once

#include <optional>
#include <string_view>

#include "results/results.hpp"

namespace flopworth::results::shoc {

// The benchmark of a column that has no flopworth equivalent. The column name becomes the case.
inline constexpr std::string_view fallback_benchmark = "shoc";

// A row with the column's benchmark, case, precision, unit and caveats, but no device or value.
// Absent for a column that SHOC does not write.
std::optional<MeasurementResult> make_column_row(std::string_view column);

}  // namespace flopworth::results::shoc
