#include "analysis/purchase/cost_breakdown.hpp"

#include <algorithm>
#include <functional>

namespace flopworth::analysis {
namespace {

std::optional<CostComponents> get_lifetime_components(const Decision& decision, Choice choice) {
  const auto scale = [](double node_count, const NodeCost& node, double porting_cost) {
    return CostComponents{node_count * node.hardware, node_count * node.support,
                          node_count * node.electricity, porting_cost};
  };
  if (choice == mix_choice) {
    return decision.mix.transform(
        [&](const Mix& mix) { return scale(1, mix.total_node_cost, mix.porting_cost); });
  }
  return decision.options[choice].fleet.transform([&](const Fleet& fleet) {
    return scale(static_cast<double>(fleet.node_count), fleet.node_cost, fleet.porting_cost);
  });
}

}  // namespace

CostBreakdown compute_cost_breakdown(const Study& study, const Decision& decision, Choice choice) {
  const double cost = get_choice_cost(decision, choice).value_or(Estimate{}).value;
  if (const std::optional<CostComponents> lifetime = get_lifetime_components(decision, choice)) {
    const double total = std::ranges::fold_left(*lifetime, 0.0, std::plus());
    CostComponents hourly = *lifetime;
    for (double& component : hourly) {
      component = total > 0 ? cost * component / total : 0;
    }
    return {hourly, lifetime, total};
  }
  const Quote& quote = study.quotes.rows[choice];
  const double speedup = decision.options[choice].performance.speedup.value_or(Estimate{}).value;
  const double rent = quote.porting_cost > 0.0 ? quote.price_per_hour.value_or(0) / speedup : cost;
  return {{0, 0, 0, cost - rent, rent}};
}

}  // namespace flopworth::analysis
