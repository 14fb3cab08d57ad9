#include "analysis/purchase/input/presets.hpp"

#include <regex>

#include "analysis/purchase/input/study.hpp"
#include "benchmarks/registry.hpp"
#include "reports/document/decision_sentences.hpp"
#include "tests/support/results_fixtures.hpp"

namespace flopworth {
namespace {

analysis::Study load_study_with_workloads(const std::string& workloads) {
  const TemporaryDirectory directory;
  directory.write_file("q.csv", "option,price\na,1\n");
  return analysis::load_study(
      directory.write_file("s.toml", "quotes = 'q.csv'\nbaseline = 'a'\n" + workloads),
      benchmarks::list_proxy_benchmarks());
}

analysis::Study load_study_with_preset(const std::string& name,
                                       const std::string& extra_keys = "") {
  return load_study_with_workloads("[[workload]]\nname = 'w'\npreset = '" + name + "'\n" +
                                   extra_keys);
}

TEST(Presets, ExpandedPresetEqualsNamedPreset) {
  std::string text =
      std::regex_replace(analysis::format_presets_as_comments(), std::regex("\n# "), "\n");
  text = std::regex_replace(text, std::regex("share = 1"), "share = 0.1428");
  const analysis::Study all = load_study_with_workloads(text);
  ASSERT_EQ(all.workloads.size(), 7U);
  for (const analysis::Workload& expanded : all.workloads) {
    const analysis::Workload named = load_study_with_preset(expanded.name).workloads.at(0);
    EXPECT_EQ(reports::describe_workload_proxy(named.proxy.value_or(analysis::WorkloadProxy{})),
              reports::describe_workload_proxy(expanded.proxy.value_or(analysis::WorkloadProxy{})));
    EXPECT_GT(named.uncertainty, 0.05);
  }
}

TEST(Presets, ExplicitKeysOverridePreset) {
  const analysis::Study study = load_study_with_preset("Signal processing", "reuse = 7");
  const analysis::WorkloadProxy proxy =
      study.workloads.at(0).proxy.value_or(analysis::WorkloadProxy{});
  EXPECT_EQ(proxy.kernel.benchmark, "fft");
  EXPECT_EQ(proxy.reuse, 7);
  EXPECT_THAT(study.notes.back(), testing::AllOf(testing::HasSubstr("offloadable = 0.8"),
                                                 testing::Not(testing::HasSubstr("reuse"))));
  EXPECT_THAT([] { load_study_with_preset("climat"); }, throws_input_error("line 5", "'climate'?"));
}

}  // namespace
}  // namespace flopworth
