#include "reports/document/part_table.hpp"

#include <format>

#include "results/formatting.hpp"

namespace flopworth::reports {
namespace {

std::string format_specification(const std::optional<double>& value) {
  if (!value) {
    return "-";
  }
  return *value >= 1000 ? format_integer(*value) : std::format("{:.4g}", *value);
}

}  // namespace

std::vector<TableColumn> make_part_columns() {
  return {{"Part"},      {"Kind"},       {"FP32 GFLOP/s", true}, {"FP64 GFLOP/s", true},
          {"GiB", true}, {"GB/s", true}, {"Link GB/s", true},    {"TDP W", true}};
}

std::vector<std::string> make_part_cells(const analysis::Part& part) {
  return {part.name,
          results::get_kind_name(part.kind),
          format_specification(part.fp32_gflops),
          format_specification(part.fp64_gflops),
          format_specification(part.memory_gib),
          format_specification(part.memory_gb_per_s),
          format_specification(part.link_gb_per_s),
          format_specification(part.tdp_watts)};
}

std::vector<std::string> format_part_sources(const analysis::Part& part) {
  std::vector<std::string> sources;
  if (!part.user_file.empty()) {
    sources.push_back(part.user_file);
  }
  for (const auto& [url, access_date] : part.sources) {
    sources.push_back(access_date.empty() ? url : std::format("{} (opened {})", url, access_date));
  }
  return sources;
}

}  // namespace flopworth::reports
