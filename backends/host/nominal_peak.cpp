#include "backends/host/nominal_peak.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>

#include "backends/host/topology.hpp"
#include "common/files.hpp"

namespace flopworth::backends {
namespace {

#if defined(__x86_64__)

// Assumes two FMA units of the widest vector size. AMD's family 25 (Zen 4) splits 512-bit
// operations in two, and its family 23 before model 48 (Zen 1) splits 256-bit ones.
unsigned get_fp32_flops_per_cycle() {
  const Topology& cpu = get_host_topology();
  const bool is_amd = cpu.vendor == "AuthenticAMD";
  if (__builtin_cpu_supports("avx512f")) {
    return is_amd && cpu.family == 25 ? 32 : 64;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return is_amd && cpu.family == 23 && cpu.model < 48 ? 16 : 32;
  }
  return 0;
}

// Virtual machines and some drivers report only the base clock, which a core may exceed by 70%. A
// dependent chain of additions takes one cycle each; an interrupted trial can only underestimate.
double measure_clock_mhz() {
  constexpr int block_count = 20000;
  double max_clock_mhz = 0;
  for (int trial = 0; trial < 40; ++trial) {
    const auto start = std::chrono::steady_clock::now();
    std::uint64_t value = 1;
    for (int block = 0; block < block_count; ++block) {
      asm volatile(".rept 100\n add %0, %0\n .endr" : "+r"(value));
    }
    const std::chrono::duration<double, std::micro> elapsed =
        std::chrono::steady_clock::now() - start;
    max_clock_mhz = std::max(max_clock_mhz, 100.0 * block_count / elapsed.count());
  }
  return std::round(max_clock_mhz);
}

#else

unsigned get_fp32_flops_per_cycle() { return 0; }
double measure_clock_mhz() { return 0; }

#endif

}  // namespace

void set_host_nominal_peaks(DeviceInfo& device, unsigned core_count) {
  const double reported_kilohertz =
      std::atof(read_if_present("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq").c_str());
  device.clock_mhz = std::max(reported_kilohertz / 1000, measure_clock_mhz());
  device.nominal_fp32_gigaflops = device.clock_mhz / 1000 * core_count * get_fp32_flops_per_cycle();
  device.nominal_fp64_gigaflops = device.nominal_fp32_gigaflops / 2;
}

}  // namespace flopworth::backends
