#include "backends/host/arm_name.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <format>
#include <optional>
#include <string_view>

#include "common/files.hpp"

namespace flopworth::backends {
namespace {

struct ArmCore {
  unsigned implementer;
  unsigned part;
  std::string_view name;
};

// Fields of the MIDR register, as in Linux's arch/arm64/include/asm/cputype.h.
constexpr std::array<ArmCore, 9> arm_cores{{{0x41, 0xd0c, "Arm Neoverse N1"},
                                            {0x41, 0xd40, "Arm Neoverse V1"},
                                            {0x41, 0xd49, "Arm Neoverse N2"},
                                            {0x41, 0xd4f, "Arm Neoverse V2"},
                                            {0x41, 0xd84, "Arm Neoverse V3"},
                                            {0x41, 0xd8e, "Arm Neoverse N3"},
                                            {0x46, 0x001, "Fujitsu A64FX"},
                                            {0xc0, 0xac3, "AmpereOne"},
                                            {0xc0, 0xac4, "AmpereOne"}}};

// Grace and Graviton4 both have Neoverse V2 cores; Grace's firmware reports this SoC id.
constexpr std::string_view grace_soc_id = "jep106:036b:0241";

std::optional<unsigned> parse_cpuinfo_field(const std::string& cpuinfo, const char* key) {
  const std::size_t colon = cpuinfo.find(':', cpuinfo.find(key));
  return colon == std::string::npos
             ? std::nullopt
             : std::optional<unsigned>(std::strtoul(&cpuinfo[colon + 1], nullptr, 16));
}

}  // namespace

std::string read_arm_cpu_name(const std::filesystem::path& root) {
  const std::string cpuinfo = read_if_present(root / "proc/cpuinfo");
  const std::optional<unsigned> implementer = parse_cpuinfo_field(cpuinfo, "CPU implementer");
  const std::optional<unsigned> part = parse_cpuinfo_field(cpuinfo, "CPU part");
  if (!implementer || !part) {
    return {};
  }
  if (read_if_present(root / "sys/devices/soc0/soc_id").starts_with(grace_soc_id)) {
    return "NVIDIA Grace";
  }
  const auto* core = std::ranges::find_if(arm_cores, [&](const ArmCore& known) {
    return known.implementer == implementer && known.part == part;
  });
  return core != arm_cores.end() ? std::string(core->name)
                                 : std::format("Arm CPU {:#x}:{:#x}", *implementer, *part);
}

}  // namespace flopworth::backends
