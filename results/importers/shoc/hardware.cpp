#include "results/importers/shoc/hardware.hpp"

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "common/names.hpp"
#include "results/importers/shoc/table.hpp"

namespace flopworth::results::shoc {
namespace {

bool contains_any(const std::string& text, std::initializer_list<std::string_view> words) {
  const std::string lower = to_lower_case(text);
  return std::ranges::any_of(words, [&](auto word) { return lower.contains(word); });
}

DeviceKind infer_device_kind(const std::string& names) {
  if (contains_any(names,
                   {"gpu", "cuda", "nvocl", "nvidia", "geforce", "tesla", "radeon", "firepro"})) {
    return DeviceKind::gpu;
  }
  const bool is_cpu = contains_any(names, {"cpu", "core i", "xeon", "nehalem", "opteron", "epyc"});
  return is_cpu && !contains_any(names, {"phi"}) ? DeviceKind::cpu : DeviceKind::accelerator;
}

std::string infer_backend(const std::string& names) {
  if (contains_any(names, {"ocl", "opencl", "beignet"})) {
    return "opencl";
  }
  return contains_any(names, {"cuda"}) ? "cuda" : "unknown";
}

}  // namespace

HardwareIndex::HardwareIndex(const std::filesystem::path& directory)
    : devices_(load(directory / "devices.csv", "device")),
      platforms_(load(directory / "platforms.csv", "platform")) {}

HardwareIndex::Records HardwareIndex::load(const std::filesystem::path& path,
                                           const std::string& key_column) {
  Records records;
  if (std::filesystem::exists(path)) {
    const Table table(path, key_column);
    for (const SheetRow& row : table.get_rows()) {
      records.try_emplace(
          to_lower_case(table.get_cell(row, key_column)),
          Record{table.get_cell(row, "name"), table.get_cell(row, "host_cpu"),
                 table.get_cell(row, "host_os"), table.get_cell(row, "driver_version")});
    }
  }
  return records;
}

HardwareIndex::Record HardwareIndex::find(const Records& records, const std::string& key) {
  const auto entry = records.find(to_lower_case(key));
  Record record = entry == records.end() ? Record{} : entry->second;
  record.name = record.name.empty() ? key : record.name;
  return record;
}

HostInfo HardwareIndex::make_host_info(const std::string& device) const {
  const Record record = find(devices_, device);
  return {.name = device, .cpu = record.cpu, .operating_system = record.operating_system};
}

DeviceInfo HardwareIndex::make_device_info(const std::string& device,
                                           const std::string& platform) const {
  const Record record = find(devices_, device);
  const std::string api = platform + " " + find(platforms_, platform).name;
  return {.host = device,
          .id = "shoc:" + (platform.empty() ? "0" : platform),
          .backend = infer_backend(api),
          .kind = infer_device_kind(record.name + " " + api),
          .name = record.name,
          .driver = find(platforms_, platform).name +
                    (record.driver.empty() ? "" : ", " + record.driver)};
}

}  // namespace flopworth::results::shoc
