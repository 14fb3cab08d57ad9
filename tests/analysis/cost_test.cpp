#include "analysis/purchase/evaluation/cost.hpp"

#include <rapidcheck.h>

#include "analysis/purchase/decision.hpp"
#include "reports/text/decision_text.hpp"
#include "tests/support/results_fixtures.hpp"

namespace flopworth {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;

double get_option_cost(const analysis::OptionEvaluation& option) {
  return option.cost.value_or(analysis::Estimate{}).value;
}

TEST(Cost, MatchesTheBudgetExample) {
  results::ResultsCache files;
  const analysis::Decision decision = analysis::make_decision(
      analysis::load_study(FLOPWORTH_SOURCE_DIR "/examples/budget/study.toml", {}), files);
  const auto expect_option = [&](std::size_t option_index, double tco, double speedup,
                                 std::uint64_t nodes, double cost) {
    const analysis::OptionEvaluation& option = decision.options.at(option_index);
    EXPECT_NEAR(option.fleet.value_or(analysis::Fleet{}).node_cost.get_total(), tco, 0.005);
    EXPECT_EQ(option.fleet.value_or(analysis::Fleet{}).node_count, nodes);
    EXPECT_NEAR(option.performance.speedup.value_or(analysis::Estimate{}).value, speedup, 1e-6);
    EXPECT_NEAR(get_option_cost(option), cost, 1e-6);
    EXPECT_EQ(option.cost.value_or(analysis::Estimate{}).basis, analysis::Basis::supplied);
  };
  expect_option(0, 16284.32, 1, 45, 0.437398);
  expect_option(1, 28772.16, 2.008032, 25, 0.384865);
  expect_option(2, 65821.92, 2.232143, 10, 0.840189);
  EXPECT_EQ(decision.best_single, 1U);
  EXPECT_EQ(decision.confidence, analysis::Confidence::clear);
}

TEST(Cost, TightestLimitSetsNodeCount) {
  const analysis::Quote quote{
      .price = 100, .porting_cost = 50, .load_watts = 100, .lifetime_years = 2.5, .rack_units = 2};
  const auto count_nodes = [&](const analysis::Limits& limits) {
    return analysis::size_fleet(quote, {}, limits).node_count;
  };
  EXPECT_EQ(count_nodes({.budget = 1050}), 5U);  // each is bought twice
  EXPECT_EQ(count_nodes({.budget = 1049}), 4U);
  EXPECT_EQ(count_nodes({.budget = 40}), 0U);
  EXPECT_EQ(count_nodes({.budget = 1050, .power_kw = 0.3}), 3U);
  EXPECT_EQ(count_nodes({.power_kw = 32.3}), 323U);  // 32.3 * 1000 is just below 32300
  EXPECT_EQ(count_nodes({.budget = 1050, .rack_units = 5}), 2U);
  EXPECT_EQ(analysis::size_fleet({.price = 1}, {}, {}).node_count, 1U);
  EXPECT_THAT([&] { count_nodes({}); }, throws_input_error("porting_cost needs a limit"));
  EXPECT_THAT([] { analysis::size_fleet({.price = 1}, {}, {.rack_units = 4}); },
              throws_input_error("rack_units"));
  EXPECT_THAT([] { analysis::size_fleet({.price = 1}, {.electricity_per_kwh = 0.1}, {}); },
              throws_input_error("load_watts"));
}

TEST(Cost, FleetIsTheLargestWithinBudget) {
  EXPECT_TRUE(
      rc::check([](std::uint16_t price, std::uint16_t porting, std::uint32_t remaining_budget) {
        const double node_price = price + 1.0;
        const double budget = static_cast<double>(porting) + remaining_budget;
        const analysis::Fleet fleet = analysis::size_fleet(
            {.price = node_price, .porting_cost = porting}, {}, {.budget = budget});
        const double spent = (static_cast<double>(fleet.node_count) * node_price) + porting;
        RC_ASSERT(spent <= budget && spent + node_price > budget);
      }));
}

// One year of free electricity, so that a node of price 8760 costs 1 an hour.
class Verdict : public testing::Test {
 protected:
  analysis::Decision evaluate(const std::string& quotes, const std::string& seconds,
                              const std::string& extra_toml = "") {
    directory_.write_file("q.csv", quotes);
    const analysis::Study study = analysis::load_study(
        directory_.write_file("s.toml",
                              "quotes = 'q.csv'\nbaseline = 'a'\nsite.lifetime_years = 1\n"
                              "[[workload]]\nname = 'w'\nseconds = {" +
                                  seconds + "}\n" + extra_toml),
        {});
    results::ResultsCache files;
    analysis::Decision decision = analysis::make_decision(study, files);
    text = reports::render_decision_text(study, decision);
    return decision;
  }

  std::string text;

 private:
  TemporaryDirectory directory_;
};

TEST_F(Verdict, IsTooCloseIfCostRangesOverlap) {
  const std::string quotes = "option,price\na,8760\nb,8760\n";
  EXPECT_EQ(evaluate(quotes, "a = 100, b = 90").confidence, analysis::Confidence::clear);
  EXPECT_THAT(evaluate(quotes, "a = 100, b = 91").close_rivals, ElementsAre(0));
  EXPECT_THAT(text, HasSubstr("too close to call"));
  EXPECT_EQ(evaluate(quotes, "a = 100, b = 91", "uncertainty = 0.01").confidence,
            analysis::Confidence::clear);
}

TEST_F(Verdict, MissingTimingBlocksVerdictUnlessOptionIsInfeasible) {
  const std::string quotes = "option,price\na,100\nb,5000\n";
  const analysis::Decision decision = evaluate(quotes, "a = 1");
  EXPECT_EQ(decision.confidence, analysis::Confidence::insufficient_data);
  EXPECT_FALSE(decision.best_single);
  EXPECT_EQ(decision.missing_data.at(0).option, "b");
  EXPECT_EQ(evaluate(quotes, "b = 1").missing_data.at(0).option, "a");
  EXPECT_EQ(evaluate(quotes, "a = 1", "[limits]\nbudget = 999").best_single, 0U);
  EXPECT_THAT(text, HasSubstr("b is infeasible: no node fits within the limit budget"));
  EXPECT_FALSE(evaluate(quotes, "a = 1", "[limits]\nbudget = 9").best_single);
  EXPECT_THAT(text, HasSubstr("No option is feasible"));
}

TEST_F(Verdict, OnlyBaselineMayOmitPrice) {
  EXPECT_THAT(evaluate("option,price\na,\nb,5\n", "a = 1, b = 9").ranking, ElementsAre(1));
  EXPECT_THAT([&] { evaluate("option,price\na,5\nb,\n", "a = 1, b = 9"); },
              throws_input_error("line 3", "'b' has no price"));
}

TEST_F(Verdict, RentalPortingCostIsDividedByOwnedFleetHours) {
  const std::string quotes =
      "option,price,price_per_hour,porting_cost,max_nodes\na,8760,,,10\nb,,2,8760,\n";
  const analysis::Decision decision = evaluate(quotes, "a = 4, b = 1");
  EXPECT_DOUBLE_EQ(get_option_cost(decision.options[1]), 0.5 + 0.1);
  EXPECT_EQ(decision.best_single, 1U);
  EXPECT_THAT([&] { evaluate(replace_first(quotes, "10", ""), "a = 4, b = 1"); },
              throws_input_error("max_nodes"));
}

TEST_F(Verdict, UpgradeCostIsAddedCostPerAddedHour) {
  const std::string quotes =
      "option,price,support_per_year,porting_cost,upgrades,max_nodes\na,8760,,,,\nb,4380,2190,4380,"
      "a,2\n";
  const analysis::Decision decision = evaluate(quotes, "a = 3, b = 1");
  EXPECT_DOUBLE_EQ(get_option_cost(decision.options[1]), 0.5);  // 17520 for 2 * 2 * 8760 hours
  EXPECT_THAT(decision.options[1].payback_years,
              testing::Optional(DoubleNear(13140.0 / 30660, 1e-9)));
  EXPECT_EQ(evaluate(quotes, "a = 3, b = 3").options[1].status, analysis::OptionStatus::infeasible);
  EXPECT_THAT([&] { evaluate(replace_first(quotes, "a,2", "a,"), "a = 3, b = 1"); },
              throws_input_error("max_nodes"));
}

}  // namespace
}  // namespace flopworth
