// Resolves the short device and platform names in SHOC's published table.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "common/inventory.hpp"

namespace flopworth::results::shoc {

class HardwareIndex {
 public:
  HardwareIndex() = default;

  // Reads devices.csv and platforms.csv, where `directory` has them. Throws BadInput.
  explicit HardwareIndex(const std::filesystem::path& directory);

  HostInfo make_host_info(const std::string& device) const;

  // SHOC records no device kind, so it is inferred from the names; the default is `accelerator`.
  DeviceInfo make_device_info(const std::string& device, const std::string& platform) const;

 private:
  struct Record {
    std::string name;
    std::string cpu;
    std::string operating_system;
    std::string driver;
  };
  using Records = std::map<std::string, Record>;  // by short name, in lower case

  static Records load(const std::filesystem::path& path, const std::string& key_column);
  static Record find(const Records& records, const std::string& key);

  Records devices_;
  Records platforms_;
};

}  // namespace flopworth::results::shoc
