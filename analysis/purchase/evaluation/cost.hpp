// The size and the cost of a fleet of one node type.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "analysis/model/estimate.hpp"
#include "analysis/purchase/evaluation/job_packing.hpp"
#include "analysis/purchase/input/quotes.hpp"
#include "analysis/purchase/input/study.hpp"

namespace flopworth::analysis {

// The cost of one node over the site's `lifetime_years`.
struct NodeCost {
  double hardware = 0;  // including replacements
  double support = 0;
  double electricity = 0;

  double get_total() const { return hardware + support + electricity; }
};

struct Fleet {
  NodeCost node_cost;
  double porting_cost = 0;
  std::uint64_t node_count = 1;
  std::uint64_t max_node_count = 1;  // what the limits allow; more than multi-node jobs may fill
  double occupancy = 1;              // the fraction of `node_count` that the jobs can fill
  std::string limited_by;  // "budget", "power_kw", "rack_units", "max_nodes", or "" if unlimited

  double get_total_cost() const {
    return (static_cast<double>(node_count) * node_cost.get_total()) + porting_cost;
  }
};

enum class OptionStatus { ranked, reference_only, infeasible, insufficient_data };

struct OptionCost {
  OptionStatus status = OptionStatus::ranked;
  std::string reason;            // why it is not ranked
  std::optional<Fleet> fleet;    // absent for an unpriced baseline and for a rented node
  std::optional<Estimate> cost;  // per baseline hour; for an upgrade, per added hour
  std::optional<double> payback_years;
};

struct PowerDraw {
  double load_watts = 0;
  double idle_watts = 0;
};

// An upgrade with a price of 0 is a part that the nodes already contain.
inline bool is_installed_upgrade(const Quote& quote) {
  return quote.upgraded_index && quote.price == 0.0;
}

// The power that choosing the option adds. An installed part draws its idle power in any case.
PowerDraw get_billed_power(const Quote& quote);

// The hours that one node is under load during the site's `lifetime_years`.
double compute_busy_hours(const Site& site);

// The largest fleet within `limits`. Throws BadInput if `quote` lacks a value that `site` or
// `limits` requires.
Fleet size_fleet(const Quote& quote, const Site& site, const Limits& limits);

// `fleet` without the nodes that multi-node jobs would leave idle, and with its `occupancy`. The
// largest job must fit in `fleet`.
Fleet trim_fleet(Fleet fleet, const JobPacking& packing, std::span<const Estimate> weighted_times);

// The work that `fleet` does during the site's `lifetime_years`.
Estimate compute_baseline_hours(const Fleet& fleet, const Estimate& speedup, const Site& site);

Estimate compute_cost_per_baseline_hour(const Fleet& fleet, const Estimate& speedup,
                                        const Site& site);

// The time until the added work, at `hourly_value`, covers the upgrade's price, replacements,
// porting and running costs. Absent if that exceeds both the site's and the upgrade's lifetime.
std::optional<double> compute_payback_years(const Quote& upgrade, const Fleet& fleet,
                                            double added_speedup, double hourly_value,
                                            const Site& site);

}  // namespace flopworth::analysis
