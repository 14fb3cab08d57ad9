// Quoted names against the names that drivers report.
#include "analysis/hardware/model_match.hpp"

#include <gmock/gmock.h>

#include "analysis/hardware/hardware_catalogue.hpp"
#include "common/names.hpp"

namespace flopworth {
namespace {

struct NamePair {
  const char* quoted;
  const char* reported;
  analysis::ModelMatch expected;
  std::uint64_t memory_gib = 0;
};

void expect_matches(DeviceKind kind, const std::vector<NamePair>& pairs) {
  for (const auto& [quoted, reported, expected, memory_gib] : pairs) {
    const DeviceInfo device{.kind = kind, .name = reported, .memory_bytes = memory_gib << 30U};
    EXPECT_EQ(analysis::match_quoted_model(quoted, device, *analysis::HardwareCatalogue::load()),
              expected)
        << quoted << " against " << reported;
  }
}

TEST(ModelMatching, GpuVariantsDoNotMatchEachOther) {
  using enum analysis::ModelMatch;
  expect_matches(
      DeviceKind::gpu,
      {{"RTX 6000 Ada", "NVIDIA RTX PRO 6000 Blackwell Server Edition", different},
       {"RTX 6000 Ada", "Quadro RTX 6000", different},
       {"RTX PRO 6000 Workstation", "NVIDIA RTX PRO 6000 Blackwell Server Edition", different},
       {"RTX PRO 6000 Workstation", "NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition",
        different},
       {"RTX PRO 6000", "NVIDIA RTX PRO 6000 Blackwell Server Edition", same},
       {"RTX 4090", "NVIDIA GeForce RTX 4090 Laptop GPU", different},
       {"RTX 4090", "NVIDIA GeForce RTX 4090 D", different},
       {"RTX 4070 Ti", "NVIDIA GeForce RTX 4070", different},
       {"H200 NVL", "NVIDIA H200", different},
       {"H200 PCIe", "NVIDIA H200", different},
       {"H200 SXM", "NVIDIA H200 NVL", different},
       {"H200 SXM", "NVIDIA H200", same},
       {"H100-80G-SXM5", "NVIDIA H100 80GB HBM3", same},
       {"MI250X", "AMD Instinct MI250X/MI250", same},
       {"MI300X OAM", "AMD Instinct MI300X", same},
       {"MI300X", "gfx942:sramecc+:xnack-", unverified, 192},
       {"MI325X", "gfx942:sramecc+:xnack-", different, 192},
       {"MI250X", "gfx90a:sramecc+:xnack-", unverified, 64},
       {"MI300X", "gfx90a", different},
       {"H100 SXM", "gfx942", different},
       {"MI300X", "AMD Radeon Graphics", different, 2}});
}

TEST(ModelMatching, ACpuWithoutAModelNameIsUnverified) {
  using enum analysis::ModelMatch;
  expect_matches(DeviceKind::cpu,
                 {{"Grace", "NVIDIA Grace", same},
                  {"Grace", "Arm Neoverse V2", unverified},
                  {"Grace", "CPU", unverified},
                  {"Grace", "AmpereOne", different},
                  {"AmpereOne A192-32X", "AmpereOne", unverified},
                  {"EPYC 9654", "Arm Neoverse V2", different},
                  {"Xeon 8480+", "Intel(R) Xeon(R) Processor @ 2.00GHz", unverified},
                  {"Xeon E5-2680 v4", "Intel(R) Xeon(R) CPU E5-2680 v4 @ 2.40GHz", same},
                  {"Xeon E5-2680 v4", "Intel(R) Xeon(R) CPU E5-2680 v3 @ 2.50GHz", different},
                  {"Xeon E5-2680 v4", "Intel(R) Xeon(R) CPU E5-2620 v4 @ 2.10GHz", different}});
}

TEST(ModelMatching, VendorsNamesFindTheirParts) {
  const auto catalogue = analysis::HardwareCatalogue::load();
  for (const auto& [query, expected] : {std::pair{"L40S 48GB PCIe", "NVIDIA L40S"},
                                        {"NVIDIA H100 NVL 94GB PCIe", "NVIDIA H100 NVL"},
                                        {"H100 80 GiB PCIe Gen5 350W passive", "NVIDIA H100 PCIe"},
                                        {"A100-80G-PCIe", "NVIDIA A100 PCIe 80GB"},
                                        {"HGX H200 141GB HBM3e SXM5", "NVIDIA H200 SXM"},
                                        {"NVIDIA B200 180GB SXM6", "NVIDIA B200"}}) {
    const analysis::Part* part = catalogue->find(query, DeviceKind::gpu);
    EXPECT_EQ(part != nullptr ? part->name : "", expected) << query;
  }
  EXPECT_THAT(catalogue->describe_lookup_failure("L40", DeviceKind::gpu),
              testing::Not(testing::HasSubstr("K40")));
}

TEST(ModelMatching, PartitionsAreIdentifiedByName) {
  for (const char* name : {"NVIDIA A100-SXM4-40GB MIG 1g.5gb", "GRID A100-4C", "NVIDIA L40S-12Q",
                           "NVIDIA H100XM-80C", "AMD Instinct MI300X CPX"}) {
    EXPECT_TRUE(is_partition_name(name)) << name;
  }
  for (const char* name :
       {"NVIDIA A100-SXM4-40GB", "Tesla K40c", "H100-80G", "RTX 5080 Max-Q", ""}) {
    EXPECT_FALSE(is_partition_name(name)) << name;
  }
}

}  // namespace
}  // namespace flopworth
