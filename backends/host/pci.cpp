#include "backends/host/pci.hpp"

#include <hwloc.h>

#include <algorithm>
#include <cstdlib>
#include <format>
#include <memory>

#include "backends/host/affinity.hpp"
#include "common/files.hpp"
#include "common/join.hpp"

namespace flopworth::backends {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view amd_gpu_vendor = "0x1002\n";
constexpr std::string_view intel_vendor = "0x8086\n";

// Lists the card and each bridge up to the root port; sysfs nests a device in its bridge. AMD's and
// Intel's cards contain a switch whose internal link reports a fixed speed and width (2.5 GT/s x1
// on Intel's; support article 000094587), so their list starts at its upstream port.
std::vector<fs::path> list_link_ports(const fs::path& card) {
  std::vector<fs::path> ports;
  std::error_code ignored_error;
  for (fs::path port = fs::canonical(card, ignored_error);
       std::ranges::count(port.filename().string(), ':') == 2; port = port.parent_path()) {
    ports.push_back(port);
  }
  const auto read_vendor = [&](std::size_t index) {
    return read_if_present(ports[index] / "vendor");
  };
  if (ports.size() > 3 && (read_vendor(0) == amd_gpu_vendor || read_vendor(0) == intel_vendor) &&
      read_vendor(1) == read_vendor(0) && read_vendor(2) == read_vendor(0)) {
    ports.erase(ports.begin(), ports.begin() + 2);
  }
  return ports;
}

// Ignores ports without a value: a speed can be "Unknown".
double read_link_minimum(const std::vector<fs::path>& ports, const char* attribute) {
  double minimum = 0;
  for (const fs::path& port : ports) {
    const double value = std::atof(read_if_present(port / attribute).c_str());
    minimum = value > 0 && (minimum == 0 || value < minimum) ? value : minimum;
  }
  return minimum;
}

}  // namespace

fs::path get_pci_directory(const std::string& address, const fs::path& root) {
  return root / "sys/bus/pci/devices" / address;
}

std::string format_uuid(std::span<const unsigned char, 16> bytes) {
  return join(bytes | std::views::transform([](auto byte) { return std::format("{:02x}", byte); }),
              "");
}

PcieLink read_pcie_link(const std::string& address, const fs::path& root) {
  const std::vector<fs::path> ports = list_link_ports(get_pci_directory(address, root));
  return {static_cast<unsigned>(read_link_minimum(ports, "current_link_width")),
          read_link_minimum(ports, "max_link_speed"),
          read_link_minimum(ports, "current_link_speed")};
}

void set_pci_location(DeviceInfo& device, unsigned domain, unsigned bus, unsigned slot,
                      const fs::path& root) {
  device.pci_address = std::format("{:04x}:{:02x}:{:02x}.0", domain, bus, slot);
  const PcieLink link = read_pcie_link(device.pci_address, root);
  device.link_width = link.width;
  device.link_gigatransfers = link.max_gigatransfers;
}

std::vector<unsigned> list_local_processors(const DeviceInfo& device) {
  const std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)> local(hwloc_bitmap_alloc(),
                                                                            hwloc_bitmap_free);
  const std::string list =
      read_first_line(get_pci_directory(device.pci_address, "/") / "local_cpulist");
  hwloc_bitmap_list_sscanf(local.get(), list.c_str());
  std::vector<unsigned> processors = get_permitted_processors();
  std::erase_if(processors, [&](unsigned processor) {
    return hwloc_bitmap_isset(local.get(), processor) == 0;
  });
  return processors;
}

}  // namespace flopworth::backends
