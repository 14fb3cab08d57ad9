#include "results/formatting.hpp"

#include <utility>

namespace flopworth::results {

std::string get_status_name(Status status) {
  return std::string(status_names.at(std::to_underlying(status)));
}

std::string get_kind_name(DeviceKind kind) {
  return std::string(kind_names.at(std::to_underlying(kind)));
}

std::string get_origin_name(Origin origin) {
  return std::string(origin_names.at(std::to_underlying(origin)));
}

std::string format_case_label(const MeasurementResult& result) {
  std::string label = result.benchmark;
  for (const std::string& part : {result.case_name, result.precision}) {
    label += part.empty() ? "" : " " + part;
  }
  return label;
}

std::string format_location_label(const MeasurementResult& result) {
  if (!result.peer.empty()) {
    return result.host + " - " + result.peer;
  }
  return is_distributed(result) && result.rank_count > 0 ? format_count(result.rank_count, "rank")
                                                         : result.host + " " + result.device;
}

}  // namespace flopworth::results
