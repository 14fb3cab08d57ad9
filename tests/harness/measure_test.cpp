// One measurement: clocks, tuning, contention and sampling.
#include "harness/measurement/measure.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <thread>

#include "backends/host/affinity.hpp"
#include "harness/measurement/contention.hpp"
#include "harness/measurement/sampling.hpp"
#include "tests/harness/requests.hpp"
#include "tests/support/faulty_device.hpp"
#include "tests/support/temporary_directory.hpp"

namespace flopworth {
namespace {

using testing::Contains;
using testing::Each;
using testing::Gt;
using testing::HasSubstr;

class Measure : public testing::Test {
 protected:
  Measure() { ::setenv("XDG_CACHE_HOME", cache.get_path().c_str(), 1); }

  results::MeasurementResult measure_reduction() {
    return harness::measure_benchmark(device, make_test_request("reduction", 1000));
  }

  FaultyDevice device;
  TemporaryDirectory cache;
};

TEST_F(Measure, FallsBackToTheHostClockWithANote) {
  for (const double factor : {0.0, -1.0, 42.0, 1 / 42.0}) {
    device.clock = [=](std::optional<double> seconds) { return factor * seconds.value_or(1); };
    const results::MeasurementResult result = measure_reduction();
    EXPECT_EQ(result.clock_source, "host");
    EXPECT_THAT(result.resident.value_or(results::Timing{{0}}).seconds, Each(Gt(0)));
    EXPECT_THAT(result.notes, Contains(HasSubstr("host's clock")));
  }
}

TEST_F(Measure, AnyFailingDeviceCallFailsTheMeasurement) {
  // The configuration is fixed, since one that was tuned under CPU contention is not cached.
  harness::MeasurementRequest request = make_test_request("reduction", 1000);
  request.kernel_config = measure_reduction().kernel_config;
  device.call_count = 0;
  harness::measure_benchmark(device, request);
  const int call_count = device.call_count;
  ASSERT_GT(call_count, 20);
  for (device.failing_call_index = 0; device.failing_call_index < call_count;
       ++device.failing_call_index) {
    device.call_count = 0;
    EXPECT_THROW(harness::measure_benchmark(device, request), std::runtime_error)
        << device.failing_call_index;
  }
}

TEST_F(Measure, TuningSkipsAnInvalidConfigWithANote) {
  // A skipped launch makes this configuration the fastest.
  device.should_launch = [](const backends::KernelCall& call) {
    return call.definitions.at("STREAMS") != 8;
  };
  const results::MeasurementResult result = measure_reduction();
  EXPECT_THAT(result.kernel_config, testing::Not(HasSubstr("STREAMS=8")));
  EXPECT_THAT(result.notes, Contains(HasSubstr("STREAMS=8' failed")));
}

TEST_F(Measure, OnAnIdleHostTuningIsCachedAndACorruptCacheIsIgnored) {
  const std::string config = measure_reduction().kernel_config;
  const int tuning_call_count = std::exchange(device.call_count, 0);
  EXPECT_EQ(measure_reduction().kernel_config, config);
  EXPECT_LT(device.call_count, tuning_call_count);
  for (const auto& entry : std::filesystem::directory_iterator(cache.get_path("flopworth"))) {
    std::ofstream(entry.path()) << "\xff nonsense";
  }
  EXPECT_THAT(measure_reduction().kernel_config, testing::StartsWith("opencl-cpu"));
}

TEST_F(Measure, ALengthThatAVariantLacksIsUnsupported) {
  EXPECT_THROW(harness::measure_benchmark(device, make_test_request("fft", 17)), Unsupported);
}

TEST(ContentionMonitor, AContendedRowGetsANote) {
  if (!std::filesystem::exists("/proc/thread-self/schedstat")) {
    GTEST_SKIP() << "the kernel does not count the time spent waiting for a core";
  }
  std::vector<std::jthread> competing_threads(3 * backends::get_permitted_processors().size());
  for (std::jthread& thread : competing_threads) {
    thread = std::jthread([](const std::stop_token& token) {
      backends::set_affinity(backends::get_permitted_processors());
      while (!token.stop_requested()) {
      }
    });
  }

  EXPECT_THAT(harness::measure_benchmark(*open_first_device("cpu"),
                                         make_test_request("peak-flops", 1 << 16, 0.03))
                  .notes,
              Contains(HasSubstr("other work")));
}

TEST(ContentionMonitor, IgnoresHelperThreadsButNotStarvedComputeThreads) {
  const auto is_contended_with = [](harness::ThreadTimes other) {
    return harness::has_contention(std::vector{harness::ThreadTimes{1, 0}, other}, 1);
  };
  EXPECT_FALSE(is_contended_with({0.9, 0.1}));
  EXPECT_TRUE(is_contended_with({0.7, 0.3}));
  EXPECT_FALSE(is_contended_with({0.01, 0.3}));
  EXPECT_TRUE(is_contended_with({0.05, 0.95}));
}

TEST(Sampling, OnlyALaterRoundOfLongIterationsTakesFewerSamples) {
  const auto device = open_first_device("cpu");
  const backends::LaunchFunction launch = [] {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  };
  const auto count_samples = [&](double sample_seconds, harness::Round round) {
    return harness::sample_launch(
               *device, launch, sample_seconds, [] {}, harness::get_local_synchronizer(), round)
        .host_seconds.size();
  };
  EXPECT_GE(count_samples(1e-6, harness::Round::first), 6);
  EXPECT_EQ(count_samples(1e-6, harness::Round::later), 3);
  EXPECT_GE(count_samples(0.05, harness::Round::later), 6);
}

TEST(Sampling, ASampleIsTheTimeOfOneIteration) {
  const auto device = open_first_device("cpu");
  int iteration_count = 0;
  const auto start = std::chrono::steady_clock::now();
  const backends::LaunchFunction sleep_launch = [&] {
    ++iteration_count;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  };
  const harness::Samples samples = harness::take_samples(*device, sleep_launch, 5, 6);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  EXPECT_EQ(iteration_count, 30);
  ASSERT_EQ(samples.host_seconds.size(), 6);
  EXPECT_THAT(samples.host_seconds, Each(testing::Ge(1e-3)));
  EXPECT_LE(30 * std::ranges::min(samples.host_seconds), elapsed.count());
}

TEST(Sampling, AWideIntervalAddsSamplesUntilTheTimeout) {
  const auto device = open_first_device("cpu");
  int iteration_count = 0;
  const backends::LaunchFunction disturbed_at_first = [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(++iteration_count <= 4 ? 200 : 2));
  };
  EXPECT_GT(
      harness::take_samples_until_stable(*device, disturbed_at_first, 1, 0.1).host_seconds.size(),
      8);
  iteration_count = 0;
  EXPECT_EQ(
      harness::take_samples_until_stable(*device, disturbed_at_first, 1, 1e-9).host_seconds.size(),
      6);
}

TEST(Sampling, TheDeviceClockMustAgreeWithTheHostClock) {
  const std::vector<double> host = {1, 1, 1};
  EXPECT_TRUE(harness::is_device_clock_consistent({host, {0.999, 0.99, 0.8}}));
  EXPECT_FALSE(harness::is_device_clock_consistent({host, {0.9, 0.9, 0.9}}));
  EXPECT_FALSE(harness::is_device_clock_consistent({host, {1, 1, 1.1}}));
  EXPECT_FALSE(harness::is_device_clock_consistent({host, {1, 1, NAN}}));
  EXPECT_FALSE(harness::is_device_clock_consistent({host, {}}));
}

}  // namespace
}  // namespace flopworth
