#include "results/placement_warnings.hpp"

#include <format>
#include <set>
#include <string_view>

#include "common/formatting.hpp"

namespace flopworth::results {

std::vector<std::string> get_placement_warnings(const Results& results) {
  std::vector<std::string> warnings;
  const auto add_warning = [&](const std::set<std::string_view>& hosts, const char* text) {
    if (!hosts.empty()) {
      warnings.push_back(std::format("On {}, {}", format_truncated_list(hosts), text));
    }
  };
  const auto find_hosts = [&](bool RankInfo::* flag) {
    std::set<std::string_view> hosts;
    for (const RankInfo& rank : results.ranks) {
      if (rank.*flag) {
        hosts.insert(rank.host);
      }
    }
    return hosts;
  };
  const std::set<std::string_view> bound_hosts = find_hosts(&RankInfo::bound_to_one_core);
  std::set<std::string_view> partial_hosts;
  for (const HostInfo& host : results.hosts) {
    if (host.usable_cores < host.cores && !bound_hosts.contains(host.name)) {
      partial_hosts.insert(host.name);
    }
  }
  add_warning(bound_hosts,
              "ranks are bound to one core each while other cores are idle, so the CPU results "
              "understate the node. Use mpirun --bind-to none, or srun --cpus-per-task.");
  add_warning(partial_hosts,
              "the ranks use only some of the cores, so the CPU results understate the node. "
              "Allocate whole nodes.");
  add_warning(
      find_hosts(&RankInfo::oversubscribed),
      "the cores are oversubscribed, which lowers all results. Start at most one rank per core.");
  add_warning(find_hosts(&RankInfo::shares_device),
              "ranks share a GPU, so its result is the total over those ranks.");
  return warnings;
}

}  // namespace flopworth::results
