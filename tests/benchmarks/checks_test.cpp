// A wrong output never yields a result, and the declared work counts are the documented ones.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "benchmarks/level1/fft/fft.hpp"
#include "benchmarks/level1/md5/md5.hpp"
#include "harness/measurement/measure.hpp"
#include "tests/support/checked_run.hpp"
#include "tests/support/faulty_device.hpp"

namespace flopworth {
namespace {

void flip_bit(float& value, int bit) {
  value = std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) ^ (1U << bit));
}

benchmarks::ProblemSize make_size(const benchmarks::Benchmark& benchmark, std::uint64_t n) {
  return {benchmark.name == "md5" ? n * benchmarks::md5::keys_per_slot
                                  : n,  // so that md5 has n outputs
          benchmark.is_batched ? 19U : 1U, benchmark.part == "between-devices" ? "opencl:0" : ""};
}

// The first configuration, case and precision.
TestJob make_first_job(const benchmarks::Benchmark& benchmark) {
  return list_jobs(benchmark, list_tested_configs(benchmark, benchmarks::KernelTarget::opencl_cpu),
                   {})
      .front();
}

// One iteration and its check.
void run_once(backends::Device& device, const std::string& name, std::uint64_t n = 512) {
  const benchmarks::Benchmark& benchmark = benchmarks::find_declaration(name);
  run_and_check(device, make_first_job(benchmark), make_size(benchmark, n), 1);
}

// The same through the harness. The subset of the matrix skips the tuning, and the samples of
// kernel-compile, each of which is a compilation.
void measure_once(backends::Device& device, const std::string& name) {
  const benchmarks::Benchmark& benchmark = benchmarks::find_declaration(name);
  if (name == "kernel-compile" && !is_full_matrix()) {
    run_once(device, name);
    return;
  }
  const TestJob job = make_first_job(benchmark);
  const bool is_pinned = !benchmark.configs.empty() && !is_full_matrix();
  harness::measure_benchmark(device, {.benchmark = &benchmark,
                                      .problem = job.get_problem(make_size(benchmark, 512)),
                                      .kernel_config = is_pinned ? job.get_config_name() : "",
                                      .sample_seconds = 1e-9});
}

class Check : public testing::TestWithParam<std::string> {
 protected:
  FaultyDevice device;
};

TEST_P(Check, CatchesANan) {
  ASSERT_NO_THROW(measure_once(device, GetParam()));
  device.corrupt_download = [](std::span<float> values) { values[values.size() / 2] = NAN; };
  EXPECT_THROW(measure_once(device, GetParam()), WrongResult);
}

TEST_P(Check, CatchesAFlippedBit) {
  device.corrupt_download = [](std::span<float> values) {
    flip_bit(values[values.size() / 2], 20);
  };
  EXPECT_THROW(measure_once(device, GetParam()), WrongResult);
}

TEST_P(Check, CatchesSkippedLaunches) {
  device.should_launch = [](const backends::KernelCall&) { return false; };
  device.corrupt_upload = [](std::span<float> values) { std::ranges::fill(values, 0); };
  EXPECT_THROW(measure_once(device, GetParam()), WrongResult);
}

INSTANTIATE_TEST_SUITE_P(
    , Check, testing::ValuesIn(list_names_for_target(benchmarks::KernelTarget::opencl_cpu)),
    [](const auto& test_info) { return to_test_name(test_info.param); });

TEST(Checks, CatchADroppedLastInput) {
  FaultyDevice device;
  device.corrupt_upload = [](std::span<float> values) { values.back() = 0; };
  EXPECT_THROW(run_once(device, "reduction", (1 << 24) + 1), WrongResult);
  EXPECT_THROW(run_once(device, "memory-bandwidth", 4099), WrongResult);
  EXPECT_THROW(run_once(device, "scan", 4096), WrongResult);
  EXPECT_THROW(run_once(device, "md5"), WrongResult);
  EXPECT_THROW(run_once(device, "gemm"), WrongResult);
  for (const char* name :
       {"fft", "sort", "spmv", "neural-net", "colour-convert", "stream-offload", "chemistry"}) {
    EXPECT_THROW(run_once(device, name), WrongResult) << name;
  }
}

TEST(Checks, CatchAMatrixProductInTf32) {
  FaultyDevice device;
  device.corrupt_upload = [](std::span<float> values) {
    for (float& value : values) {
      value = std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + 0x1000U) & ~0x1FFFU);
    }
  };
  EXPECT_THROW(run_once(device, "gemm", 2048), WrongResult);
}

TEST(Checks, CatchAWrongSumOfMatrixUnits) {
  const auto device = open_first_device("cpu");
  const auto library = backends::open_library(*device, "onednn", "gemm-matrix-units");
  benchmarks::Problem problem = benchmarks::make_problem("nt", "int8");
  problem.n = 128;
  // Drops the last term of every sum in the first row.
  struct TruncatingLibrary final : backends::OperationLibrary<backends::ReducedPrecisionProduct> {
    backends::Library* real = nullptr;
    std::string get_version() const override { return {}; }
    backends::LaunchFunction bind(const backends::ReducedPrecisionProduct& job) override {
      return benchmarks::chain_launches(
          {[job] { job.a.as<std::int8_t>()[127] = 0; }, backends::bind_library(*real, job)});
    }
  } truncating;
  truncating.real = library.get();
  benchmarks::Workspace workspace(*device);
  const benchmarks::Experiment experiment =
      benchmarks::find_declaration("gemm-matrix-units").prepare(workspace, problem);
  workspace.generate_inputs();
  try {
    experiment.bind_library (*library)();
  } catch (const Unsupported& reason) {
    GTEST_SKIP() << reason.what();
  }
  EXPECT_NO_THROW(experiment.check());
  experiment.bind_library(truncating)();
  EXPECT_THROW(experiment.check(), WrongResult);
}

TEST(Checks, CatchAKernelThatWorksOnlyInTheWarmUp) {
  FaultyDevice device;
  measure_once(device, "stencil");  // caches the tuned configuration
  int launch_count = 0;
  device.should_launch = [&](const backends::KernelCall&) { return launch_count++ == 0; };
  EXPECT_THROW(measure_once(device, "stencil"), WrongResult);
}

TEST(Checks, UseTheSignConventionOfTheForwardTransform) {
  // An impulse at index 1 becomes exp(-2 pi i k / 4).
  std::vector<double> input = {0, 0, 1, 0, 0, 0, 0, 0};
  std::vector<double> output = {1, 0, 0, -1, -1, 0, 0, 1};
  EXPECT_NO_THROW(
      benchmarks::fft::check_output<double>({.length = 4, .batch_size = 1}, input, output));
  EXPECT_THROW(benchmarks::fft::check_output<double>(
                   {.length = 4, .batch_size = 1, .is_inverse = true}, input, output),
               WrongResult);
}

// md5sum gives e8dc4081b13434b45189a720b77b6818 for the eight letters "abcdefgh".
TEST(Checks, MatchAKnownMd5Digest) {
  EXPECT_EQ(benchmarks::md5::compute_digest(0x64636261, 0x68676665),
            (std::array{0x8140DCE8U, 0xB43434B1U, 0x20A78951U, 0x18687BB7U}));
}

TEST(WorkCounts, AreTheDocumentedOnes) {
  const auto count_work = [](const char* name, const char* case_name, std::uint64_t n) {
    const Work counted = benchmarks::find_benchmark(name)
                             .get_requirements({case_name, backends::Precision::fp32, n, 1})
                             .work;
    return std::pair{counted.flops, counted.bytes};
  };
  using Counts = std::pair<std::uint64_t, std::uint64_t>;
  EXPECT_EQ(count_work("gemm", "nn", 4096), Counts(137438953472, 201326592));
  EXPECT_EQ(count_work("fft", "forward", 512), Counts(5 * 512 * 9, 2 * 512 * 8));
  EXPECT_EQ(count_work("stencil", "nine-point", 100), Counts(110000, 80000));
  EXPECT_EQ(count_work("reduction", "sum", 1000), Counts(1000, 4000));
  EXPECT_EQ(count_work("scan", "sum", 1000), Counts(1000, 8000));
  EXPECT_EQ(count_work("spmv", "sliced", 1000), Counts(2 * 10'000, 10'000 * 8 + 1000 * 12));
  EXPECT_EQ(count_work("md", "lennard-jones", 1024).first, 21 * 128 * 1024);
  EXPECT_EQ(count_work("neural-net", "train", 4096).first, 10ULL * 4096 * 1024 * 1024);
  EXPECT_EQ(count_work("roofline", "fma-16", 12288), Counts(32 * 12288, 8 * 12288));
  EXPECT_EQ(count_work("stream-offload", "serial", 1000).second, 12000);
  EXPECT_EQ(benchmarks::find_benchmark("md5").get_requirements({.n = 241}).work.items, 480);
  EXPECT_EQ(count_work("memory-bandwidth", "triad", 1000), Counts(2000, 12000));
  EXPECT_EQ(count_work("memory-bandwidth", "write", 1000).second, 4000);
  EXPECT_EQ(count_work("transfer", "both-pinned", 1000), Counts(0, 8000));
  EXPECT_EQ(count_work("peak-flops", "fma", 10).first, 10 * 24 * 2048 * 2);
}

}  // namespace
}  // namespace flopworth
