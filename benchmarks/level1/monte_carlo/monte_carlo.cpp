#include "benchmarks/level1/monte_carlo/monte_carlo.hpp"

#include <Random123/threefry.h>

#include <numbers>

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level1/monte_carlo/monte_carlo.kernel.hpp"

namespace flopworth::benchmarks::monte_carlo {
namespace {

std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  return {
      {sizing.choose_n({1 << 12, 1 << 15, 1 << 18, 1 << 21}, sizing.get_full_wave_item_count())}};
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t bytes = require_32_bit_count(round_up(problem.n, option_alignment)) *
                              backends::get_precision_bytes(problem.precision);
  return {.work = {.bytes = 3 * problem.n * backends::get_precision_bytes(problem.precision),
                   .items = problem.n * paths_per_option},
          .array_bytes = bytes,
          .array_count = 3};
}

double simulate_price(std::uint32_t option, double strike, double maturity_years) {
  double sum = 0;
  for (std::uint32_t pair = 0; pair < paths_per_option / 2; ++pair) {
    const auto words =
        r123::Threefry2x32_R<threefry_rounds>()({{pair, option}}, {{threefry_key, 0}});
    const double radius = std::sqrt(-2 * std::log(std::ldexp((words[0] >> 8) + 1, -24)));
    const double angle = std::numbers::pi * std::ldexp(words[1] >> 8, -23);
    for (const double normal : {radius * std::cos(angle), radius * std::sin(angle)}) {
      const double log_return = (interest_rate - volatility * volatility / 2) * maturity_years +
                                volatility * std::sqrt(maturity_years) * normal;
      sum += std::max(0.0, std::exp(log_return) - strike);
    }
  }
  return sum / paths_per_option * std::exp(-interest_rate * maturity_years);
}

// Every price must be within ten times the largest standard error of the Black-Scholes price. A
// sample is then simulated again with Random123's implementation of the generator.
template <typename T>
void check_output(std::span<T> strikes, std::span<T> maturities, std::span<T> prices) {
  expect_each(prices, 10 * 0.35 / std::sqrt(paths_per_option), [&](std::uint64_t i) {
    return compute_black_scholes_price(strikes[i], maturities[i]);
  });
  for_each_sample(prices.size(), 1024, [&](std::uint64_t i) {
    expect_near("the price of option", i, prices[i], simulate_price(i, strikes[i], maturities[i]),
                32 * epsilon<T>);
  });
}

template <typename T>
Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const std::uint64_t padded_count = round_up(problem.n, option_alignment);
  const auto strikes = workspace.create_indexed_input<T>(
      padded_count, [](auto i) { return 0.8 + 0.4 * get_random_fraction(1, i); });
  const auto maturities = workspace.create_indexed_input<T>(
      padded_count, [](auto i) { return 0.5 + get_random_fraction(2, i); });
  const auto prices = workspace.create_output<T>(padded_count);
  const Job job{problem.precision, strikes.device, maturities.device, prices.device, problem.n};
  return {.bind_cpu = [=](const KernelConfig&) { return bind_cpu(job); },
          .bind_device =
              [=, &workspace](KernelConfig config) {
                config.values["PATH_COUNT"] = paths_per_option;
                return workspace.bind_kernel(
                    monte_carlo_kernel, "price_options", config,
                    divide_round_up(job.n, config["GROUP_SIZE"] * config["WIDTH"]),
                    {job.strikes, job.maturities, job.prices, job.n, threefry_key,
                     static_cast<T>(interest_rate), static_cast<T>(volatility)});
              },
          .check =
              [=] {
                check_output(strikes.values(), maturities.values(), prices.values().first(job.n));
              }};
}

}  // namespace

double compute_black_scholes_price(double strike, double maturity_years) {
  const double deviation = volatility * std::sqrt(maturity_years);
  const double moneyness = (interest_rate * maturity_years - std::log(strike)) / deviation;
  const auto normal_cdf = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
  return normal_cdf(moneyness + deviation / 2) -
         strike * std::exp(-interest_rate * maturity_years) * normal_cdf(moneyness - deviation / 2);
}

Benchmark declare_benchmark() {
  return {
      .name = "monte-carlo",
      .level = 1,
      .summary = "Monte Carlo option pricing: compute-bound, with almost no transfers",
      .work_description =
          "n options of 256 paths; each path draws a normal deviate and computes an exponential",
      .unit = unit::gigapaths,
      .cases = {"european"},
      .study_n = 1 << 20,
      .configs =
          concatenate_configs({{{KernelTarget::native}},
                               list_gpu_configs({"GROUP_SIZE", "WIDTH"}, {{256, 1}, {64, 1}}),
                               {{KernelTarget::opencl_cpu}}}),
      .list_sizes = list_sizes,
      .get_requirements = get_requirements,
      .prepare_fp32 = prepare_experiment<float>,
      .prepare_fp64 = prepare_experiment<double>};
}

}  // namespace flopworth::benchmarks::monte_carlo
