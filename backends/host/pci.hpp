// Reads a card's PCIe link and NUMA locality from sysfs.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "common/inventory.hpp"

namespace flopworth::backends {

// Returns the sysfs directory of the device at `address`. `root` is the directory that contains
// sys/.
std::filesystem::path get_pci_directory(const std::string& address,
                                        const std::filesystem::path& root);

std::string format_uuid(std::span<const unsigned char, 16> bytes);

// The minimum width and speed over the links between a card and its root port; 0 if unknown.
struct PcieLink {
  unsigned width = 0;
  double max_gigatransfers = 0;
  double current_gigatransfers = 0;  // an idle card lowers it to save power
};

PcieLink read_pcie_link(const std::string& address, const std::filesystem::path& root = "/");

// Sets `pci_address`, `link_width` and `link_gigatransfers` of `device`.
void set_pci_location(DeviceInfo& device, unsigned domain, unsigned bus, unsigned slot,
                      const std::filesystem::path& root = "/");

// Lists the permitted processors that are local to the card, for placing its pinned memory.
std::vector<unsigned> list_local_processors(const DeviceInfo& device);

}  // namespace flopworth::backends
