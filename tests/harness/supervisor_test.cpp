// The supervisor, the child process of a worker, and the provenance of a results file.
#include "harness/measurement/supervisor.hpp"

#include <gmock/gmock.h>

#include <csignal>

#include "harness/output/provenance.hpp"
#include "harness/worker/process.hpp"
#include "tests/harness/requests.hpp"

namespace flopworth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

harness::PlannedMeasurement plan_row(const results::MeasurementResult& row) {
  return {make_test_request(row.benchmark.empty() ? "gemm" : row.benchmark, 1), row};
}

// Each sample is the number of its call, and call `failing_call` crashes.
std::vector<results::MeasurementResult> run_supervisor(
    const std::vector<results::MeasurementResult>& rows, int failing_call) {
  int call_count = 0;
  const auto measure = [&](const harness::PlannedMeasurement& planned) {
    if (++call_count == failing_call) {
      return planned.make_failed_row(results::Status::crashed, "injected");
    }
    results::MeasurementResult result = planned.row;
    EXPECT_EQ(planned.request.kernel_config,
              planned.request.round == harness::Round::later ? "tuned" : "");
    result.kernel_config = "tuned";
    result.resident = {.seconds = {static_cast<double>(call_count)}};
    return result;
  };
  std::vector<results::MeasurementResult> results;
  harness::supervise(rows | std::views::transform(plan_row) | std::ranges::to<std::vector>(), 2,
                     measure, results, [] {});
  return results;
}

std::vector<double> get_samples(const results::MeasurementResult& result) {
  return result.resident.value_or(results::Timing{}).seconds;
}

TEST(Supervisor, RoundsAreInterleaved) {
  const auto results = run_supervisor({{}, {.status = results::Status::unsupported}, {}}, 0);
  EXPECT_THAT(get_samples(results.at(0)), ElementsAre(1, 3));
  EXPECT_THAT(get_samples(results.at(1)), ElementsAre());
  EXPECT_THAT(get_samples(results.at(2)), ElementsAre(2, 4));
}

TEST(Supervisor, AnExceededPeakIsRepeatedOrGetsANote) {
  const auto measure_peak = [](int disturbed_calls, const std::string& variant) {
    const auto measure = [&](const harness::PlannedMeasurement& planned) {
      results::MeasurementResult row = planned.row;
      const bool is_peak = row.benchmark == "peak-flops";
      const double peak_seconds = is_peak && disturbed_calls-- > 0 ? 4 : 2;
      row.resident = {.seconds = std::vector<double>(6, is_peak ? peak_seconds : 3)};
      return row;
    };
    std::vector<results::MeasurementResult> results;
    harness::supervise(
        {plan_row({.benchmark = "peak-flops", .variant = "portable", .work = {.flops = 1}}),
         plan_row({.benchmark = "gemm", .variant = variant, .work = {.flops = 1}})},
        1, measure, results, [] {});
    return results.at(0);
  };
  EXPECT_THAT(get_samples(measure_peak(1, "portable")), testing::Each(2));
  EXPECT_THAT(measure_peak(1, "portable").notes, ElementsAre());
  EXPECT_THAT(measure_peak(9, "portable").notes, ElementsAre(HasSubstr("below the true peak")));
  EXPECT_THAT(get_samples(measure_peak(1, "cublas")), testing::Each(4));
}

TEST(Supervisor, AFailureInEitherRoundFailsOnlyThatRow) {
  for (const int failing_call : {1, 3}) {
    const auto results = run_supervisor({{}, {}}, failing_call);
    EXPECT_EQ(results.at(0).status, results::Status::crashed);
    EXPECT_THAT(get_samples(results.at(0)), ElementsAre());
    EXPECT_EQ(get_samples(results.at(1)).size(), 2);
  }
}

harness::ChildProcess start_shell(const std::string& script) {
  return {{"/bin/sh", "-c", script}, {}};
}

TEST(ChildProcess, RespondsToALine) {
  harness::ChildProcess echo = start_shell("read line <&3; echo \"got $line\" >&3; sleep 60");
  EXPECT_EQ(echo.send_request("this", harness::Seconds(30)).value(), "got this\n");
}

TEST(ChildProcess, ACrashReportsItsSignal) {
  const auto [status, reason] = start_shell("kill -SEGV $$")
                                    .send_request("", harness::Seconds(30))
                                    .error_or(harness::WorkerError{results::Status::ok});
  EXPECT_EQ(status, results::Status::crashed);
  EXPECT_THAT(reason, HasSubstr("signal 11"));
}

TEST(ChildProcess, AHungChildThatIgnoresSigtermIsKilled) {
  harness::ChildProcess child =
      start_shell("trap '' TERM; read line <&3; echo $$ >&3; while :; do sleep 1; done");
  const int id = std::stoi(child.send_request("", harness::Seconds(30)).value());
  EXPECT_EQ(child.send_request("", harness::Seconds(0.05)).error_or(harness::WorkerError{}).status,
            results::Status::timeout);
  EXPECT_NE(::kill(id, 0), 0);
}

TEST(Provenance, RecordsNoDirectoryAndNoUnlistedVariable) {
  ::setenv("CUDA_VISIBLE_DEVICES", "1", 1);
  const std::vector<std::string> arguments = {
      "/home/me/flopworth", "run", "--output=/home/me/a.json", "-o/home/me/b.json", "../me/c.json"};
  const results::Results results = harness::make_empty_results(arguments);
  EXPECT_THAT(results.command_line,
              ElementsAre("flopworth", "run", "--output=a.json", "-ob.json", "c.json"));
  EXPECT_EQ(results.environment.at("CUDA_VISIBLE_DEVICES"), "1");
  EXPECT_FALSE(results.environment.contains("PATH"));
  EXPECT_EQ(harness::strip_directories("failed (/home/me/lib/x.so: bad) at 3 GB/s and/or more"),
            "failed (x.so: bad) at 3 GB/s and/or more");
}

}  // namespace
}  // namespace flopworth
