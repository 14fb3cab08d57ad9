#include "cli/commands/devices.hpp"

#include <format>
#include <nlohmann/json.hpp>

#include "backends/modules.hpp"
#include "common/files.hpp"
#include "harness/common/logging.hpp"
#include "harness/worker/discovery.hpp"
#include "reports/text/text_table.hpp"
#include "results/formatting.hpp"

namespace flopworth::cli {
namespace {

std::string format_device(const DeviceInfo& device) {
  const std::string heading = std::format("\n{}  {} ({})\n", device.id, make_printable(device.name),
                                          results::get_kind_name(device.kind));
  reports::TextTable properties({{}, {}});
  const auto add_property = [&](const std::string& name, bool is_known, const std::string& value) {
    if (is_known) {
      properties.add_row({name, value});
    }
  };
  add_property(
      "part of", !device.part_of.empty(),
      device.part_of + (is_sub_device(device) ? "; measured only if --device names it" : ""));
  if (is_sub_device(device)) {
    add_property("compute units", true, std::to_string(device.compute_units));
    return heading + properties.render(2);
  }
  add_property("architecture", !device.architecture.empty(), device.architecture);
  add_property("driver", !device.driver.empty(), device.driver);
  add_property(
      "compute units", true,
      std::format("{}{}", device.compute_units,
                  device.clock_mhz > 0 ? std::format(" at {:.0f} MHz", device.clock_mhz) : ""));
  add_property("nominal peak", device.nominal_fp32_gigaflops > 0,
               std::format("{} GFLOP/s in FP32, {} in FP64",
                           format_significant(device.nominal_fp32_gigaflops),
                           format_significant(device.nominal_fp64_gigaflops)));
  add_property("FP64", !device.has_fp64, "none");
  add_property(
      "memory", true,
      std::format("{}, {} usable, {} in one allocation", format_binary_size(device.memory_bytes),
                  format_binary_size(device.usable_memory_bytes),
                  format_binary_size(device.max_allocation_bytes)));
  add_property("nominal bandwidth", device.nominal_memory_gigabytes > 0,
               format_significant(device.nominal_memory_gigabytes) + " GB/s");
  add_property("last-level cache", device.cache_bytes > 0, format_binary_size(device.cache_bytes));
  add_property("groups", device.max_group_size > 0,
               std::format("up to {} work-items and {} of local memory", device.max_group_size,
                           format_binary_size(device.local_memory_bytes)));
  add_property("link", device.link_width > 0,
               std::format("PCIe x{} at up to {:g} GT/s, {}", device.link_width,
                           device.link_gigatransfers, device.pci_address));
  for (const LibraryInfo& library : device.libraries) {
    properties.add_row({std::format("{} ({})", library.variant, library.operation),
                        library.available ? library.version : "unavailable: " + library.reason});
  }
  return heading + properties.render(2);
}

std::string format_inventory(const harness::Inventory& inventory) {
  const HostInfo& host = inventory.host;
  std::string text = make_printable(std::format("{}: {}, {} of {} cores usable, {} of memory",
                                                host.name, host.cpu, host.usable_cores, host.cores,
                                                format_binary_size(host.memory_bytes))) +
                     "\n";
  for (const DeviceInfo& device : inventory.devices) {
    text += format_device(device);
  }
  for (const BackendInfo& backend : inventory.backends) {
    text += backend.reason.empty() ? ""
                                   : "\n" + wrap_paragraph(harness::format_backend_status(backend));
  }
  return text;
}

}  // namespace

ExitCode run_devices_command(const DevicesOptions& options) {
  const harness::Inventory inventory = harness::discover_devices(
      backends::get_backend_names(), harness::Seconds(options.timeout_seconds),
      harness::SubDevices::included);
  write_file("-", options.json ? results::format_json({{"schema", "flopworth.devices/1"},
                                                       {"hosts", std::vector{inventory.host}},
                                                       {"backends", inventory.backends},
                                                       {"devices", inventory.devices}})
                               : format_inventory(inventory));
  return ExitCode::success;
}

}  // namespace flopworth::cli
