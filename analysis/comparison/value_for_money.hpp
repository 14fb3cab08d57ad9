// Each benchmark's rate per unit of price and per watt, for the CPUs and GPUs of each quoted node.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/model/estimate.hpp"
#include "analysis/model/kernel_problem.hpp"
#include "analysis/purchase/input/quotes.hpp"
#include "common/work.hpp"
#include "results/results_cache.hpp"

namespace flopworth::analysis {

struct RatePerCost {
  Estimate rate;
  Estimate per_price;
  std::optional<double> per_watt;  // the quote's load_watts, not a measurement
};

struct ValueRow {
  std::string option;
  DeviceKind device_kind = DeviceKind::cpu;
  std::string source;
  double price = 0;  // of the whole node: a GPU's price includes its host
  RatePerCost resident;
  std::optional<RatePerCost> with_transfers;  // a round trip for every run, at the problem's size
};

inline Basis get_weakest_basis(const ValueRow& row) {
  return std::max(row.resident.rate.basis, row.with_transfers.value_or(row.resident).rate.basis);
}

struct BenchmarkValue {
  KernelProblem problem;
  std::string unit;
  std::vector<ValueRow> rows;

  // The best GPU row's rate per price divided by the best CPU row's, if both exist.
  std::optional<double> gpu_over_cpu;
  std::optional<double> gpu_over_cpu_with_transfers;
  Basis gpu_over_cpu_basis = Basis::measured;  // the weakest basis of either ratio
};

struct ValueForMoney {
  std::string currency;
  std::vector<BenchmarkValue> benchmarks;
  std::vector<std::string> notes;
  bool has_cpu_only_option = true;  // if not, cpu_price_bias_note applies to every ratio
};

inline constexpr std::string_view cpu_price_bias_note =
    "Every quoted node has GPUs, so the CPU rates are divided by a price that includes GPUs, which "
    "biases the ratios towards GPUs. Add a CPU-only quote: the same results file, with gpus = 0.";

// Rates are displayed per this amount of the currency.
inline constexpr double displayed_price_unit = 1000;

// For the quotes whose `results` name any of `paths`. Throws BadInput if none does.
ValueForMoney compute_value_for_money(const Quotes& quotes,
                                      std::span<const std::filesystem::path> paths,
                                      results::ResultsCache& files,
                                      std::span<const ProxyBenchmark> proxies);

}  // namespace flopworth::analysis
