// Checks each delivered host's devices against the reference node and against other devices of the
// same model.

#include <algorithm>
#include <format>
#include <map>
#include <ranges>
#include <set>
#include <tuple>
#include <unordered_set>

#include "analysis/acceptance/checks.hpp"
#include "analysis/acceptance/hardware_checks.hpp"
#include "analysis/acceptance/matching.hpp"
#include "analysis/acceptance/reference_node.hpp"
#include "results/formatting.hpp"

namespace flopworth::analysis {
namespace {

// Whether the row's presence depends on the host's division among ranks, or on a compiler.
bool is_optional_measurement(const results::MeasurementResult& reference_row,
                             const DeviceInfo& device) {
  const std::string base_case = get_base_case(reference_row.case_name);
  return reference_row.benchmark == results::benchmark_name::co_execution ||
         reference_row.benchmark == "kernel-compile" || base_case == "device-to-device" ||
         base_case == "numa" || (reference_row.in_cache && device.kind == DeviceKind::cpu);
}

// Whether the row is bound by a resource that a host's devices share: memory, PCIe or cores.
bool uses_shared_resource(const results::MeasurementResult& row, const DeviceInfo& device) {
  return device.kind == DeviceKind::cpu || device.shares_host_memory ||
         row.benchmark == results::benchmark_name::transfer ||
         row.benchmark == results::benchmark_name::launch_latency ||
         row.benchmark == results::benchmark_name::co_execution ||
         row.benchmark == "stream-offload" || row.benchmark == "kernel-compile";
}

// A device with its rows from all the files.
struct DeliveredDevice {
  const DeviceInfo* info = nullptr;
  std::vector<results::DeviceResults> descriptions;  // one from each file that lists it
  std::vector<const results::MeasurementResult*> rows;
  unsigned link_width = 0;          // the narrowest seen
  double loaded_gigatransfers = 0;  // the lowest of its burns' link speeds

  void record_link_width(unsigned width) {
    link_width = width > 0 && (link_width == 0 || width < link_width) ? width : link_width;
  }
};

using DeliveredDevices = std::vector<DeliveredDevice>;

class DeviceChecker {
 public:
  explicit DeviceChecker(const CheckContext& context)
      : context_(context), verdict_(context.verdict), reference_(context.reference) {
    std::ranges::for_each(context.delivered,
                          [&](const results::NamedResults& file) { add_file(file); });
  }

  void run() {
    for (auto& [name, host] : verdict_.hosts) {
      DeliveredDevices& devices = hosts_[name];
      std::ranges::sort(devices, {}, [](const DeliveredDevice& device) {
        return std::tuple(device.info->backend, device.info->id.size(), device.info->id);
      });
      const std::vector infos(std::from_range,
                              devices | std::views::transform(&DeliveredDevice::info));
      host.devices.append_range(infos | std::views::transform(&DeviceInfo::id));
      for (const auto& [device_class, reference_devices] : reference_.devices) {
        check_device_count(name, infos, device_class, "");
      }
      std::map<DeviceClass, std::size_t> indices;
      for (const DeliveredDevice& device : devices) {
        if (const auto reference_devices = reference_.devices.find(get_device_class(*device.info));
            reference_devices != reference_.devices.end()) {
          const ReferenceDevice& reference_device = reference_devices->second[std::min(
              indices[reference_devices->first]++, reference_devices->second.size() - 1)];
          check_hardware(device, *reference_device.info);
          check_speeds(device, reference_device, host);
        }
      }
    }
    check_against_peers();
  }

 private:
  DeliveredDevice& get_or_add_device(const DeviceInfo& info) {
    DeliveredDevices& devices = hosts_[info.host];
    const auto [entry, is_new] = device_indices_.try_emplace({info.host, info.id}, devices.size());
    return is_new ? devices.emplace_back(DeliveredDevice{&info}) : devices[entry->second];
  }

  void add_file(const results::NamedResults& file) {
    std::map<std::string, std::vector<const DeviceInfo*>> devices_by_host;
    for (const results::DeviceResults& results : results::group_by_device(*file.results)) {
      DeliveredDevice& device = get_or_add_device(*results.device);
      device.rows.append_range(results.rows);
      device.record_link_width(results.device->link_width);
      device.descriptions.push_back({results.host, results.device});
      verdict_.hosts[results.device->host];
      devices_by_host[results.device->host].push_back(results.device);
    }
    for (const results::BurnRecord& burn : file.results->burns) {
      if (const auto entry = device_indices_.find({burn.host, burn.device});
          entry != device_indices_.end()) {
        DeliveredDevice& device = hosts_[burn.host][entry->second];
        device.record_link_width(burn.link_width);
        if (burn.link_gigatransfers > 0 &&
            (device.loaded_gigatransfers == 0 ||
             burn.link_gigatransfers < device.loaded_gigatransfers)) {
          device.loaded_gigatransfers = burn.link_gigatransfers;
        }
      }
    }
    // A GPU may have dropped out between one file's run and another's.
    for (const BackendInfo& backend : file.results->backends) {
      for (const auto& [device_class, reference_devices] : reference_.devices) {
        if (device_class.first == backend.name && !backend.host.empty()) {
          check_device_count(backend.host, devices_by_host[backend.host], device_class,
                             std::format(", in {}{}{}", file.name,
                                         backend.reason.empty() ? "" : ": ", backend.reason));
        }
      }
    }
    for (const HostInfo& host : file.results->hosts) {
      if (reference_.host != nullptr) {
        add_unique_violations(check_host_hardware(host, *reference_.host));
      }
    }
  }

  // Every file repeats the hardware description, so the same violation can come several times.
  void add_unique_violations(const std::vector<AcceptanceViolation>& violations) {
    for (const AcceptanceViolation& violation : violations) {
      if (reported_hardware_.emplace(violation.host, violation.device, violation.detail).second) {
        context_.add_violation(violation);
      }
    }
  }

  void check_device_count(const std::string& host, std::vector<const DeviceInfo*> found,
                          const DeviceClass& device_class, const std::string& detail_suffix) {
    std::erase_if(
        found, [&](const DeviceInfo* device) { return get_device_class(*device) != device_class; });
    const std::vector<ReferenceDevice>& reference_devices = reference_.devices.at(device_class);
    if (found.size() >= reference_devices.size() ||
        !reported_missing_devices_.emplace(host, device_class).second) {
      return;
    }
    // A driver renumbers the cards that it finds, so PCI addresses identify a missing one better
    // than ids.
    const auto find_missing = [&](std::string DeviceInfo::* field) {
      std::vector<const DeviceInfo*> missing;
      for (const ReferenceDevice& reference_device : reference_devices) {
        if (!std::ranges::contains(found, reference_device.info->*field, field)) {
          missing.push_back(reference_device.info);
        }
      }
      return missing;
    };
    std::vector<const DeviceInfo*> missing = find_missing(&DeviceInfo::pci_address);
    const bool by_address = missing.size() == reference_devices.size() - found.size() &&
                            !missing.front()->pci_address.empty();
    missing = by_address ? missing : find_missing(&DeviceInfo::id);
    missing.resize(reference_devices.size() - found.size(), reference_devices.back().info);
    for (const DeviceInfo* device : missing) {
      context_.add_violation(
          {.check = "missing_device",
           .host = host,
           .device = device->id,
           .detail = std::format(
               "{}{} is missing: {} finds {} of the reference's {}{}", device->name,
               by_address ? " at " + device->pci_address : "", device_class.first, found.size(),
               format_count(reference_devices.size(), results::get_kind_name(device_class.second)),
               detail_suffix)});
    }
  }

  void add_device_violation(const DeliveredDevice& device, const char* check,
                            const std::string& detail, bool is_fatal = true) {
    context_.add_violation({.check = check,
                            .host = device.info->host,
                            .device = device.info->id,
                            .detail = detail,
                            .is_fatal = is_fatal});
  }

  void check_link_width(const DeliveredDevice& device, unsigned expected_width,
                        const char* baseline_name) {
    if (device.link_width > 0 && device.link_width < expected_width &&
        reported_narrow_links_.insert(device.info).second) {
      add_device_violation(
          device, "narrow_link",
          std::format("the PCIe link{}{} is x{} ({}: x{}); check the slot and the riser",
                      device.info->pci_address.empty() ? "" : " at ", device.info->pci_address,
                      device.link_width, baseline_name, expected_width));
    }
  }

  void check_hardware(const DeliveredDevice& device, const DeviceInfo& reference_device) {
    check_link_width(device, reference_device.link_width, "reference");
    if (device.link_width == 0 && reference_device.link_width > 0) {
      add_device_violation(device, "narrow_link",
                           "the PCIe link width is unknown, so it is not checked", false);
    }
    if (device.loaded_gigatransfers > 0 &&
        device.loaded_gigatransfers < reference_device.link_gigatransfers) {
      add_device_violation(
          device, "narrow_link",
          std::format("the PCIe link ran at {:g} GT/s under load (reference: {:g} GT/s)",
                      device.loaded_gigatransfers, reference_device.link_gigatransfers));
    }
    for (const results::DeviceResults& description : device.descriptions) {
      add_unique_violations(check_device_hardware(*description.device, reference_device));
      if (description.device->backend == "cpu") {
        add_unique_violations(check_core_coverage(description));
      }
    }
  }

  // A reference that was measured on fewer cores than the delivery sets too low a limit.
  std::vector<AcceptanceViolation> check_core_coverage(const results::DeviceResults& cpu) const {
    std::vector<AcceptanceViolation> violations;
    if (const std::string coverage = results::describe_partial_coverage(cpu); !coverage.empty()) {
      violations.push_back({"partly_measured", cpu.device->host, cpu.device->id, "",
                            "measured on only " + coverage, std::nullopt, false});
    }
    if (const std::string coverage =
            results::describe_partial_coverage({reference_.host, cpu.device});
        !coverage.empty() && cpu.host != nullptr) {
      const bool is_fatal = results::get_usable_core_count(*reference_.host) <
                            (1 - verdict_.tolerance) * results::get_usable_core_count(*cpu.host);
      violations.push_back(
          {.check = "weak_reference",
           .detail = std::format("the reference's CPU was measured on only {}{}", coverage,
                                 is_fatal ? ", and the delivery on more" : ""),
           .is_fatal = is_fatal});
    }
    return violations;
  }

  void check_speeds(const DeliveredDevice& device, const ReferenceDevice& reference_device,
                    HostVerdict& host) {
    std::map<results::MeasurementKey, std::vector<const results::MeasurementResult*>> by_key;
    for (const results::MeasurementResult* row : device.rows) {
      by_key[results::get_measurement_key(*row)].push_back(row);
    }
    for (const auto& [key, reference_row] : reference_device.reference_rows) {
      const std::vector<const results::MeasurementResult*> rows =
          find_nearest_size(*reference_row, by_key[key], context_.proxies);
      // check_file reports failed rows.
      if (!is_optional_measurement(*reference_row, *device.info) &&
          std::ranges::none_of(rows, [](auto* row) {
            return results::is_measured(*row) || results::is_failure(row->status);
          })) {
        const bool has_reason = !rows.empty() && !rows.front()->reason.empty();
        add_device_violation(
            device, "missing_result",
            format_measurement_label(*reference_row) +
                (has_reason ? " is unsupported: " + rows.front()->reason : " was not measured"));
      }
      for (const results::MeasurementResult* row : rows) {
        if (results::is_measured(*row)) {
          check_speed(*row, *reference_row, *device.info, host);
        }
      }
    }
  }

  void check_speed(const results::MeasurementResult& row,
                   const results::MeasurementResult& reference_row, const DeviceInfo& device,
                   HostVerdict& host) {
    const results::MedianInterval& metric = get_comparable_metric(row, reference_row);
    const double reference_speed =
        results::to_speed(reference_row, get_comparable_metric(reference_row, row).median);
    if (row.unit != reference_row.unit) {
      context_.add_violation(
          {"missing_result", row.host, row.device, "",
           std::format("{} is in {}, but the reference is in {}", format_measurement_label(row),
                       row.unit, reference_row.unit)});
      return;
    }
    const double ratio = results::to_speed(row, metric.median) / reference_speed;
    host.worst_ratio = std::min(host.worst_ratio.value_or(ratio), ratio);
    ++verdict_.compared_count;
    if (ratio < 1 - verdict_.tolerance - 1e-9 && reported_slow_rows_.insert(&row).second) {
      context_.add_speed_violation("slow", row, metric, reference_speed, "the reference speed");
    }
    // `metric` is the isolated one. Under concurrent load the device must still reach the reference
    // speed, or its share of it if the resource is shared.
    if (row.resident && &metric != &row.resident->metric && !reported_slow_rows_.contains(&row)) {
      const bool is_shared = uses_shared_resource(row, device);
      const double expected =
          is_shared ? reference_speed / row.concurrent_devices : reference_speed;
      if (results::get_median_speed(row) < (1 - verdict_.tolerance - 1e-9) * expected) {
        reported_slow_rows_.insert(&row);
        context_.add_speed_violation(
            "slow_together", row, row.resident->metric, expected,
            is_shared ? "its share of the reference speed" : "the reference speed");
      }
    }
  }

  void check_against_peers() {
    std::map<std::string, std::vector<const DeliveredDevice*>> devices_by_model;
    for (const auto& [name, devices] : hosts_) {
      for (const DeliveredDevice& device : devices) {
        devices_by_model[device.info->backend + "|" + device.info->name].push_back(&device);
      }
    }
    for (const auto& [name, peers] : devices_by_model) {
      using GroupKey = std::tuple<results::MeasurementKey, std::uint64_t, bool, unsigned>;
      std::map<GroupKey, std::vector<const results::MeasurementResult*>> groups;
      std::map<std::string_view, std::vector<double>> widths;  // by slot, since slots may differ
      for (const DeliveredDevice* device : peers) {
        widths[device->info->id].push_back(device->link_width);
        for (const results::MeasurementResult* row : device->rows) {
          if (results::is_measured(*row)) {
            groups[{results::get_measurement_key(*row), get_grouping_size(*row), row->in_cache,
                    std::max(row->concurrent_devices, 1U)}]
                .push_back(row);
          }
        }
      }
      check_peer_link_widths(peers, widths);
      std::ranges::for_each(groups, [&](const auto& group) { check_outliers(group.second); });
    }
  }

  void check_peer_link_widths(const std::vector<const DeliveredDevice*>& peers,
                              const std::map<std::string_view, std::vector<double>>& widths) {
    std::map<std::string_view, unsigned> typical_widths;
    for (const auto& [id, slot_widths] : widths) {
      typical_widths[id] = static_cast<unsigned>(PeerBaseline(slot_widths, 0.5).speed);
    }
    for (const DeliveredDevice* device : peers) {
      check_link_width(*device, typical_widths[device->info->id], "other hosts");
    }
  }

  void check_outliers(const std::vector<const results::MeasurementResult*>& rows) {
    const std::vector<double> speeds = get_median_speeds(rows);
    const PeerBaseline baseline(speeds, 0.5);
    for (std::size_t i = 0; i < rows.size() && rows.size() >= 3; ++i) {
      if (baseline.is_outlier(speeds[i], verdict_.tolerance / 2) &&
          !reported_slow_rows_.contains(rows[i])) {
        context_.add_speed_violation("outlier", *rows[i], get_comparable_metric(*rows[i], *rows[i]),
                                     baseline.speed, "the other devices' speed",
                                     baseline.is_outlier(speeds[i], verdict_.tolerance));
      }
    }
  }

  const CheckContext& context_;
  Acceptance& verdict_;
  ReferenceNode reference_;
  std::map<std::string, DeliveredDevices> hosts_;
  // By host and device id.
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> device_indices_;
  // These keep a violation from being reported twice.
  std::set<std::tuple<std::string, std::string, std::string>> reported_hardware_;
  std::set<std::pair<std::string, DeviceClass>> reported_missing_devices_;
  std::unordered_set<const DeviceInfo*> reported_narrow_links_;
  std::unordered_set<const results::MeasurementResult*> reported_slow_rows_;
};

}  // namespace

void check_devices(const CheckContext& context) { DeviceChecker(context).run(); }

}  // namespace flopworth::analysis
