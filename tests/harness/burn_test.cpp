// The loads, the log, the plan and the command of `burn`, and the energy measurement.
#include <format>
#include <thread>

#include "benchmarks/burn/loads.hpp"
#include "harness/burn/plan.hpp"
#include "harness/measurement/burn_log.hpp"
#include "harness/measurement/energy.hpp"
#include "harness/measurement/measure.hpp"
#include "harness/measurement/stall_detector.hpp"
#include "tests/harness/requests.hpp"
#include "tests/support/faulty_device.hpp"
#include "tests/support/shell.hpp"

namespace flopworth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

void flip_bit(backends::Device& device, const backends::Buffer& buffer, std::size_t byte) {
  const backends::HostMemory copy = backends::allocate_host(buffer.size_bytes);
  device.download(copy, buffer);
  device.synchronize();
  copy.as<std::uint8_t>()[byte] ^= 1U;
  device.upload(buffer, copy);
  device.synchronize();
}

class BurnLoads : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { device.allocations = &buffers; }

  benchmarks::burn::Load make_compute_load() {
    const std::vector<benchmarks::KernelConfig>& configs =
        benchmarks::find_benchmark("gemm").configs;
    return benchmarks::burn::make_compute_load(
        device, backends::Precision::fp64, 50,
        benchmarks::complete_config(configs.back(), device.get_info(), 8));
  }

  FaultyDevice device{GetParam()};
  std::vector<backends::Buffer> buffers;
};

TEST_P(BurnLoads, OneWrongBitAnywhereInTheMemoryFails) {
  for (const std::size_t byte : {0, 500'001, 1'000'007}) {
    const benchmarks::burn::Load load = benchmarks::burn::make_memory_load(device, 1'000'008);
    for (int sweep = 0; sweep < 3; ++sweep) {
      load.run_iteration();
    }
    flip_bit(device, buffers.back(), byte);
    EXPECT_THAT(load.run_iteration, ThrowsMessage<WrongResult>(HasSubstr(
                                        std::format("1 wrong bit at byte {} ", byte / 8 * 8))));
  }
}

TEST_P(BurnLoads, AProductThatDiffersInItsLastBitFails) {
  const benchmarks::burn::Load load = make_compute_load();
  load.run_iteration();
  load.run_iteration();
  // The last array of that size holds the first product.
  flip_bit(device,
           *std::ranges::find(buffers.rbegin(), buffers.rend(), 50 * 50 * 8,
                              &backends::Buffer::size_bytes),
           800);
  EXPECT_THAT(load.run_iteration, ThrowsMessage<WrongResult>(HasSubstr("of the product")));
}

INSTANTIATE_TEST_SUITE_P(, BurnLoads, testing::Values("cpu", "opencl"));

TEST(BurnLoad, AKernelThatStopsRunningFails) {
  for (const std::string name : {"multiply_panels", "rewrite_words"}) {
    FaultyDevice device;
    const benchmarks::burn::Load load = benchmarks::burn::make_compute_load(
        device, backends::Precision::fp32, 50,
        benchmarks::complete_config(benchmarks::find_benchmark("gemm").configs.back(),
                                    device.get_info(), 4));
    device.should_launch = [&](const backends::KernelCall& call) { return call.name != name; };
    EXPECT_THROW(load.run_iteration(), WrongResult) << name;
  }
}

harness::BurnLog make_log(const SensorReading& before = {}) {
  return {{{.unit = "GFLOP/s", .work = {.flops = 1'000'000'000}}}, before};
}

TEST(BurnLog, HasBoundedSizeAndKeepsTheInitialRate) {
  harness::BurnLog log = make_log({.joules = 1000, .corrected_errors = 40});
  for (std::uint64_t second = 1; second <= 86'400; ++second) {
    const bool is_hot = second > 10;
    log.add_tick({{{1, is_hot ? 80U : 100U}},
                  {.joules = 1000 + 300 * second,
                   .celsius = is_hot ? 85.0 : 40.0,
                   .link_width = second == 500 ? 8U : 16U,
                   .throttles = is_hot ? std::set<std::string>{"thermal"} : std::set<std::string>{},
                   .corrected_errors = 42}});
  }
  const auto [rows, record] = log.get_state();
  EXPECT_LE(record.timeline.size(), harness::BurnLog::max_point_count);
  EXPECT_EQ(rows[0].resident.value_or(results::Timing{}).seconds.size(), record.timeline.size());
  EXPECT_NEAR(rows[0].sag.value_or(0), 0.2, 1e-9);
  EXPECT_NEAR(record.timeline.back().rates.at(0), 80, 1e-9);
  EXPECT_EQ(std::tie(record.timeline.back().seconds, record.watts, record.peak_celsius,
                     record.link_width),
            std::tuple(86'400, 300, 85, 8));
  EXPECT_EQ(record.throttled_seconds.at("thermal"), 86'390);
  EXPECT_EQ(record.corrected_errors, 2);
}

TEST(BurnLog, AFrozenCounterGivesNoPowerAndANewUncorrectedErrorFails) {
  harness::BurnLog log = make_log({.joules = 5, .uncorrected_errors = 1});
  log.add_tick({{{1, 1}}, {.joules = 5, .uncorrected_errors = 1}});
  EXPECT_EQ(log.get_state().record.watts, 0);
  EXPECT_THROW(log.add_tick({{{1, 1}}, {.uncorrected_errors = 2}}), WrongResult);
}

TEST(StallDetector, CountsAStallAndFollowsASlowdown) {
  harness::StallDetector detector(0.1);
  EXPECT_EQ(detector.add_iteration(0.3), 0);
  EXPECT_NEAR(detector.add_iteration(7), 6.875, 1e-9);
  for (int iteration = 0; iteration < 5; ++iteration) {
    detector.add_iteration(1);
  }
  EXPECT_EQ(detector.add_iteration(1), 0);
}

TEST(BurnPlan, SelectsEachPhysicalDeviceOnceAndMostOfItsMemory) {
  DeviceInfo gpu = describe_reference_gpu();
  gpu.uuid = "a";
  DeviceInfo opencl_gpu = gpu;
  opencl_gpu.backend = "opencl";
  const DeviceInfo cpu{.backend = "cpu",
                       .usable_memory_bytes = 102 * gibibyte,
                       .max_allocation_bytes = gibibyte,
                       .shares_host_memory = true};
  const std::vector devices{cpu, {.backend = "opencl"}, opencl_gpu, gpu};
  EXPECT_THAT(harness::select_distinct_hardware(devices, {0, 1, 2, 3}), ElementsAre(0, 3));
  EXPECT_THAT(harness::select_distinct_hardware(devices, {1, 2}), ElementsAre(1, 2));
  const auto get_memory_gib = [&](const DeviceInfo& device) {
    const HostInfo host{.usable_memory_bytes = 102 * gibibyte};
    return static_cast<double>(
               harness::plan_burn({}, host, device, std::vector{cpu, gpu}, 0.8).back().n * 8) /
           gibibyte;
  };
  EXPECT_NEAR(get_memory_gib(gpu), 0.8 * 78 - 3.75, 0.1);  // minus the matrices of side 8192
  EXPECT_NEAR(get_memory_gib(cpu), 0.8 * 100 - 0.5, 0.5);
}

// An energy counter that updates every 20 ms.
backends::SensorReader make_constant_power_sensors(double watts) {
  return [watts, start = harness::Clock::now()] {
    return SensorReading{
        .joules =
            watts * std::floor(50 * harness::Seconds(harness::Clock::now() - start).count()) / 50};
  };
}

TEST(Energy, IsMeasuredOnlyIfTheCounterAdvances) {
  const auto device = open_first_device("cpu");
  harness::MeasurementRequest request = make_test_request("gemm", 64);
  request.work = request.benchmark->get_requirements(request.problem).work;
  request.energy_seconds = 1;
  const auto measure_with = [&](const backends::SensorReader& sensors) {
    return harness::measure_benchmark(*device, request, harness::get_local_synchronizer(), sensors)
        .energy;
  };
  EXPECT_NEAR(measure_with(make_constant_power_sensors(200)).value_or(results::Energy{}).watts, 200,
              40);
  EXPECT_FALSE(measure_with(make_constant_power_sensors(0)));
  EXPECT_FALSE(measure_with([] { return SensorReading{}; }));

  // An iteration of 1 GFLOP in at least 10 ms at 50 W takes at least 0.5 J.
  results::MeasurementResult row = harness::make_result_row(request);
  row.work.flops = 1'000'000'000;
  const backends::LaunchFunction sleep_launch = [] {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  };
  const results::Energy sleep_energy =
      harness::measure_energy(
          *device, sleep_launch, row, [] { return SensorReading{.watts = 50, .clock_mhz = 1500}; },
          0.1)
          .value_or(results::Energy{});
  EXPECT_EQ(sleep_energy.watts, 50);
  EXPECT_EQ(sleep_energy.clock_mhz, 1500);
  EXPECT_THAT(sleep_energy.work_per_joule, testing::AllOf(testing::Gt(0), testing::Le(2)));
}

class Burn : public ShellTest {
 protected:
  // Runs `action` once the file holds the first results.
  int run_during_burn(const std::string& action) {
    return run_shell(
        burn +
        "--duration 5m --timeout 2s & while [ ! -e r.json ] && kill -0 $!; do sleep 0.1; done; " +
        action + "; wait $!");
  }

  const std::string burn = "flopworth burn --memory 1% --n 128 --backend cpu -o r.json ";
  const std::string worker = "$(cat /proc/$!/task/*/children)";
};

TEST_F(Burn, RecordsItsRatesOverTime) {
  ASSERT_EQ(
      run_shell("flopworth burn --memory 1% --n 128 --backend cpu,opencl --duration 1s -o r.json"),
      0)
      << err;
  const results::Results results = load_valid_results();
  const results::BurnRecord& record = results.burns.at(0);
  EXPECT_EQ(record.device, "cpu:0");
  EXPECT_GE(record.memory_sweeps, 1);
  EXPECT_EQ(record.timeline.at(5).rates.size(), 3);
  EXPECT_TRUE(results.rows.at(0).sag.has_value());
  EXPECT_THAT(out, HasSubstr("Burn passed"));
  EXPECT_EQ(
      run_shell("flopworth accept --reference r.json r.json && flopworth report r.json -o r.html "
                "&& grep -q 'Rate over time' r.html"),
      0)
      << out;
}

TEST_F(Burn, DevStdoutAsOutputIsSeparateFromTheLog) {
  ASSERT_EQ(
      run_shell("flopworth burn --memory 1% --n 128 --backend cpu --duration 100ms -o /dev/stdout"),
      0)
      << err;
  EXPECT_EQ(find_schema_errors(out), "");
  EXPECT_THAT(err, testing::AllOf(HasSubstr("filling the memory"), HasSubstr("Burn passed")));
}

TEST_F(Burn, ASuspensionIsNotLoadTime) {
  ASSERT_EQ(run_shell(burn +
                      "--duration 2s 2>log & until grep -qs burning log; do sleep 0.02; done; "
                      "sleep 0.3; kill -STOP " +
                      worker + "; sleep 2.5; kill -CONT " + worker + "; wait $!"),
            0);
  const results::BurnRecord record = load_valid_results().burns.at(0);
  EXPECT_GE(record.seconds, 2);
  EXPECT_GE(record.stalled_seconds, 2);
  EXPECT_THAT(out, HasSubstr("stalled for"));
}

TEST_F(Burn, NoProgressIsAFailure) {
  EXPECT_EQ(run_during_burn("kill -STOP " + worker), 1);
  EXPECT_EQ(load_valid_results().rows.at(0).status, results::Status::timeout);
  EXPECT_FALSE(load_valid_results().burns.at(0).timeline.empty());
  EXPECT_THAT(out, HasSubstr("Burn FAILED"));
}

TEST_F(Burn, AnInterruptedBurnFailsAndStopsItsWorker) {
  EXPECT_EQ(run_during_burn("echo " + worker + " >worker; kill -TERM $!"), 1);
  EXPECT_FALSE(load_valid_results().complete);
  EXPECT_THAT(out, HasSubstr("not finished"));
  EXPECT_EQ(
      run_shell("for try in $(seq 100); do grep -qs ') [RS]' /proc/$(cat worker)/stat || exit 0; "
                "sleep 0.1; done; exit 1"),
      0);
}

}  // namespace
}  // namespace flopworth
