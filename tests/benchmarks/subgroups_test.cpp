// Compares the kernel language's subgroup functions with scalar loops, on each implementation.
#include <gmock/gmock.h>

#include <cstdlib>
#include <numeric>
#include <utility>

#include "tests/support/checked_run.hpp"

namespace flopworth {
namespace {

constexpr std::uint64_t group_size = 128;

constexpr std::uint64_t column_count = 10;

constexpr std::string_view source = R"(
KERNEL use_subgroups(GLOBAL const real* values, GLOBAL real* table) {
  SHARED u64 scratch[SCRATCH_SIZE];
  const real value = values[get_item_index()];
  GLOBAL real* const row = table + 10 * get_item_index();
  row[0] = SUBGROUP_SIZE;
  row[1] = HAS_NATIVE_SUBGROUPS;
  row[2] = subgroup_shuffle_real(value, (get_subgroup_lane() * 5 + 3) % SUBGROUP_SIZE, scratch);
  const u64 lanes = subgroup_ballot(value > 500, scratch);
  row[3] = (u32)lanes;
  row[4] = (u32)(lanes >> 32);
  row[5] = subgroup_sum_real(value, 4, scratch);
  row[6] = subgroup_scan_u32((u32)value, scratch);
  real total;
  row[7] = group_exclusive_scan_real(value, &total, scratch);
  row[8] = total + group_sum_real(value, scratch);
  row[9] = group_maximum_u32((u32)value, scratch);
})";

void expect_subgroup_functions(backends::Device& device, std::uint64_t expected_size,
                               bool expects_native) {
  benchmarks::Workspace workspace(device);
  // The fraction sets bits in both 32-bit halves of a double.
  const auto input = workspace.create_indexed_input<double>(group_size, [](auto i) {
    return static_cast<double>(benchmarks::get_random_bits(1, i) % 1000) + 0x1p-30;
  });
  const auto table = workspace.create_output<double>(group_size * column_count);
  const backends::LaunchFunction launch = workspace.bind_kernel(
      source, "use_subgroups",
      benchmarks::complete_config({benchmarks::KernelTarget::gpu, {{"GROUP_SIZE", group_size}}},
                                  device.get_info(), 8),
      1, {input.device, table.device});
  workspace.generate_inputs();
  workspace.upload_inputs();
  launch();
  workspace.download_outputs();
  const std::span<double> values = input.values();
  const auto sum_range = [&](std::size_t first, std::size_t end) {
    return std::reduce(values.data() + first, values.data() + end);
  };
  for (std::size_t item = 0; item < group_size; ++item) {
    const std::size_t first = item / expected_size * expected_size;
    std::uint64_t lanes = 0;
    for (std::size_t lane = 0; lane < expected_size; ++lane) {
      lanes |= std::uint64_t{values[first + lane] > 500} << lane;
    }
    EXPECT_THAT(table.values().subspan(item * column_count, column_count),
                testing::ElementsAre(
                    expected_size, expects_native, values[first + (item * 5 + 3) % expected_size],
                    lanes & 0xFFFFFFFF, lanes >> 32, sum_range(item / 4 * 4, item / 4 * 4 + 4),
                    std::floor(sum_range(first, item + 1)), sum_range(0, item),
                    2 * sum_range(0, group_size), std::floor(std::ranges::max(values))))
        << "work-item " << item;
  }
}

TEST(Subgroups, AreEmulatedThroughLocalMemory) {
  ::setenv("FLOPWORTH_SUBGROUP_SIZE", "0", 1);
  const auto device = open_first_device("opencl");
  ::unsetenv("FLOPWORTH_SUBGROUP_SIZE");
  expect_subgroup_functions(*device, 32, false);
}

TEST(Subgroups, AnUnsupportedSizeIsRejected) {
  ::setenv("FLOPWORTH_SUBGROUP_SIZE", "7", 1);
  EXPECT_THAT(
      [] { open_first_device("opencl"); },
      testing::ThrowsMessage<BadInput>(testing::HasSubstr("FLOPWORTH_SUBGROUP_SIZE is '7'")));
  ::unsetenv("FLOPWORTH_SUBGROUP_SIZE");
}

TEST(Subgroups, OnCuda) {
  std::unique_ptr<backends::Device> device;
  try {
    device = open_first_device("cuda");
  } catch (const Unsupported& reason) {
    GTEST_SKIP() << reason.what();
  }
  expect_subgroup_functions(*device, 32, true);
}

// Each test needs its own process, since the ICD loader reads its drivers only once.
class KhronosSubgroups : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    const char* const driver = std::getenv("FLOPWORTH_SUBGROUP_DRIVER");
    if (driver == nullptr) {
      GTEST_SKIP() << "FLOPWORTH_SUBGROUP_DRIVER names no OpenCL driver with subgroups";
    }
    ::setenv("OCL_ICD_VENDORS", driver, 1);
    ::setenv("FLOPWORTH_SUBGROUP_SIZE", std::to_string(GetParam()).c_str(), 1);
    device = open_first_device("opencl");
    ::unsetenv("FLOPWORTH_SUBGROUP_SIZE");
  }

  std::unique_ptr<backends::Device> device;
};

TEST_P(KhronosSubgroups, MatchScalarLoops) { expect_subgroup_functions(*device, GetParam(), true); }

TEST_P(KhronosSubgroups, EveryKernelThatUsesThemPassesItsCheck) {
  const std::map<std::string, benchmarks::ProblemSize> sizes = {
      {"reduction", {70'001}}, {"scan", {(1 << 20) + 7}}, {"sort", {70'001}},
      {"spmv", {3001}},        {"bfs", {4099}},           {"qt-cluster", {513}}};
  JobRunner runner(2);
  // In the subset, the precision alternates with the benchmark and with the subgroup size.
  bool prefers_fp64 = GetParam() == 32;
  for (const auto& [name, problem_size] : sizes) {
    const benchmarks::Benchmark& benchmark = benchmarks::find_benchmark(name);
    // The second configuration of `sort` ranks its keys by ballot.
    std::vector<TestJob> jobs = list_jobs(
        benchmark,
        list_tested_configs(benchmark, benchmarks::KernelTarget::gpu, name == "sort" ? 2 : 1),
        {problem_size});
    std::erase_if(jobs,
                  [&](const TestJob& job) { return job.case_name != benchmark.cases.front(); });
    if (std::exchange(prefers_fp64, !prefers_fp64)) {
      std::ranges::reverse(jobs);
    }
    run_matrix(
        jobs, Coverage::values, [](const TestJob& job) { return Factors{job.get_config_name()}; },
        [&](const TestJob& job) { return runner.run(*device, job); });
  }
  runner.skip_if_incomplete();
}

INSTANTIATE_TEST_SUITE_P(, KhronosSubgroups, testing::Values(16, 32, 64),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace flopworth
