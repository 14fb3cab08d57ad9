#include "harness/worker/discovery.hpp"

#include <algorithm>
#include <format>

#include "backends/host/topology.hpp"
#include "backends/modules.hpp"
#include "common/join.hpp"
#include "harness/output/provenance.hpp"

namespace flopworth::harness {
namespace {

class BackendProber {
 public:
  BackendProber(Inventory& inventory, std::string backend, Seconds timeout, SubDevices sub_devices)
      : inventory_(inventory),
        backend_(std::move(backend)),
        timeout_(timeout),
        sub_devices_(sub_devices) {}

  BackendInfo probe() {
    const std::size_t initial_device_count = inventory_.devices.size();
    WorkerClient worker({backend_}, timeout_);
    const WorkerResult<std::size_t> count = worker.send_request(DeviceCountRequest{});
    const auto list_settings = backends::get_backend_capabilities(backend_).list_driver_settings;
    const std::vector<std::string> driver_settings =
        list_settings != nullptr ? list_settings() : std::vector<std::string>();
    if (!count && results::is_failure(count.error().status) && driver_settings.size() > 1) {
      // One faulty driver must not hide the devices of the others.
      for (const std::string& setting : driver_settings) {
        WorkerClient single_driver_worker({backend_, setting}, timeout_);
        add_devices(single_driver_worker, single_driver_worker.send_request(DeviceCountRequest{}));
      }
    } else {
      add_devices(worker, count);
    }
    return {.host = inventory_.host.name,
            .name = backend_,
            .available = inventory_.devices.size() > initial_device_count,
            .reason = join(reasons_, "; ")};
  }

 private:
  // Records `error` if it is a failure, and returns its text without directory names.
  std::string record_error(const std::string& subject, const WorkerError& error) {
    std::string text =
        strip_directories(subject.empty() ? error.reason : subject + ": " + error.reason);
    if (results::is_failure(error.status)) {
      inventory_.failures.push_back(backend_ + ": " + text);
    }
    return text;
  }

  void add_devices(WorkerClient& worker, const WorkerResult<std::size_t>& count) {
    if (!count) {
      reasons_.push_back(record_error(worker.get_drivers().environment_setting, count.error()));
      return;
    }
    const std::size_t first_number = next_number_;
    for (std::size_t index = 0; index < *count; ++index) {
      add_device(worker, index, std::format("{}:{}", backend_, next_number_++), "");
    }
    if (sub_devices_ == SubDevices::omitted || *count == 0) {
      return;
    }
    const auto parents = worker.send_request(PartitionParentsRequest{});
    if (!parents) {
      reasons_.push_back(record_error("sub-devices", parents.error()));
      return;
    }
    std::size_t index = *count;
    std::map<std::size_t, int> partition_counts;
    for (const std::size_t parent : *parents) {
      const std::string parent_id = std::format("{}:{}", backend_, first_number + parent);
      add_device(worker, index++, std::format("{}.{}", parent_id, partition_counts[parent]++),
                 parent_id);
    }
  }

  void add_device(WorkerClient& worker, std::size_t index, const std::string& id,
                  const std::string& parent_id) {
    WorkerResult<DeviceInfo> device = worker.send_request(DeviceInfoRequest{index});
    if (!device) {
      inventory_.has_open_error =
          inventory_.has_open_error || device.error().status == results::Status::error;
      reasons_.push_back(record_error(id, device.error()));
      return;
    }
    device->host = inventory_.host.name;
    device->id = id;
    device->part_of = parent_id.empty() ? device->part_of : parent_id;
    add_libraries(worker, index, *device);
    inventory_.devices.push_back(*device);
    inventory_.locations[id] = {worker.get_drivers(), index};
  }

  void add_libraries(WorkerClient& worker, std::size_t index, DeviceInfo& device) {
    for (const backends::LibraryModule& module : backends::get_library_modules()) {
      if (module.backend != backend_) {
        continue;
      }
      const auto version =
          worker.send_request(LibraryVersionRequest{index, module.variant, module.operation});
      LibraryInfo& library = device.libraries.emplace_back(
          module.variant, module.operation, version.has_value(), version.value_or(""));
      if (!version) {
        library.reason = record_error(
            results::is_failure(version.error().status) ? module.variant : "", version.error());
      }
    }
  }

  Inventory& inventory_;
  std::string backend_;
  Seconds timeout_;
  SubDevices sub_devices_;
  std::size_t next_number_ = 0;
  std::vector<std::string> reasons_;
};

// A vendor-neutral API reports neither a GPU's lane count nor its memory clock nor, on NVIDIA, its
// last-level cache. They are copied from the same GPU under its vendor's backend.
void copy_shared_properties(std::vector<DeviceInfo>& devices) {
  for (DeviceInfo& device : devices) {
    for (const DeviceInfo& other : devices) {
      if (backends::get_backend_capabilities(device.backend).is_vendor_neutral &&
          !backends::get_backend_capabilities(other.backend).is_vendor_neutral &&
          !backends::is_native(other) && !is_sub_device(device) &&
          is_same_hardware(device, other)) {
        device.nominal_fp32_gigaflops = other.nominal_fp32_gigaflops;
        device.nominal_fp64_gigaflops = other.nominal_fp64_gigaflops;
        device.nominal_memory_gigabytes = other.nominal_memory_gigabytes;
        device.cache_bytes = other.cache_bytes;
        device.usable_memory_bytes = other.usable_memory_bytes;
      }
    }
  }
}

}  // namespace

Inventory discover_devices(std::span<const std::string> backends, Seconds timeout,
                           SubDevices sub_devices) {
  Inventory inventory{.host = backends::describe_host()};
  for (const std::string& backend : backends) {
    inventory.backends.push_back(BackendProber(inventory, backend, timeout, sub_devices).probe());
  }
  copy_shared_properties(inventory.devices);
  return inventory;
}

}  // namespace flopworth::harness
