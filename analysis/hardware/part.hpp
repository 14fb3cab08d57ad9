// One GPU or one CPU socket as the hardware catalogue describes it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/inventory.hpp"

namespace flopworth::analysis {

// The limits of a roofline. An unknown value is absent.
struct PeakRates {
  std::optional<double> fp32_gflops;
  std::optional<double> fp64_gflops;         // zero for hardware without FP64
  std::optional<double> fp32_matrix_gflops;  // of matrix units, which only gemm can use
  std::optional<double> fp64_matrix_gflops;
  std::optional<double> memory_gb_per_s;
};

struct PartSource {
  std::string url;
  std::string access_date;
};

struct Part : PeakRates {
  DeviceKind kind = DeviceKind::gpu;
  std::string name;
  std::vector<std::string> aliases;
  std::optional<double> year;
  std::optional<double> cores;
  std::optional<double> base_ghz;
  std::optional<double> memory_gib;
  std::string link;                     // "PCIe 5.0 x16"
  std::optional<double> link_gb_per_s;  // one way
  std::optional<double> tdp_watts;
  std::optional<double> list_price_usd;
  std::string note;
  std::vector<PartSource> sources;
  std::string user_file;  // the name of the file that added or changed this entry, or empty
};

struct PartField {
  std::string_view key;
  std::optional<double> Part::* member;
  double minimum;
  double maximum;
};

inline constexpr std::array<PartField, 12> part_fields{{
    {"year", &Part::year, 1970, 2200},
    {"cores", &Part::cores, 1, 1e7},
    {"base_ghz", &Part::base_ghz, 0.01, 100},
    {"fp32_gflops", &Part::fp32_gflops, 0.1, 1e9},
    {"fp64_gflops", &Part::fp64_gflops, 0, 1e9},
    {"fp32_matrix_gflops", &Part::fp32_matrix_gflops, 0.1, 1e9},
    {"fp64_matrix_gflops", &Part::fp64_matrix_gflops, 0.1, 1e9},
    {"memory_gib", &Part::memory_gib, 0.01, 1e6},
    {"memory_gb_per_s", &Part::memory_gb_per_s, 0.1, 1e8},
    {"link_gb_per_s", &Part::link_gb_per_s, 0.1, 1e6},
    {"tdp_watts", &Part::tdp_watts, 0.1, 1e6},
    {"list_price_usd", &Part::list_price_usd, 1, 1e9},
}};

}  // namespace flopworth::analysis
