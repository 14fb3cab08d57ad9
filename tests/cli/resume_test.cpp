// `run --resume`, through a shell.
#include <algorithm>

#include "harness/planning/resume.hpp"
#include "tests/support/shell.hpp"

namespace flopworth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Resume : public ShellTest {
 protected:
  void SetUp() override {
    ASSERT_EQ(
        run_shell("flopworth run --backend cpu --benchmark reduction,stencil --n 64 -o r.json"), 0);
    complete_results = load_valid_results();
    ASSERT_EQ(complete_results.rows.size(), 4);
  }

  static std::vector<double> get_samples(const results::Results& results, std::size_t row) {
    return results.rows.at(row).resident.value_or(results::Timing{}).seconds;
  }

  results::Results complete_results;
};

TEST_F(Resume, MeasuresOnlyTheMissingRowsAndRounds) {
  results::Results truncated = complete_results;
  truncated.complete = false;
  truncated.reason = "interrupted";
  truncated.rows.pop_back();
  truncated.rows[1].remaining_rounds = 1;
  truncated.rows[2].status = results::Status::wrong_result;
  directory.write_file("r.json", truncated);
  EXPECT_EQ(run_shell("flopworth run --resume r.json"), 1);  // the earlier failure still counts

  const results::Results resumed = load_valid_results();
  EXPECT_TRUE(resumed.complete && resumed.reason.empty());
  ASSERT_EQ(resumed.rows.size(), 4);
  EXPECT_EQ(get_samples(resumed, 0), get_samples(complete_results, 0));
  EXPECT_GE(get_samples(resumed, 1).size(), get_samples(complete_results, 1).size() + 6);
  EXPECT_EQ(get_samples(resumed, 1).front(), get_samples(complete_results, 1).front());
  EXPECT_EQ(resumed.rows[2].status, results::Status::wrong_result);
  EXPECT_GE(get_samples(resumed, 3).size(), 12);
  EXPECT_EQ(resumed.rows[3].n, 64);
  EXPECT_EQ(std::ranges::count(resumed.rows, 0, &results::MeasurementResult::remaining_rounds), 4);
  EXPECT_EQ(resumed.command_line, complete_results.command_line);
  EXPECT_THAT(resumed.resume_command_lines,
              ElementsAre(ElementsAre("flopworth", "run", "--resume", "r.json")));
}

TEST_F(Resume, FinishesARunThatWasKilled) {
  ASSERT_EQ(
      run_shell("rm r.json; flopworth run --backend cpu --benchmark reduction,stencil --n 64 -o "
                "r.json & while [ ! -e r.json ]; do sleep 0.01; done; kill -KILL $!; wait $!"),
      137);
  EXPECT_EQ(load_valid_results().rows.at(0).remaining_rounds, 1);
  ASSERT_EQ(run_shell("flopworth run --resume r.json"), 0);
  const results::Results resumed = load_valid_results();
  ASSERT_EQ(resumed.rows.size(), 4);
  for (std::size_t row = 0; row < 4; ++row) {
    EXPECT_GE(get_samples(resumed, row).size(), 12);
  }
}

TEST_F(Resume, FiltersAddRowsAndAnOutputPathKeepsTheInput) {
  const std::string before = read_if_present(directory.get_path("r.json"));
  ASSERT_EQ(run_shell("flopworth run --resume r.json --backend cpu --benchmark "
                      "reduction,memory-bandwidth --case sum,triad -o more.json"),
            0);
  EXPECT_EQ(read_if_present(directory.get_path("r.json")), before);
  results::Results more = load_valid_results("more.json");
  ASSERT_EQ(more.rows.size(), 6);
  EXPECT_EQ(get_samples(more, 0), get_samples(complete_results, 0));
  EXPECT_EQ(more.rows[5].n, 64);

  more.rows.pop_back();
  directory.write_file("more.json", more);
  ASSERT_EQ(run_shell("flopworth run --resume more.json"), 0);
  EXPECT_EQ(load_valid_results("more.json").rows.at(5).case_name, "triad");
}

TEST_F(Resume, RejectsAnIncompatibleRun) {
  const auto expect_rejection = [&](const std::function<void(results::Results&)>& change,
                                    const std::string& options, const std::string& message) {
    results::Results other = complete_results;
    change(other);
    directory.write_file("r.json", other);
    EXPECT_EQ(run_shell("flopworth run --resume r.json " + options), 2) << message;
    EXPECT_THAT(err, HasSubstr(message));
    EXPECT_EQ(read_if_present(directory.get_path("r.json")), results::serialize_results(other));
  };
  expect_rejection([](results::Results&) {}, "--n 128", "must stay as they were");
  expect_rejection([](results::Results&) {}, "--quick", "must stay as they were");
  expect_rejection([](results::Results& other) { other.version = "0.0.1"; }, "", "version 0.0.1");
  expect_rejection([](results::Results& other) { other.devices[0].compute_units = 999; }, "",
                   "999 compute units");
  expect_rejection([](results::Results& other) { other.environment["MKL_CBWR"] = "AVX"; }, "",
                   "MKL_CBWR");
  expect_rejection([](results::Results& other) { other.command_line[1] = "cluster"; }, "",
                   "is not from");
  expect_rejection([](results::Results& other) { other.resume_command_lines = {{}}; }, "",
                   "cannot be read");
  expect_rejection(
      [](results::Results& other) {
        other.rows.clear();
        other.backends.clear();
        other.summaries.clear();
        other.hosts[0].name = other.devices[0].host = "elsewhere";
      },
      "", "from host elsewhere");
  EXPECT_EQ(run_shell("flopworth run --resume absent.json"), 2);
}

TEST(AddMissing, ASizeThatFreeMemoryHasChangedIsNotMeasuredTwice) {
  const auto plan_size = [](const char* benchmark, std::uint64_t n) {
    return harness::PlannedMeasurement{.row = {.benchmark = benchmark, .n = n}};
  };
  std::vector plan{plan_size("a", 7), plan_size("b", 2)};
  harness::add_missing_measurements(plan,
                                    {plan_size("a", 8), plan_size("b", 1), plan_size("b", 2)});
  ASSERT_EQ(plan.size(), 3);
  EXPECT_EQ(plan[2].row.n, 1);
}

}  // namespace
}  // namespace flopworth
