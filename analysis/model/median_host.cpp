#include "analysis/model/median_host.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace flopworth::analysis {

std::optional<std::string> find_median_host(const std::vector<results::DeviceResults>& devices) {
  struct HostScore {
    std::set<std::pair<std::string_view, std::string_view>> devices;
    std::size_t row_count = 0;
    double log_speed_sum = 0;
  };
  std::map<std::string_view, HostScore> hosts;
  for (const results::DeviceResults& device : devices) {
    HostScore& host = hosts[device.device->host];
    host.devices.emplace(device.device->id, device.device->name);
    for (const results::MeasurementResult* row : device.rows) {
      if (const double speed = results::get_median_speed(*row); speed > 0) {
        ++host.row_count;
        host.log_speed_sum += std::log(speed);
      }
    }
  }
  // Sums over different rows are not comparable, so a host with a failed measurement is excluded.
  std::size_t max_row_count = 0;
  for (const auto& [name, host] : hosts) {
    if (host.devices != hosts.begin()->second.devices) {
      return std::nullopt;
    }
    max_row_count = std::max(max_row_count, host.row_count);
  }
  std::vector<std::pair<double, std::string_view>> ranking;
  for (const auto& [name, host] : hosts) {
    if (host.row_count == max_row_count) {
      ranking.emplace_back(host.log_speed_sum, name);
    }
  }
  std::ranges::sort(ranking);
  return std::string(ranking.at((ranking.size() - 1) / 2).second);
}

}  // namespace flopworth::analysis
