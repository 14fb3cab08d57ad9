// Reads sensors from Linux's powercap, hwmon, cpufreq and EDAC trees. Their units are microjoules,
// microwatts, millidegrees Celsius, and kilohertz (cpufreq) or hertz (hwmon).

#include <algorithm>
#include <charconv>
#include <format>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "backends/host/affinity.hpp"
#include "backends/host/pci.hpp"
#include "backends/telemetry/sensors.hpp"
#include "common/files.hpp"

namespace flopworth::backends {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

std::optional<double> read_sensor_value(const fs::path& path) {
  const std::string text = read_if_present(path);
  double value = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
  return parsed.ec == std::errc() ? std::optional(value) : std::nullopt;
}

std::string read_sensor_name(const fs::path& directory) {
  return read_first_line(directory / "name");
}

Paths list_entries(const fs::path& directory, std::string_view prefix,
                   std::string_view suffix = "") {
  Paths found;
  std::error_code ignored_error;
  for (const auto& entry : fs::directory_iterator(directory, ignored_error)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(prefix) && name.ends_with(suffix)) {
      found.push_back(entry.path());
    }
  }
  std::ranges::sort(found);
  return found;
}

std::vector<double> read_sensor_values(const Paths& paths) {
  std::vector<double> numbers;
  for (const fs::path& path : paths) {
    if (const std::optional<double> number = read_sensor_value(path)) {
      numbers.push_back(*number);
    }
  }
  return numbers;
}

double read_max_value(const Paths& paths) {
  const std::vector<double> numbers = read_sensor_values(paths);
  return numbers.empty() ? 0 : std::ranges::max(numbers);
}

std::optional<std::uint64_t> read_total(const Paths& paths) {
  const std::vector<double> numbers = read_sensor_values(paths);
  return numbers.empty()
             ? std::nullopt
             : std::optional<std::uint64_t>(std::ranges::fold_left(numbers, 0.0, std::plus()));
}

Paths append_file_name(Paths directories, const char* file) {
  for (fs::path& directory : directories) {
    directory /= file;
  }
  return directories;
}

// Sums the package and DRAM zones. The core and uncore zones are included in their package, and
// intel-rapl-mmio duplicates it.
class RaplCounter {
 public:
  explicit RaplCounter(const fs::path& root) {
    for (const fs::path& zone : list_entries(root / "sys/class/powercap", "intel-rapl:")) {
      if (const std::string name = read_sensor_name(zone);
          name.starts_with("package") || name == "dram") {
        last_microjoules_[zone] = read_sensor_value(zone / "energy_uj").value_or(0);
      }
    }
  }

  // Returns nullopt unless every zone is readable, which usually requires root.
  std::optional<double> read_joules() {
    for (auto& [zone, last] : last_microjoules_) {
      const std::optional<double> now = read_sensor_value(zone / "energy_uj");
      const std::optional<double> wrap =
          now < last ? read_sensor_value(zone / "max_energy_range_uj") : 0;
      if (!now || !wrap) {
        return std::nullopt;
      }
      joules_ += (*now + *wrap - last) / 1e6;
      last = *now;
    }
    return last_microjoules_.empty() ? std::nullopt : std::optional(joules_);
  }

 private:
  std::map<fs::path, double> last_microjoules_;
  double joules_ = 0;
};

Paths list_cpu_temperature_inputs(const fs::path& root) {
  Paths inputs;
  for (const fs::path& chip : list_entries(root / "sys/class/hwmon", "hwmon")) {
    // In these drivers, temp1 is the package temperature.
    if (const std::string name = read_sensor_name(chip);
        name == "coretemp" || name == "k10temp" || name == "cpu_thermal") {
      inputs.push_back(chip / "temp1_input");
    }
  }
  return inputs;
}

// Samples at most 8 processors, because reading a core's frequency can interrupt it.
Paths sample_processor_directories(const fs::path& root) {
  const std::vector<unsigned>& all = get_permitted_processors();
  const std::size_t count = std::min<std::size_t>(all.size(), 8);
  Paths directories;
  for (std::size_t i = 0; i < count; ++i) {
    directories.push_back(root /
                          std::format("sys/devices/system/cpu/cpu{}", all[i * all.size() / count]));
  }
  return directories;
}

}  // namespace

SensorReader open_cpu_sensors(const fs::path& root) {
  const Paths processors = sample_processor_directories(root);
  const Paths throttles = append_file_name(processors, "thermal_throttle/package_throttle_count");
  const Paths controllers = list_entries(root / "sys/devices/system/edac/mc", "mc");
  return [=, rapl = RaplCounter(root), temperature_inputs = list_cpu_temperature_inputs(root),
          throttled = read_total(throttles)]() mutable {
    SensorReading reading{
        .joules = rapl.read_joules(),
        .celsius = read_max_value(temperature_inputs) / 1e3,
        .corrected_errors = read_total(append_file_name(controllers, "ce_count")),
        .uncorrected_errors = read_total(append_file_name(controllers, "ue_count"))};
    const auto clocks =
        read_sensor_values(append_file_name(processors, "cpufreq/scaling_cur_freq"));
    for (const double kilohertz : clocks) {
      reading.clock_mhz += kilohertz / 1e3 / static_cast<double>(clocks.size());
    }
    if (const auto before = std::exchange(throttled, read_total(throttles)); throttled > before) {
      reading.throttles.insert("thermal");
    }
    return reading;
  };
}

SensorReader open_hwmon_sensors(const DeviceInfo& device, const fs::path& root) {
  const fs::path card = get_pci_directory(device.pci_address, root);
  return [chips = list_entries(card / "hwmon", "hwmon")] {
    SensorReading reading;
    if (chips.empty()) {
      return reading;
    }
    const fs::path& chip = chips.front();
    // In Intel's xe driver, energy1 is the card's (if it has that counter) and energy2 the
    // package's.
    if (const std::optional<double> energy = read_sensor_value(chip / "energy1_input").or_else([&] {
          return read_sensor_value(chip / "energy2_input");
        })) {
      reading.joules = *energy / 1e6;
    } else {
      reading.watts = read_max_value({chip / "power1_average", chip / "power1_input"}) / 1e6;
    }
    reading.celsius = read_max_value(list_entries(chip, "temp", "_input")) / 1e3;
    reading.clock_mhz = read_max_value({chip / "freq1_input"}) / 1e6;
    reading.memory_clock_mhz = read_max_value({chip / "freq2_input"}) / 1e6;
    return reading;
  };
}

// ACPI's meter has its attributes under device/. If there are several meters, each may cover only
// part of the node, so none is used.
double read_node_watts(const fs::path& root) {
  Paths meters = list_entries(root / "sys/class/hwmon", "hwmon");
  std::erase_if(meters, [](const fs::path& chip) {
    return read_sensor_name(chip) != "power_meter" &&
           read_sensor_name(chip / "device") != "power_meter";
  });
  return meters.size() != 1
             ? 0
             : read_max_value({meters[0] / "power1_average", meters[0] / "device/power1_average"}) /
                   1e6;
}

SensorReader open_sensors(const DeviceInfo& device, const fs::path& root) {
  if (device.kind == DeviceKind::cpu) {
    return open_cpu_sensors(root);
  }
  if (!device.part_of.empty() && !is_sub_device(device)) {
    return [] { return SensorReading{}; };  // the card's power is not the partition's
  }
  const SensorReader nvml = open_nvml_sensors(device);
  return
      [card = nvml ? nvml : open_hwmon_sensors(device, root), address = device.pci_address, root] {
        SensorReading reading = card();
        const PcieLink link = read_pcie_link(address, root);
        reading.link_width = link.width > 0 ? link.width : reading.link_width;
        reading.link_gigatransfers = link.current_gigatransfers;
        return reading;
      };
}

}  // namespace flopworth::backends
