// Checks the best mix against an exhaustive search, and the flip points against exact evaluations.
#include <rapidcheck.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include "analysis/purchase/decision.hpp"
#include "analysis/purchase/sensitivity/parameters.hpp"
#include "tests/support/results_fixtures.hpp"
#include "tests/support/test_matrix.hpp"

namespace flopworth {
namespace {

constexpr std::size_t node_type_count = 3;

double draw_integer(int min, int max) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(min, max + 1));
}

// Three node types and two workloads. The limits allow at most 20 nodes of a type.
analysis::Study make_random_study() {
  analysis::Study study{.site = {.electricity_per_kwh = 0.1, .pue = 1.5, .utilisation = 0.8},
                        .limits = {.budget = draw_integer(50, 200) * 1000,
                                   .power_kw = draw_integer(4, 20),
                                   .rack_units = draw_integer(8, 60)}};
  const double share = draw_integer(1, 9) / 10;
  study.workloads = {{.name = "v", .share = share}, {.name = "w", .share = 1 - share}};
  for (std::size_t option_index = 0; option_index < node_type_count; ++option_index) {
    study.quotes.rows.push_back({.option = std::format("kind {}", option_index),
                                 .price = draw_integer(10, 40) * 1000,
                                 .porting_cost = draw_integer(0, 2) * 5000,
                                 .load_watts = draw_integer(3, 25) * 100,
                                 .rack_units = draw_integer(1, 4),
                                 .max_nodes = draw_integer(2, 25)});
    for (analysis::Workload& workload : study.workloads) {
      workload.seconds[option_index] = draw_integer(5, 100);
    }
  }
  return study;
}

// The verdict without the sensitivity analysis, which takes nearly all of make_decision's time.
analysis::StudyEvaluation evaluate_test_study(const analysis::Study& study) {
  return analysis::evaluate_study(
      study, analysis::compute_performances(study, {}),
      [](const analysis::MixProblem& problem, const analysis::StudyEvaluation&) {
        return problem.find_best_mix(analysis::max_mix_effort).mix;
      });
}

// Searches two random parameters, with their share of make_decision's effort. The full matrix
// searches all parameters through make_decision.
std::vector<analysis::FlipPoint> find_test_flip_points(
    const analysis::Study& study, const analysis::StudyEvaluation& evaluation) {
  if (is_full_matrix()) {
    results::ResultsCache files;
    return analysis::make_decision(study, files).flip_points;
  }
  const std::vector<analysis::OptionPerformance> performances =
      analysis::compute_performances(study, {});
  const std::vector<analysis::ParameterRange> ranges =
      analysis::list_parameter_ranges(study, performances, evaluation);
  const auto first = static_cast<std::size_t>(draw_integer(0, static_cast<int>(ranges.size()) - 2));
  const double mix_effort = analysis::MixProblem(study, performances, evaluation.options)
                                .find_best_mix(analysis::max_mix_effort)
                                .effort;
  analysis::ScenarioEvaluator evaluator(study, {}, performances, evaluation);
  return analysis::find_flip_points(std::span(ranges).subspan(first, 2),
                                    evaluation.recommendation.value_or(0), mix_effort,
                                    8e5 * 2 / static_cast<double>(ranges.size()), evaluator)
      .flip_points;
}

using TestNodeCounts = std::array<double, node_type_count>;

bool is_within_limits(const analysis::Study& study, const TestNodeCounts& nodes) {
  double capital_cost = 0;
  double watts = 0;
  double rack_units = 0;
  for (std::size_t option_index = 0; option_index < node_type_count; ++option_index) {
    const analysis::Quote& quote = study.quotes.rows[option_index];
    const double count = nodes.at(option_index);
    if (count > quote.max_nodes) {
      return false;
    }
    capital_cost +=
        (count * quote.price.value_or(0)) + (count > 0 ? quote.porting_cost.value_or(0) : 0);
    watts += count * quote.load_watts.value_or(0);
    rack_units += count * quote.rack_units.value_or(0);
  }
  const analysis::Limits& limits = study.limits;
  return capital_cost <= limits.budget && watts / 1000 <= limits.power_kw &&
         rack_units <= limits.rack_units;
}

// Solves the dual program without a solver: the two workloads get prices that sum to 1, and each
// node runs the more valuable one. The throughput is the minimum total value, which lies at a price
// at which one node type is indifferent.
double compute_dual_throughput(const analysis::Study& study, const TestNodeCounts& nodes) {
  const auto time = [&](std::size_t option_index, std::size_t w) {
    const analysis::Workload& workload = study.workloads[w];
    return workload.share * workload.seconds.at(option_index) / workload.seconds.at(0);
  };
  double min_total = INFINITY;
  for (std::size_t indifferent = 0; indifferent < node_type_count; ++indifferent) {
    const double value = time(indifferent, 0) / (time(indifferent, 0) + time(indifferent, 1));
    double total = 0;
    for (std::size_t option_index = 0; option_index < node_type_count; ++option_index) {
      total += nodes.at(option_index) *
               std::max(value / time(option_index, 0), (1 - value) / time(option_index, 1));
    }
    min_total = std::min(min_total, total);
  }
  return min_total;
}

TEST(Mix, MatchesExhaustiveSearch) {
  EXPECT_TRUE(rc::check([] {
    const analysis::Study study = make_random_study();
    double best = 0;
    for (int fleet = 0; fleet < 21 * 21 * 21; ++fleet) {
      const std::array counts{fleet % 21, fleet / 21 % 21, fleet / 21 / 21};
      TestNodeCounts nodes{};
      std::ranges::copy(counts, nodes.begin());
      best = is_within_limits(study, nodes) ? std::max(best, compute_dual_throughput(study, nodes))
                                            : best;
    }
    const analysis::Mix mix = evaluate_test_study(study).mix.value_or(analysis::Mix{});
    TestNodeCounts chosen{};
    for (const analysis::MixPart& part : mix.parts) {
      chosen.at(part.option_index) = static_cast<double>(part.node_count);
    }
    RC_ASSERT(mix.is_optimal && is_within_limits(study, chosen));
    RC_ASSERT(std::abs(mix.throughput.value - compute_dual_throughput(study, chosen)) <=
              1e-7 * best);
    RC_ASSERT(mix.throughput.value >= best * (1 - 1e-5));
  }));
}

// With jobs of one size and single-node jobs, a type's n nodes can be divided in time between
// floor(n / job_size) large jobs and small jobs on the other nodes. Bisects the throughput: it is
// feasible if the small jobs fit after the large ones take the types that favour them most.
double compute_packed_throughput(const analysis::Study& study, const TestNodeCounts& nodes,
                                 double job_size) {
  std::array<double, node_type_count> large_times{};
  std::array<double, node_type_count> small_times{};
  for (std::size_t k = 0; k < node_type_count; ++k) {
    const auto get_time = [&](const analysis::Workload& workload) {
      return workload.share * workload.seconds.at(k) / workload.seconds.at(0);
    };
    large_times.at(k) = get_time(study.workloads[0]);
    small_times.at(k) = get_time(study.workloads[1]);
  }
  std::array<std::size_t, node_type_count> order{0, 1, 2};
  std::ranges::sort(order, {},
                    [&](std::size_t k) { return large_times.at(k) / small_times.at(k); });
  double low = 0;
  double high = 1e4;
  while (high - low > 1e-8) {
    const double throughput = (low + high) / 2;
    double unassigned_large = throughput;
    double small_capacity = 0;
    for (const std::size_t k : order) {
      const double slot_nodes = job_size * std::floor(nodes.at(k) / job_size);
      const double assigned = std::min(unassigned_large, slot_nodes / large_times.at(k));
      unassigned_large -= assigned;
      small_capacity += (nodes.at(k) - (assigned * large_times.at(k))) / small_times.at(k);
    }
    (unassigned_large <= 0 && small_capacity >= throughput ? low : high) = throughput;
  }
  return low;
}

TEST(Mix, MatchesExhaustiveSearchWithMultiNodeJobs) {
  EXPECT_TRUE(rc::check([] {
    analysis::Study study = make_random_study();
    for (analysis::Quote& quote : study.quotes.rows) {
      quote.max_nodes = draw_integer(2, 8);
    }
    const double job_size = draw_integer(2, 4);
    study.workloads[0].proxy =
        analysis::WorkloadProxy{.kernel = {.job_node_count = static_cast<unsigned>(job_size)}};
    const analysis::StudyEvaluation evaluation = evaluate_test_study(study);
    double best = 0;
    for (int fleet = 0; fleet < 9 * 9 * 9; ++fleet) {
      TestNodeCounts nodes{};
      std::ranges::copy(std::array{fleet % 9, fleet / 9 % 9, fleet / 9 / 9}, nodes.begin());
      if (is_within_limits(study, nodes)) {
        best = std::max(best, compute_packed_throughput(study, nodes, job_size));
      }
    }
    const analysis::Mix mix = evaluation.mix.value_or(analysis::Mix{});
    RC_ASSERT(mix.is_optimal);
    RC_ASSERT(std::abs(mix.throughput.value - best) <= 1e-5 * best);
  }));
}

TEST(FlipPoints, SeparateTheTwoRecommendations) {
  int checked_count = 0;
  EXPECT_TRUE(rc::check([&] {
    const analysis::Study study = make_random_study();
    const analysis::StudyEvaluation evaluation = evaluate_test_study(study);
    for (const analysis::FlipPoint& flip : find_test_flip_points(study, evaluation)) {
      const auto get_recommendation_at = [&](double value) {
        analysis::Study changed = study;
        analysis::set_parameter(changed, study, flip.parameter, value);
        return evaluate_test_study(changed).recommendation;
      };
      RC_ASSERT(get_recommendation_at(flip.last_stable_value) == evaluation.recommendation);
      RC_ASSERT(get_recommendation_at(flip.value) == flip.new_recommendation &&
                flip.new_recommendation != evaluation.recommendation);
      RC_ASSERT(std::abs(flip.value - flip.last_stable_value) <=
                1.01e-3 * std::max(flip.value, 1e-3));
      ++checked_count;
    }
  }));
  EXPECT_GT(checked_count, 0);
}

}  // namespace
}  // namespace flopworth
