// Selections, problem sizes and the single-host plan.
#include "harness/planning/plan.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "harness/worker/protocol.hpp"
#include "tests/harness/requests.hpp"
#include "tests/support/devices.hpp"

namespace flopworth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const HostInfo large_host{.name = "test", .usable_memory_bytes = 512 * gibibyte};

std::vector<results::MeasurementResult> make_test_plan(const harness::Selection& selection,
                                                       const std::vector<DeviceInfo>& devices = {
                                                           describe_reference_gpu()}) {
  return get_planned_rows(
      harness::make_plan(harness::resolve_selection(selection), large_host, devices));
}

TEST(Plan, DefaultSizesExceedAnyCache) {
  EXPECT_TRUE(rc::check([](bool quick, bool is_cpu) {
    DeviceInfo device = describe_reference_gpu();
    device.cache_bytes = *rc::gen::inRange<std::uint64_t>(0, gibibyte + 1);
    device.kind = is_cpu ? DeviceKind::cpu : DeviceKind::gpu;
    device.shares_host_memory = is_cpu;
    for (const results::MeasurementResult& row :
         make_test_plan({.benchmarks = {"memory-bandwidth", "reduction", "fft", "stencil", "sort",
                                        "spmv", "bfs", "md", "colour-convert", "stream-offload"},
                         .quick = quick},
                        {device})) {
      if (!get_row_benchmark(row).part.empty()) {
        continue;
      }
      RC_ASSERT(row.status == results::Status::ok);
      RC_ASSERT(!row.in_cache);
      RC_ASSERT(row.work.bytes >= std::max(4 * device.cache_bytes, 128 * mebibyte));
    }
  }));
}

TEST(Plan, DefaultSizesShrinkToFitAndAreThenLabelled) {
  DeviceInfo device = describe_reference_gpu();
  device.usable_memory_bytes = 256 * mebibyte;
  device.max_allocation_bytes = 64 * mebibyte;
  for (const results::MeasurementResult& row : make_test_plan({}, {device})) {
    EXPECT_EQ(row.status, results::Status::ok) << row.benchmark << ": " << row.reason;
    EXPECT_TRUE(row.work.bytes <= device.usable_memory_bytes ||
                get_row_benchmark(row).part == "caches");
    EXPECT_EQ(row.in_cache, get_row_benchmark(row).memory_bound && row.case_name != "fma-2048");
  }
}

TEST(Plan, CountsWorkBeyond32Bits) {
  for (const std::uint64_t n : {(1ULL << 31) - 1, (1ULL << 31) + 1, (1ULL << 32) + 1}) {
    const auto plan =
        make_test_plan({.benchmarks = {"memory-bandwidth"}, .cases = {"triad"}, .n = n});
    EXPECT_EQ(plan.at(0).work.bytes, 12 * n);
    EXPECT_EQ(plan.at(0).status, results::Status::ok);
  }
}

TEST(Plan, ALargeGpuGetsTheLargeFp64ProductUnlessItsFp64IsSlow) {
  DeviceInfo gpu = describe_reference_gpu();
  const auto get_side = [&] {
    return make_test_plan({.benchmarks = {"gemm"}, .precisions = {"fp64"}}, {gpu}).at(0).n;
  };
  EXPECT_EQ(get_side(), 8192);
  gpu.nominal_fp32_gigaflops = 64'000;
  gpu.nominal_fp64_gigaflops = 32'000;
  EXPECT_EQ(get_side(), 8192);
  gpu.nominal_fp64_gigaflops = 1000;
  EXPECT_EQ(get_side(), 4096);
}

TEST(Plan, RejectsASizeThatFitsNoDevice) {
  EXPECT_THAT([] { make_test_plan({.benchmarks = {"gemm"}, .n = 1000000}); },
              ThrowsMessage<BadInput>(HasSubstr("too large for gemm: on cuda:0 it needs")));
  DeviceInfo gpu = describe_reference_gpu();
  gpu.libraries = {{.variant = "cudnn", .operation = "attention", .available = true}};
  for (const std::string& name : list_benchmark_names()) {
    EXPECT_THROW(make_test_plan(
                     {.benchmarks = {benchmarks::find_declaration(name).name}, .n = ~0ULL}, {gpu}),
                 BadInput)
        << name;
  }
}

TEST(Plan, ASizeThatFitsOneDeviceIsUnsupportedOnTheOther) {
  DeviceInfo small = describe_reference_gpu();
  small.max_allocation_bytes = mebibyte;
  const auto plan =
      make_test_plan({.benchmarks = {"reduction"}, .precisions = {"fp32"}, .n = 1 << 20},
                     {describe_reference_gpu(), small});
  EXPECT_EQ(plan.at(0).status, results::Status::ok);
  EXPECT_EQ(plan.at(1).status, results::Status::unsupported);
  EXPECT_THAT(plan.at(1).reason, HasSubstr("in one allocation"));
}

TEST(Plan, NoFp64IsUnsupported) {
  DeviceInfo device = describe_reference_gpu();
  device.has_fp64 = false;
  for (const results::MeasurementResult& row : make_test_plan({}, {device})) {
    EXPECT_EQ(row.status,
              row.precision == "fp64" ? results::Status::unsupported : results::Status::ok);
  }
}

TEST(Plan, AMissingLibraryHasARowOnlyIfNamed) {
  DeviceInfo device = describe_reference_gpu();
  device.libraries = {{.variant = "cublas", .operation = "gemm", .reason = "not installed"}};
  EXPECT_EQ(std::ranges::count(make_test_plan({}, {device}), "cublas",
                               &results::MeasurementResult::variant),
            0);
  EXPECT_EQ(make_test_plan({.variants = {"cublas"}}, {device}).at(0).reason, "not installed");
}

TEST(Plan, SizeClassesMatchShoc) {
  const auto get_first_row = [](const char* name, const char* precision) {
    return make_test_plan({.benchmarks = {name}, .precisions = {precision}, .size_class = 3}).at(0);
  };
  EXPECT_EQ(get_first_row("gemm", "fp32").n, 2048);
  EXPECT_EQ(get_first_row("gemm", "fp64").n, 1024);
  EXPECT_EQ(get_first_row("stencil", "fp32").n, 2048);
  EXPECT_EQ(get_first_row("reduction", "fp32").work.bytes, 32 * mebibyte);
  EXPECT_EQ(get_first_row("fft", "fp32").work.bytes, 96 * mebibyte * 2);
}

TEST(Plan, TransformsHaveThreeLengths) {
  std::vector<std::uint64_t> lengths;
  for (const results::MeasurementResult& row :
       make_test_plan({.benchmarks = {"fft"}, .cases = {"inverse"}, .precisions = {"fp64"}})) {
    lengths.push_back(row.n);
  }
  EXPECT_THAT(lengths, ElementsAre(512, 4096, 1 << 20));
}

TEST(Selection, NamesAreResolvedInAnyLetterCase) {
  const harness::Selection selection = harness::resolve_selection(
      {.devices = {"OpenCL:1"}, .levels = {2}, .precisions = {"FP64", "fp64"}});
  EXPECT_THAT(selection.backends, ElementsAre("opencl"));
  EXPECT_THAT(selection.devices, ElementsAre("opencl:1"));
  EXPECT_THAT(selection.benchmarks,
              ElementsAre("chemistry", "qt-cluster", "attention", "co-execution"));
  EXPECT_THAT(selection.precisions, ElementsAre("fp64"));
}

TEST(Selection, ConflictingFiltersAreRejected) {
  EXPECT_THROW(harness::resolve_selection({.backends = {"cpu"}, .devices = {"cuda:0"}}), BadInput);
  EXPECT_THROW(harness::resolve_selection({.benchmarks = {"gemm"}, .levels = {0}}), BadInput);
  EXPECT_THROW(harness::resolve_selection({.benchmarks = {"gemm"}, .cases = {"triad"}}), BadInput);
  EXPECT_THROW(harness::resolve_selection({.benchmarks = {"gemm"}, .input_file = "a.mtx"}),
               BadInput);
  EXPECT_NO_THROW(harness::resolve_selection({.benchmarks = {"spmv"}, .input_file = "a.mtx"}));
}

TEST(Selection, AnAbsentDeviceIsAUsageErrorOnlyIfNothingElseIsSelected) {
  const std::vector found{describe_reference_gpu()};
  EXPECT_THROW(harness::reject_mistyped_devices(
                   harness::match_devices({.devices = {"cuda:1"}}, found), found),
               BadInput);
  EXPECT_NO_THROW(harness::reject_mistyped_devices(
      harness::match_devices({.devices = {"opencl:0"}}, found), found));
  const harness::DeviceMatch match =
      harness::match_devices({.devices = {"cuda:0", "cuda:1"}}, found);
  EXPECT_NO_THROW(harness::reject_mistyped_devices(match, found));
  EXPECT_EQ(match.devices.size(), 1);
  EXPECT_THAT(match.absent_ids, ElementsAre("cuda:1"));
}

TEST(Plan, EnergyIsRequestedForThePeakAndStudyBenchmarksAndUnderQuickOnlyForGemm) {
  const auto list_metered = [](bool quick) {
    const harness::Selection selection{
        .benchmarks = {"peak-flops", "launch-latency", "gemm", "stencil"},
        .precisions = {"fp32"},
        .quick = quick};
    std::vector<std::string> names;
    for (const auto& [request, row] :
         harness::make_plan(harness::resolve_selection(selection), large_host,
                            std::vector{describe_reference_gpu()})) {
      if (request.energy_seconds > 0) {
        names.push_back(row.benchmark);
      }
    }
    return names;
  };
  EXPECT_THAT(list_metered(false), ElementsAre("peak-flops", "gemm", "stencil"));
  EXPECT_THAT(list_metered(true), ElementsAre("gemm"));
}

TEST(Plan, EveryRequestSurvivesTheWorkerProtocolAndAResultsFile) {
  DeviceInfo gpu = describe_reference_gpu();
  for (const backends::LibraryModule& module : backends::get_library_modules()) {
    gpu.libraries.push_back({module.variant, module.operation, true});
  }
  for (const auto& [request, row] :
       harness::make_plan(harness::resolve_selection({}), large_host, std::vector{gpu})) {
    const std::string line = harness::encode_request(harness::MeasureRequest{3, request});
    const auto decoded = std::get<harness::MeasureRequest>(harness::decode_request(line));
    EXPECT_EQ(decoded.device_index, 3);
    EXPECT_EQ(decoded.measurement.benchmark, request.benchmark) << line;
    EXPECT_EQ(benchmarks::get_precision_name(decoded.measurement.problem), row.precision);
    EXPECT_EQ(harness::encode_request(decoded), line);
    EXPECT_EQ(harness::encode_request(harness::MeasureRequest{
                  3, harness::restore_planned_measurement(row, {}).request}),
              line);
  }
}

}  // namespace
}  // namespace flopworth
