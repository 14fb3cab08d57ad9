#include "analysis/purchase/evaluation/cost.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <functional>
#include <limits>

#include "common/input/input_error.hpp"

namespace flopworth::analysis {
namespace {

constexpr double hours_per_year = 8760;
constexpr double max_fleet_node_count = 1e12;

void require_cost_inputs(const Quote& quote, const Site& site, const Limits& limits) {
  if (!quote.load_watts && (site.electricity_per_kwh > 0 || limits.power_kw)) {
    throw_input_error(quote.location,
                      std::format("load_watts is required, because the study sets {}",
                                  limits.power_kw ? "power_kw" : "electricity_per_kwh"));
  }
  if (!quote.rack_units && limits.rack_units && !quote.upgraded_index) {
    throw_input_error(quote.location,
                      "rack_units is required, because the study limits rack_units");
  }
  if (quote.upgraded_index && !quote.max_nodes) {
    throw_input_error(quote.location,
                      "an upgrade requires max_nodes: the number of nodes that can be upgraded");
  }
}

NodeCost compute_node_cost(const Quote& quote, const Site& site) {
  const double years = site.lifetime_years;
  const PowerDraw watts = get_billed_power(quote);
  const double mean_watts =
      (site.utilisation * watts.load_watts) + ((1 - site.utilisation) * watts.idle_watts);
  return {.hardware = quote.price.value_or(0) * years / quote.lifetime_years.value_or(years),
          .support = years * quote.support_per_year.value_or(0),
          .electricity =
              years * hours_per_year * site.pue * site.electricity_per_kwh * mean_watts / 1000};
}

}  // namespace

PowerDraw get_billed_power(const Quote& quote) {
  const double load = quote.load_watts.value_or(0);
  return is_installed_upgrade(quote)
             ? PowerDraw{std::max(load - quote.idle_watts.value_or(0), 0.0), 0}
             : PowerDraw{load, quote.idle_watts.value_or(load)};
}

double compute_busy_hours(const Site& site) {
  return site.lifetime_years * hours_per_year * site.utilisation;
}

Fleet size_fleet(const Quote& quote, const Site& site, const Limits& limits) {
  require_cost_inputs(quote, site, limits);
  Fleet fleet{.node_cost = compute_node_cost(quote, site),
              .porting_cost = quote.porting_cost.value_or(0)};
  double max_node_count = std::numeric_limits<double>::infinity();
  const auto apply_limit = [&](const char* name, double available, double per_node) {
    if (available >= 0 && per_node == 0) {
      return;
    }
    const double node_count =
        available < 0 ? 0 : std::floor(available / per_node * rounding_allowance);
    if (node_count < max_node_count) {
      max_node_count = node_count;
      fleet.limited_by = name;
    }
  };
  if (limits.budget) {
    apply_limit("budget", *limits.budget - fleet.porting_cost, fleet.node_cost.hardware);
  }
  if (limits.power_kw) {
    apply_limit("power_kw", *limits.power_kw * 1000, quote.load_watts.value_or(0));
  }
  if (limits.rack_units) {
    apply_limit("rack_units", *limits.rack_units, quote.rack_units.value_or(0));
  }
  if (quote.max_nodes) {
    apply_limit("max_nodes", *quote.max_nodes, 1);
  }
  if (fleet.limited_by.empty()) {
    if (fleet.porting_cost > 0) {
      throw_input_error(quote.location,
                        "porting_cost needs a limit on the fleet's size, because it is divided "
                        "among the nodes. Give max_nodes, or set a limit in the study");
    }
    return fleet;
  }
  if (max_node_count > max_fleet_node_count) {
    throw_input_error(quote.location,
                      std::format("{} allows {:g} nodes of this option. Check the units",
                                  fleet.limited_by, max_node_count));
  }
  fleet.node_count = fleet.max_node_count = static_cast<std::uint64_t>(max_node_count);
  return fleet;
}

Fleet trim_fleet(Fleet fleet, const JobPacking& packing, std::span<const Estimate> weighted_times) {
  const double throughput = packing.compute_throughput(fleet.node_count, weighted_times);
  fleet.node_count =
      std::min(fleet.node_count, packing.compute_required_nodes(throughput, weighted_times));
  const double busy_node_count =
      throughput * std::ranges::fold_left(weighted_times, Estimate{}, std::plus()).value;
  const double occupancy = busy_node_count / static_cast<double>(fleet.node_count);
  fleet.occupancy = occupancy * rounding_allowance < 1 ? occupancy : 1;
  return fleet;
}

Estimate compute_baseline_hours(const Fleet& fleet, const Estimate& speedup, const Site& site) {
  return static_cast<double>(fleet.node_count) * fleet.occupancy * compute_busy_hours(site) *
         speedup;
}

Estimate compute_cost_per_baseline_hour(const Fleet& fleet, const Estimate& speedup,
                                        const Site& site) {
  const double cost = fleet.get_total_cost();
  const Estimate hours = compute_baseline_hours(fleet, speedup, site);
  // The low end of an upgrade's added hours may be 0, and 0 / 0 is not a number.
  return cost > 0 ? cost / hours : make_exact_estimate(0, hours.basis);
}

std::optional<double> compute_payback_years(const Quote& upgrade, const Fleet& fleet,
                                            double added_speedup, double hourly_value,
                                            const Site& site) {
  const auto node_count = static_cast<double>(fleet.node_count);
  const double value =
      compute_baseline_hours(fleet, make_exact_estimate(added_speedup), site).value * hourly_value;
  const double running_cost = node_count * (fleet.node_cost.support + fleet.node_cost.electricity);
  const double gain_per_year = (value - running_cost) / site.lifetime_years;
  const double lifetime = upgrade.lifetime_years.value_or(site.lifetime_years);
  const double price = node_count * upgrade.price.value_or(0);
  const double gain_per_purchase = (gain_per_year * lifetime) - price;
  if (gain_per_purchase <= 0) {
    return std::nullopt;
  }
  const double purchase_count = std::max(std::ceil(fleet.porting_cost / gain_per_purchase), 1.0);
  const double years = ((purchase_count * price) + fleet.porting_cost) / gain_per_year;
  return years <= std::max(lifetime, site.lifetime_years) ? std::optional(years) : std::nullopt;
}

}  // namespace flopworth::analysis
