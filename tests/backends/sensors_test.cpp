// Tests telemetry with a synthetic sysfs tree and a mock of NVML.
#include "backends/telemetry/sensors.hpp"

#include <gmock/gmock.h>

#include "backends/host/affinity.hpp"
#include "common/shared_object.hpp"
#include "tests/support/temporary_directory.hpp"

namespace flopworth {
namespace {

using testing::ElementsAre;

class Sysfs : public testing::Test {
 protected:
  void write_attribute(const std::string& name, const std::string& text) const {
    root.write_file("sys/" + name, text + "\n");
  }

  void write_zone(const std::string& id, const std::string& name,
                  const std::string& microjoules) const {
    write_attribute("class/powercap/" + id + "/name", name);
    write_attribute("class/powercap/" + id + "/energy_uj", microjoules);
    write_attribute("class/powercap/" + id + "/max_energy_range_uj", "100000000");
  }

  TemporaryDirectory root;
};

TEST_F(Sysfs, ReportsNoValuesWithoutSensors) {
  for (const DeviceKind kind : {DeviceKind::cpu, DeviceKind::gpu}) {
    const SensorReading reading = backends::open_sensors({.kind = kind}, root.get_path())();
    EXPECT_FALSE(reading.joules || reading.corrected_errors || reading.uncorrected_errors);
    EXPECT_EQ(reading.watts + reading.celsius + reading.clock_mhz + reading.link_width, 0);
  }
  EXPECT_EQ(backends::read_node_watts(root.get_path()), 0);
}

TEST_F(Sysfs, EnergyIsUnwrappedByZoneAndCountedOnce) {
  const auto set_energies = [&](const char* first, const char* second, const char* others) {
    write_zone("intel-rapl:0", "package-0", first);
    write_zone("intel-rapl:1", "package-1", second);
    write_zone("intel-rapl:0:1", "dram", others);
    write_zone("intel-rapl:0:0", "core", others);
    write_zone("intel-rapl:2", "psys", others);
    write_zone("intel-rapl-mmio:0", "package-0", others);
  };
  set_energies("90000000", "10000000", "0");
  const backends::SensorReader sensors = backends::open_cpu_sensors(root.get_path());
  set_energies("20000000", "50000000", "1000000");
  EXPECT_EQ(sensors().joules, 30 + 40 + 1);
  set_energies("20000000", "", "1000000");  // a partial sum must not be reported
  EXPECT_EQ(sensors().joules, std::nullopt);
}

TEST_F(Sysfs, ReadsCpuTemperatureClockThrottlingAndErrors) {
  write_attribute("class/hwmon/hwmon0/name", "nvme");
  write_attribute("class/hwmon/hwmon0/temp1_input", "99000");
  write_attribute("class/hwmon/hwmon1/name", "k10temp");
  write_attribute("class/hwmon/hwmon1/temp1_input", "64500");
  write_attribute("devices/system/edac/mc/mc0/ce_count", "2");
  write_attribute("devices/system/edac/mc/mc1/ce_count", "3");
  const std::string core =
      "devices/system/cpu/cpu" + std::to_string(backends::get_permitted_processors().front());
  write_attribute(core + "/cpufreq/scaling_cur_freq", "2400000");
  write_attribute(core + "/thermal_throttle/package_throttle_count", "7");
  const backends::SensorReader sensors = backends::open_cpu_sensors(root.get_path());
  const SensorReading reading = sensors();
  EXPECT_EQ(reading.celsius, 64.5);
  EXPECT_EQ(reading.clock_mhz, 2400);
  EXPECT_EQ(reading.corrected_errors, 5);
  EXPECT_THAT(reading.throttles, ElementsAre());
  write_attribute(core + "/thermal_throttle/package_throttle_count", "8");
  EXPECT_THAT(sensors().throttles, ElementsAre("thermal"));
  EXPECT_THAT(sensors().throttles, ElementsAre());
}

TEST_F(Sysfs, FindsACardByPciAddress) {
  write_attribute("bus/pci/devices/0000:3b:00.0/current_link_width", "4");
  write_attribute("bus/pci/devices/0000:3b:00.0/hwmon/hwmon5/power1_average", "250000000");
  write_attribute("bus/pci/devices/0000:3b:00.0/hwmon/hwmon5/temp2_input", "80000");
  write_attribute("bus/pci/devices/0000:3b:00.0/hwmon/hwmon5/freq1_input", "1700000000");
  const SensorReading reading = backends::open_sensors(
      {.kind = DeviceKind::gpu, .pci_address = "0000:3b:00.0"}, root.get_path())();
  EXPECT_EQ(std::tie(reading.link_width, reading.watts, reading.celsius, reading.clock_mhz),
            std::tuple(4, 250, 80, 1700));
}

TEST_F(Sysfs, FallsBackToPackageEnergyOnIntelCards) {
  write_attribute("bus/pci/devices/0000:3b:00.0/hwmon/hwmon5/energy2_input", "7000000");
  const DeviceInfo card{.kind = DeviceKind::gpu, .pci_address = "0000:3b:00.0"};
  EXPECT_EQ(backends::open_sensors(card, root.get_path())().joules, 7);
  write_attribute("bus/pci/devices/0000:3b:00.0/hwmon/hwmon5/energy1_input", "9000000");
  EXPECT_EQ(backends::open_sensors(card, root.get_path())().joules, 9);
}

TEST_F(Sysfs, ReportsNodePowerOnlyWithASingleMeter) {
  write_attribute("class/hwmon/hwmon0/name", "power_meter");
  write_attribute("class/hwmon/hwmon0/device/power1_average", "612000000");
  EXPECT_EQ(backends::read_node_watts(root.get_path()), 612);
  write_attribute("class/hwmon/hwmon1/name", "power_meter");
  EXPECT_EQ(backends::read_node_watts(root.get_path()), 0);
}

TEST(Nvml, FindsAGpuByUuidAndReadsSupportedSensors) {
  const SharedObject loaded(NVML_MOCK);
  EXPECT_FALSE(backends::open_nvml_sensors({.uuid = std::string(32, '0')}));
  const SensorReading reading = backends::open_sensors(
      {.kind = DeviceKind::gpu, .uuid = "00112233445566778899aabbccddeeff"})();
  EXPECT_EQ(reading.joules, 123'456'789);
  EXPECT_EQ(
      std::tie(reading.celsius, reading.clock_mhz, reading.memory_clock_mhz, reading.link_width),
      std::tuple(71, 1100, 1200, 8));
  EXPECT_EQ(reading.corrected_errors, 5);
  EXPECT_EQ(reading.uncorrected_errors, std::nullopt);
  EXPECT_THAT(reading.throttles, ElementsAre("power cap", "thermal"));
}

}  // namespace
}  // namespace flopworth
