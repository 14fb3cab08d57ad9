// Identifies machines that appear under several host names, and checks that the results cover the
// expected hosts.

#include <algorithm>
#include <format>
#include <map>
#include <memory>
#include <ranges>
#include <set>

#include "analysis/acceptance/checks.hpp"
#include "common/names.hpp"
#include "results/formatting.hpp"

namespace flopworth::analysis {
namespace {

std::string get_short_name(const std::string& name) {
  return to_lower_case(name.substr(0, name.find('.')));
}

std::set<std::string> collect_host_names(const results::Results& results) {
  std::set<std::string> names(std::from_range,
                              results.hosts | std::views::transform(&HostInfo::name));
  names.insert_range(results.devices | std::views::transform(&DeviceInfo::host));
  return names;
}

// Groups the host names of one machine: they have one boot id or a GPU's UUID in common, differ
// only in letter case, or are the short and the only qualified form of a name.
class MachineIndex {
 public:
  explicit MachineIndex(const CheckContext& context) {
    for (const results::NamedResults& file : context.delivered) {
      names_.merge(collect_host_names(*file.results));
    }
    for (const std::string& name : names_) {
      parents_[name] = name;
      add_identifier("name " + to_lower_case(name), name);
      names_by_short_name_[get_short_name(name)].push_back(name);
    }
    for (const auto& [short_name, names] : names_by_short_name_) {
      if (std::ranges::count(names, true, [](auto& name) { return name.contains('.'); }) == 1) {
        std::ranges::for_each(names, [&](auto& name) { merge(name, names.front()); });
      }
    }
    for (const results::NamedResults& file : context.delivered) {
      for (const HostInfo& host : file.results->hosts) {
        if (!host.boot_id.empty()) {
          add_identifier("boot " + host.boot_id, host.name);
        }
      }
      // Some drivers report a UUID of zeros, and OpenCL's may follow from the PCI address alone.
      for (const DeviceInfo& device : file.results->devices) {
        if (device.backend == "cuda" && device.uuid.find_first_not_of('0') != std::string::npos) {
          add_identifier("gpu " + device.uuid, device.host);
        }
      }
    }
  }

  // The host names in all delivered files.
  const std::set<std::string>& get_names() const { return names_; }

  // The alphabetically first name of the machine that `name` belongs to.
  const std::string& find_machine(const std::string& name) const {
    auto entry = parents_.find(name);
    while (entry->second != entry->first) {
      entry = parents_.find(entry->second);
    }
    return entry->first;
  }

  // The delivered name that matches `expected`, or "". Either may be the short form of the other.
  std::string find_host(const std::string& expected) const {
    for (const std::string& name : {to_lower_case(expected), get_short_name(expected)}) {
      if (const auto host = owners_.find("name " + name); host != owners_.end()) {
        return host->second;
      }
    }
    const auto hosts = names_by_short_name_.find(to_lower_case(expected));
    return hosts != names_by_short_name_.end() ? hosts->second.front() : "";
  }

 private:
  void add_identifier(const std::string& identifier, const std::string& name) {
    merge(owners_.try_emplace(identifier, name).first->second, name);
  }

  void merge(const std::string& first, const std::string& second) {
    const auto [low, high] = std::minmax({find_machine(first), find_machine(second)});
    parents_[high] = low;
  }

  std::set<std::string> names_;
  std::map<std::string, std::string> parents_;  // a disjoint-set forest
  std::map<std::string, std::string> owners_;   // by identifier
  std::map<std::string, std::vector<std::string>> names_by_short_name_;
};

// A glob often puts the reference, or a copy of it, among the delivered files. Its hosts count as
// delivered only if a whole cluster is checked against its own median.
std::set<std::string> find_reference_only_hosts(const MachineIndex& machines,
                                                const CheckContext& context) {
  const results::Results& reference = context.reference;
  std::set<std::string> names = collect_host_names(reference);
  if (names.size() > 1 && names.size() == machines.get_names().size()) {
    return {};
  }
  const auto is_same_run = [&](const results::Results& other) {
    return other.start_time == reference.start_time &&
           other.command_line == reference.command_line &&
           std::ranges::equal(other.rows, reference.rows, {}, results::get_median_speed,
                              results::get_median_speed);
  };
  for (const results::NamedResults& file : context.delivered) {
    if (!is_same_run(*file.results)) {
      std::ranges::for_each(file.results->hosts, [&](auto& host) { names.erase(host.name); });
    }
  }
  std::erase_if(names, [&](auto& name) { return !machines.get_names().contains(name); });
  return names;
}

void check_host_count(std::size_t expected_count, const MachineIndex& machines,
                      const CheckContext& context) {
  const std::set<std::string> reference_only = find_reference_only_hosts(machines, context);
  std::set<std::string> delivered;
  for (const std::string& name : machines.get_names()) {
    if (!reference_only.contains(name)) {
      delivered.insert(machines.find_machine(name));
    }
  }
  if (delivered.size() < expected_count) {
    context.add_violation(
        {.check = "missing_host",
         .detail =
             std::format("{} missing: the results cover {}, and --expect-hosts is {}{}",
                         format_count(expected_count - delivered.size(), "host"), delivered.size(),
                         expected_count,
                         reference_only.empty() ? ""
                                                : ". The reference's own results do not count: " +
                                                      format_truncated_list(reference_only))});
  }
}

void check_host_names(const std::vector<std::string>& expected_names, const MachineIndex& machines,
                      const CheckContext& context) {
  std::map<std::string, std::string> expected_by_machine;
  for (const std::string& name : expected_names) {
    const std::string host = machines.find_host(name);
    if (host.empty()) {
      context.verdict.hosts[name].is_present = false;
      context.add_violation(
          {.check = "missing_host", .host = name, .detail = "no results file has this host"});
    } else if (const auto [first, is_new] =
                   expected_by_machine.try_emplace(machines.find_machine(host), name);
               !is_new) {
      context.verdict.hosts[host];  // an alias is not listed yet
      context.add_violation(
          {.check = "missing_host",
           .host = host,
           .detail = std::format("the results for {} and {} come from the same machine",
                                 first->second, name)});
    }
  }
}

using HostAliases =
    std::map<std::string, std::string>;  // from an alias to the name that replaces it

// Names that appear together in one file stay separate: they are containers or partitions of a
// machine, each with devices of its own. The reference's own results never complete a host's.
HostAliases find_host_aliases(const CheckContext& context) {
  const MachineIndex machines(context);
  std::set<std::string> partitioned_machines;
  for (const results::NamedResults& file : context.delivered) {
    std::set<std::string> seen;
    for (const std::string& name : collect_host_names(*file.results)) {
      if (const std::string& machine = machines.find_machine(name); !seen.insert(machine).second) {
        partitioned_machines.insert(machine);
      }
    }
  }
  const std::set<std::string> reference_only = find_reference_only_hosts(machines, context);
  std::map<std::string, std::string> first_names;  // by machine
  HostAliases aliases;
  for (const std::string& name : machines.get_names()) {
    const std::string& machine = machines.find_machine(name);
    if (partitioned_machines.contains(machine) || reference_only.contains(name)) {
      continue;
    }
    if (const auto [first, is_new] = first_names.try_emplace(machine, name); !is_new) {
      aliases[name] = first->second;
    }
  }
  return aliases;
}

results::Results rename_hosts(results::Results results, const HostAliases& aliases) {
  const auto rename_all = [&](auto& items, auto field) {
    for (auto& item : items) {
      if (const auto alias = aliases.find(item.*field); alias != aliases.end()) {
        item.*field = alias->second;
      }
    }
  };
  rename_all(results.hosts, &HostInfo::name);
  rename_all(results.backends, &BackendInfo::host);
  rename_all(results.devices, &DeviceInfo::host);
  rename_all(results.rows, &results::MeasurementResult::host);
  rename_all(results.rows, &results::MeasurementResult::peer);
  rename_all(results.summaries, &results::DeviceSummary::host);
  rename_all(results.ranks, &RankInfo::host);
  rename_all(results.burns, &results::BurnRecord::host);
  return results;
}

}  // namespace

std::vector<results::NamedResults> join_host_aliases(const CheckContext& context) {
  const HostAliases aliases = find_host_aliases(context);
  std::vector files(std::from_range, context.delivered);
  for (results::NamedResults& file : files) {
    if (std::ranges::any_of(collect_host_names(*file.results),
                            [&](const std::string& name) { return aliases.contains(name); })) {
      context.verdict.renamed_files.push_back(
          std::make_shared<const results::Results>(rename_hosts(*file.results, aliases)));
      file.results = context.verdict.renamed_files.back().get();
    }
  }
  return files;
}

void check_hosts(const ExpectedHosts& expected, const CheckContext& context) {
  const MachineIndex machines(context);
  for (const std::string& name : machines.get_names()) {
    if (const std::string& machine = machines.find_machine(name); machine != name) {
      context.add_violation({.check = "duplicate_host",
                             .host = name,
                             .detail = std::format("the same machine as {}; counted once", machine),
                             .is_fatal = false});
    }
  }
  if (expected.names.empty()) {
    check_host_count(expected.count, machines, context);
  } else {
    check_host_names(expected.names, machines, context);
  }
}

}  // namespace flopworth::analysis
