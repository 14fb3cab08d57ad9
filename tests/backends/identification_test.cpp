// Tests the identification of PCIe links, AMD GPUs and Arm CPUs on synthetic sysfs trees.
#include <gmock/gmock.h>

#include <format>

#include "backends/host/amd_gpu.hpp"
#include "backends/host/arm_name.hpp"
#include "backends/host/pci.hpp"
#include "common/arithmetic.hpp"
#include "tests/support/temporary_directory.hpp"

namespace flopworth {
namespace {

struct PciPort {
  std::string address;
  std::string vendor;
  int width;
  double max_speed;
  double current_speed;
};

class Identification : public testing::Test {
 protected:
  // `ports` runs from the root port to the card.
  backends::PcieLink read_link(const std::vector<PciPort>& ports) const {
    std::string directory = "sys/devices/pci0000:00";
    for (const PciPort& port : ports) {
      directory += "/" + port.address;
      root.write_file(directory + "/vendor", port.vendor + "\n");
      root.write_file(directory + "/current_link_width", std::format("{}\n", port.width));
      root.write_file(directory + "/max_link_speed",
                      std::format("{:.1f} GT/s PCIe\n", port.max_speed));
      root.write_file(directory + "/current_link_speed",
                      std::format("{:.1f} GT/s PCIe\n", port.current_speed));
    }
    std::filesystem::create_directories(root.get_path("sys/bus/pci/devices"));
    std::filesystem::create_symlink(root.get_path(directory),
                                    root.get_path("sys/bus/pci/devices/" + ports.back().address));
    return backends::read_pcie_link(ports.back().address, root.get_path());
  }

  void add_kfd_node(int number, int simd_count, unsigned domain, unsigned location_id) const {
    root.write_file(std::format("sys/class/kfd/kfd/topology/nodes/{}/properties", number),
                    std::format("cpu_cores_count 0\nsimd_count {}\nlocation_id {}\ndomain {}\n"
                                "unique_id {}\n",
                                simd_count, location_id, domain, 0xa0 + number));
  }

  DeviceInfo identify(const backends::AmdGpuLocation& location,
                      const std::string& isa = "gfx942") const {
    DeviceInfo device{.name = "AMD Instinct MI300X", .architecture = isa, .cache_bytes = 32768};
    backends::identify_amd_gpu(device, location, root.get_path());
    return device;
  }

  TemporaryDirectory root;
};

TEST_F(Identification, PcieLinkIsTheMinimumOverItsHops) {
  const backends::PcieLink link = read_link({{"0000:00:01.0", "0x1022", 8, 16, 8},
                                             {"0000:01:00.0", "0x1000", 8, 32, 8},
                                             {"0000:02:00.0", "0x1000", 16, 32, 32},
                                             {"0000:03:00.0", "0x10de", 16, 32, 32}});
  EXPECT_EQ(std::tie(link.width, link.max_gigatransfers, link.current_gigatransfers),
            std::tuple(8, 16, 8));
}

TEST_F(Identification, IgnoresACardsInternalPcieLink) {
  const backends::PcieLink link = read_link({{"0000:00:01.0", "0x8086", 16, 32, 16},
                                             {"0000:01:00.0", "0x8086", 16, 16, 16},
                                             {"0000:02:01.0", "0x8086", 1, 2.5, 2.5},
                                             {"0000:03:00.0", "0x8086", 1, 2.5, 2.5}});
  EXPECT_EQ(std::tie(link.width, link.max_gigatransfers, link.current_gigatransfers),
            std::tuple(16, 16, 16));
}

TEST_F(Identification, DistinguishesAmdGpusByPciDomain) {
  add_kfd_node(0, 0, 0, 0);
  for (int gpu = 0; gpu < 4; ++gpu) {
    add_kfd_node(1 + gpu, 912, gpu, 0x100);
  }
  EXPECT_EQ(identify({0x100, 2}).pci_address, "0002:01:00.0");
  for (const char* list : {"3", "GPU-00000000000000a4,0"}) {
    ::setenv("ROCR_VISIBLE_DEVICES", list, 1);
    EXPECT_EQ(identify({0x100, 0}).pci_address, "0003:01:00.0") << list;
  }
  ::unsetenv("ROCR_VISIBLE_DEVICES");
}

TEST_F(Identification, ReadsAmdLastLevelCacheAndPartitionMode) {
  add_kfd_node(0, 152, 0, 0xc103);
  root.write_file("sys/class/kfd/kfd/topology/nodes/0/caches/0/properties", "level 1\nsize 32\n");
  root.write_file("sys/class/kfd/kfd/topology/nodes/0/caches/1/properties", "level 2\nsize 8192\n");
  EXPECT_EQ(identify({0xc103}, "gfx90a").cache_bytes, 8 * mebibyte);
  EXPECT_EQ(identify({0xc103}).cache_bytes, 256 * mebibyte);
  root.write_file("sys/bus/pci/devices/0000:c1:00.0/current_compute_partition", "SPX\n");
  EXPECT_EQ(identify({0xc103}).part_of, "");
  root.write_file("sys/bus/pci/devices/0000:c1:00.0/current_compute_partition", "CPX\n");
  const DeviceInfo partition = identify({0xc103});
  EXPECT_EQ(std::tie(partition.name, partition.pci_address, partition.part_of),
            std::tuple("AMD Instinct MI300X CPX", "0000:c1:00.3", "0000:c1:00.0"));
}

TEST_F(Identification, NamesAnArmCpuByImplementerAndPart) {
  const auto read_name = [&](const char* implementer, const char* part) {
    root.write_file("proc/cpuinfo", std::format("processor\t: 0\nCPU implementer\t: {}\nCPU "
                                                "architecture: 8\nCPU part\t: {}\n",
                                                implementer, part));
    return backends::read_arm_cpu_name(root.get_path());
  };
  EXPECT_EQ(backends::read_arm_cpu_name(root.get_path()), "");
  EXPECT_EQ(read_name("0xc0", "0xac3"), "AmpereOne");
  EXPECT_EQ(read_name("0x48", "0xd01"), "Arm CPU 0x48:0xd01");
  EXPECT_EQ(read_name("0x41", "0xd4f"), "Arm Neoverse V2");
  root.write_file("sys/devices/soc0/soc_id", "jep106:036b:0241\n");
  EXPECT_EQ(read_name("0x41", "0xd4f"), "NVIDIA Grace");
}

}  // namespace
}  // namespace flopworth
