// Checks the studies in examples/ against expected values that are computed independently here.
#include <nlohmann/json.hpp>

#include "benchmarks/registry.hpp"
#include "common/files.hpp"
#include "reports/json/decision_json.hpp"
#include "tests/support/results_fixtures.hpp"

namespace flopworth {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::HasSubstr;

constexpr double example_busy_hours = 5 * 8760 * 0.85;
constexpr double lifetime_cost_per_watt = 5 * 8760 * 1.6 * 0.10 / 1000;

class ExampleStudy : public testing::Test {
 protected:
  void load_example(const std::string& example) {
    std::filesystem::copy(FLOPWORTH_SOURCE_DIR "/examples/" + example, directory_.get_path(""));
    evaluate();
  }

  void edit_file(const std::string& file, const std::string& from, const std::string& to) {
    directory_.write_file(file,
                          replace_first(read_file(directory_.get_path(file), 1 << 20), from, to));
    evaluate();
  }

  const json& get_option(const std::string& name) const {
    const json& options = decision.at("options");
    return options.at(
        std::ranges::find(options, name,
                          [](const json& entry) { return entry.at("name").get<std::string>(); }) -
        options.begin());
  }

  double get_option_value(const std::string& name, const char* key) const {
    return get_option(name).at(key);
  }
  double get_cost(const std::string& name) const {
    return get_option_value(name, "cost_per_baseline_hour");
  }
  std::string get_verdict(const char* key = "recommendation") const {
    return decision.at("verdict").at(key);
  }
  std::vector<std::string> get_notes() const { return decision.at("notes"); }

  json decision;

 private:
  void evaluate() {
    const analysis::Study study = analysis::load_study(directory_.get_path("study.toml"),
                                                       benchmarks::list_proxy_benchmarks());
    results::ResultsCache files;
    decision =
        json::parse(reports::render_decision_json(study, analysis::make_decision(study, files)));
  }

  TemporaryDirectory directory_;
};

TEST_F(ExampleStudy, AddAGpuRanksUpgrades) {
  load_example("add-a-gpu");
  const double added_hours = ((1 / ((0.8 * 0.22) + 0.2)) - 1) * example_busy_hours;
  const double electricity = lifetime_cost_per_watt * ((0.85 * 350) + (0.15 * 40));
  EXPECT_EQ(get_verdict(), "gpu-in-all");
  EXPECT_NEAR(get_cost("gpu-in-all"), (9000 + electricity + (40000.0 / 32)) / added_hours, 1e-9);
  EXPECT_NEAR(get_option_value("gpu-in-all", "payback_years"),
              5 * (9000 + (40000.0 / 32)) / ((added_hours * get_cost("ours")) - electricity), 1e-9);

  EXPECT_NEAR(get_cost("gpu-pilot"), (9000 + electricity + (40000.0 / 2)) / added_hours, 1e-9);
  EXPECT_TRUE(get_option("gpu-pilot").at("payback_years").is_null());

  // The idle card's 15 W are paid for whether or not it is used.
  EXPECT_NEAR(
      get_cost("idle-card"),
      ((lifetime_cost_per_watt * 0.85 * (70 - 15)) + (40000.0 / 8)) / (0.25 * example_busy_hours),
      1e-9);
  edit_file("quotes.csv", "40000,ours,8", "0,ours,8");
  EXPECT_EQ(get_verdict(), "idle-card");
}

TEST_F(ExampleStudy, BudgetRecommendsMixWithinLimits) {
  load_example("budget");
  EXPECT_EQ(get_verdict(), "mix");
  EXPECT_EQ(decision.at("best_mix").at("limits_used").at("budget"), 499000);
  edit_file("study.toml", "power_kw = 30", "power_kw = 15");
  EXPECT_LE(decision.at("best_mix").at("limits_used").at("power_kw"), 15);
  EXPECT_EQ(get_option("standard").at("limited_by"), "power_kw");
  edit_file("quotes.csv", "1200,40000", "1200,455001");
  EXPECT_EQ(get_option("four-gpus").at("status"), "infeasible");
  EXPECT_EQ(get_verdict(), "faster-cpu");
}

TEST_F(ExampleStudy, FlipPointsChangeTheVerdict) {
  load_example("flip-points");
  EXPECT_EQ(get_verdict(), "cpu-node");
  EXPECT_EQ(get_verdict("confidence"), "too_close");
  std::map<std::string, json> flips;
  for (const json& flip : decision.at("flip_points")) {
    flips.emplace(flip.at("parameter"), flip);
  }
  EXPECT_EQ(decision.at("flip_points").at(0), flips.at("offloadable"));
  const auto expect_flip = [&](const char* key, const char* file, const std::string& current_text) {
    const std::string flipped_value = flips.at(key).at("value").dump();
    const std::string stable_value = flips.at(key).at("holds_at").dump();
    const std::string prefix = current_text.substr(0, current_text.find_last_of(" ,") + 1);
    edit_file(file, current_text, prefix + flipped_value);
    EXPECT_EQ(get_verdict(), "gpu-node") << key;
    edit_file(file, prefix + flipped_value, prefix + stable_value);
    EXPECT_EQ(get_verdict(), "cpu-node") << key;
    edit_file(file, prefix + stable_value, current_text);
  };
  expect_flip("offloadable", "study.toml", "offloadable = 0.92");
  expect_flip("reuse", "study.toml", "reuse = 500");
  expect_flip("electricity_per_kwh", "study.toml", "kwh = 0.10");
  expect_flip("price", "quotes.csv", "gpu-node,75000");
  expect_flip("porting_cost", "quotes.csv", "1500,60000");
}

TEST_F(ExampleStudy, LifetimesChargesReplacements) {
  load_example("lifetimes");
  EXPECT_EQ(get_verdict(), "data-centre-card");
  EXPECT_EQ(get_option("commodity-card").at("node_tco_parts").at("hardware"), 5 * 2400);
  EXPECT_EQ(get_option("data-centre-card").at("node_tco_parts").at("hardware"), 30000);
  EXPECT_THAT(get_notes(), Contains(HasSubstr("commodity-card: its GPUs' FP64 peak is only 1/64")));
  edit_file("study.toml", R"("fp64")", R"("fp32")");
  EXPECT_EQ(get_verdict(), "commodity-card");
  edit_file("study.toml", "working_set_gib = 20", "working_set_gib = 60");
  EXPECT_EQ(get_verdict(), "data-centre-card");
  EXPECT_THAT(get_notes(),
              Contains(HasSubstr("commodity-card: a working set of 60 GiB does not fit")));
}

TEST_F(ExampleStudy, OwnOrRentFindsBreakEvenUtilisation) {
  load_example("own-or-rent");
  EXPECT_EQ(get_verdict(), "spot");
  EXPECT_DOUBLE_EQ(get_cost("spot"), 7.5 * 1.25);
  const double fixed = 140000 + (5 * 6000) + (lifetime_cost_per_watt * 700);
  const double break_even_utilisation =
      fixed / ((5 * 8760 * get_cost("spot")) - (lifetime_cost_per_watt * (3600 - 700)));
  EXPECT_EQ(get_option("spot").at("owning").at("wins"), "above");
  EXPECT_NEAR(get_option("spot").at("owning").at("utilisation").get<double>(),
              break_even_utilisation, 1e-4);
  edit_file("study.toml", "0.30", "0.85");
  EXPECT_EQ(get_verdict(), "owned");
}

TEST_F(ExampleStudy, UnmeasuredProjectsFromCatalogue) {
  load_example("unmeasured");
  for (const json& entry : decision.at("options")) {
    EXPECT_EQ(entry.at("basis"), "projected");
    EXPECT_LT(entry.at("cost_range").at(0), entry.at("cost_per_baseline_hour"));
  }
  EXPECT_EQ(decision.at("best_mix").at("basis"), "projected");
  EXPECT_THAT(decision.at("sentences").at("confidence"), HasSubstr("projected, not measured"));
  EXPECT_EQ(decision.at("projected_parts").back().at("name"), "Acme X1");
  EXPECT_THAT(get_notes(), Contains(HasSubstr("from the preset 'seismic'. These are assumptions")));
  const double speedup = get_option_value("acme", "speedup");
  edit_file("parts.toml", "2400", "1200");
  EXPECT_LT(get_option_value("acme", "speedup"), speedup);
}

TEST_F(ExampleStudy, ExpiredQuoteIsFlaggedAndRanked) {
  load_example("own-or-rent");
  edit_file("quotes.csv", "note", "valid_until");
  edit_file("quotes.csv", "6000,", "6000,31 Dec 2999");
  edit_file("quotes.csv", "Its timing includes restarts after interruptions", "31/03/2020");
  EXPECT_EQ(get_verdict(), "spot");
  EXPECT_EQ(get_option("spot").at("expired"), true);
  EXPECT_EQ(get_option("owned").at("expired"), false);
  EXPECT_THAT(get_notes(),
              testing::ElementsAre(HasSubstr("expired. It was valid until 2020-03-31")));
  edit_file("quotes.csv", "31/03/2020", "30 days");
  EXPECT_THAT(
      get_notes(),
      Contains(HasSubstr("line 4, column valid_until: '30 days' is not a recognised date")));
}

}  // namespace
}  // namespace flopworth
