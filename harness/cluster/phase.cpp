#include "harness/cluster/phase.hpp"

#include <array>
#include <cstdlib>
#include <format>

#include "backends/modules.hpp"

namespace flopworth::harness {

std::vector<Phase> plan_phases(ClusterJob& job, RankInventory& rank_inventory,
                               const Selection& selection) {
  std::vector<Phase> phases;
  for (const std::string& backend : selection.backends) {
    for (const bool is_cpu : {false, true}) {
      std::vector<std::size_t> device_indices;
      for (std::size_t i = 0; i < rank_inventory.get_host_devices().size(); ++i) {
        const DeviceInfo& device = rank_inventory.get_host_devices()[i];
        if (device.backend == backend && (device.kind == DeviceKind::cpu) == is_cpu &&
            rank_inventory.is_selected(device)) {
          device_indices.push_back(i);
        }
      }
      std::vector<std::optional<DeviceAssignment>> assignments =
          rank_inventory.assign_rank_devices(device_indices);
      std::array round_counts{static_cast<double>(assignments.size())};
      job.get_world().all_reduce_max(round_counts, backends::WaitPolicy::sleep);
      assignments.resize(static_cast<std::size_t>(round_counts[0]));
      for (const std::optional<DeviceAssignment>& assignment : assignments) {
        phases.push_back({backend, &assignment == assignments.data(), assignment,
                          job.get_world().all_gather(assignment ? assignment->device.id : "")});
      }
    }
  }
  return phases;
}

backends::Device& DeviceCache::open_device(const DeviceAssignment& assignment) {
  if (device_ && id_ == assignment.device.id) {
    return *device_;
  }
  device_.reset();
  const DriverSelection& required = assignment.location.drivers;
  auto& [drivers, backend] = backends_[required.backend];
  if (!backend) {
    // A setting means that discovery found another driver that must not be loaded.
    if (const std::size_t equals = required.environment_setting.find('=');
        equals != std::string::npos) {
      ::setenv(required.environment_setting.substr(0, equals).c_str(),
               &required.environment_setting[equals + 1], 1);
    }
    drivers = required;
    backend = backends::open_backend(drivers.backend);
  }
  if (drivers != required) {
    throw std::runtime_error(
        std::format("a {} driver is faulty, so a rank can load only one of the others; remove the "
                    "faulty driver",
                    required.backend));
  }
  device_ = backend->open(assignment.location.index);
  id_ = assignment.device.id;
  return *device_;
}

}  // namespace flopworth::harness
