// Every benchmark passes its check in every configuration, variant, case and precision, at boundary
// sizes. By default, a covering subset of the combinations runs; see test_matrix.hpp.
#include <hwy/targets.h>

#include "tests/support/checked_run.hpp"

namespace flopworth {
namespace {

std::vector<benchmarks::ProblemSize> list_test_sizes(const benchmarks::Benchmark& benchmark,
                                                     const DeviceInfo& device,
                                                     benchmarks::KernelTarget target) {
  const std::map<std::string, std::vector<benchmarks::ProblemSize>> sizes_by_name = {
      {"peak-flops", {{1}, {521}}},
      {"memory-bandwidth-caches", {{1}, {1 << 15}}},
      {"memory-bandwidth-numa", {{1, 1, "0-0"}, {100'003, 1, "0-0"}}},
      {"memory-latency", {{1}, {100'003, 1001}}},
      {"transfer-between-devices",
       {{4099, 1, device.backend + (is_mock_gpu(device) ? ":1" : ":0")}}},
      {"kernel-compile", {{37}}},
      {"roofline", {{30'001}}},
      {"divergence", {{1}, {521}}},
      {"gemm", {{1}, {7}, {100}, {256}, {521}}},
      {"stencil", {{1}, {2}, {31}, {64}, {1031}}},
      {"sort", {{1}, {3}, {4099}, {70'001}}},
      {"spmv", {{1}, {3}, {333}, {3001}}},
      {"bfs", {{1}, {3}, {64}, {4099}}},
      {"md", {{1}, {1031}}},
      {"md5", {{1}, {70'001}}},
      {"neural-net", {{1}, {75}}},
      {"monte-carlo", {{1}, {521}}},
      {"chemistry", {{1}, {521}}},
      {"qt-cluster", {{513}}}};
  if (sizes_by_name.contains(benchmark.get_full_name())) {
    std::vector<benchmarks::ProblemSize> sizes = sizes_by_name.at(benchmark.get_full_name());
    if (benchmark.part == "caches") {
      sizes.back().batch = std::uint64_t{16} * device.compute_units;
    }
    // These reach the code paths for large inputs, which are too slow on the mock GPU.
    if (backends::is_native(device) && (benchmark.name == "sort" || benchmark.name == "bfs")) {
      sizes.push_back({benchmark.name == "sort" ? 3'000'017U : 100'003U});
    }
    return sizes;
  }
  if (benchmark.name != "fft") {
    return {{1}, {3}, {4099}, {1 << 18}, {(1 << 20) + 7}};
  }
  // On a device, each length is a separate program: one pass, two, a full work-group, several
  // stages.
  std::vector<benchmarks::ProblemSize> sizes = {
      {2, 37}, {32, 37}, {512, 19}, {4096, 3}, {1 << 19, 2}};
  for (std::uint64_t length = 4; backends::is_native(device) && length <= 1 << 15; length *= 2) {
    sizes.push_back({length, 35});
  }
  for (const std::uint64_t length : {3, 5, 6, 15, 90, 243, 375, 625, 1000, 1536, 2187, 90'000}) {
    if (backends::is_native(device) ||
        (target == benchmarks::KernelTarget::gpu && (length == 5 || length % 90 == 0))) {
      sizes.push_back({length, length > 2000 ? 1U : 19U});
    }
  }
  return sizes;
}

std::vector<benchmarks::ProblemSize> list_library_sizes(const benchmarks::Benchmark& benchmark) {
  if (benchmark.is_batched) {
    return {{17, 5}, {60, 4}, {512, 3}};
  }
  if (benchmark.name == "attention") {
    return {{1, 1}, {67, 3}, {136, 5}};
  }
  if (benchmark.part == "low-precision") {
    return {{32}, {67}, {160}};
  }
  return {{1}, {67}, {68}};
}

Factors get_job_factors(const TestJob& job) {
  return {job.get_config_name(), job.case_name, job.precision, std::to_string(job.sizes.back().n)};
}

class EveryBenchmark : public testing::TestWithParam<std::string> {
 protected:
  // Each job is a program to compile, and then runs at all sizes. A batched benchmark's program
  // depends on n, so there each size is a job.
  std::vector<TestJob> list_device_jobs(const DeviceInfo& device,
                                        benchmarks::KernelTarget target) const {
    const std::size_t max_gpu_count = device.kind == DeviceKind::gpu ? SIZE_MAX : 1;
    std::vector<TestJob> jobs =
        list_jobs(benchmark, list_tested_configs(benchmark, target, max_gpu_count),
                  list_test_sizes(benchmark, device, target));
    // The mock GPU is slow, so there the later configurations get only the last size.
    for (TestJob& job : jobs) {
      if (is_mock_gpu(device) && !is_baseline_config(benchmark, job.config)) {
        job.sizes.erase(job.sizes.begin(), job.sizes.end() - 1);
      }
    }
    return benchmark.is_batched ? split_by_size(jobs) : jobs;
  }

  // Compilation dominates on PoCL and the mock GPU, so these compile as few programs as cover every
  // value. A real GPU runs everything.
  void run_jobs(backends::Device& device, const std::vector<TestJob>& jobs, Coverage coverage,
                const std::function<Factors(const TestJob&)>& get_factors) {
    const bool is_real_gpu =
        device.get_info().kind == DeviceKind::gpu && !is_mock_gpu(device.get_info());
    run_matrix(jobs, is_real_gpu ? Coverage::all : coverage, get_factors,
               [&](const TestJob& job) { return runner.run(device, job); });
  }

  void run_libraries(backends::Device& device, Coverage coverage) {
    const DeviceInfo& info = device.get_info();
    for (const backends::LibraryModule& library : backends::get_library_modules()) {
      if (library.backend != info.backend || library.operation != benchmark.get_full_name() ||
          !is_testable(library, info)) {
        continue;
      }
      std::vector<TestJob> jobs = split_by_size(list_jobs(
          benchmark, {benchmarks::KernelConfig()}, list_library_sizes(benchmark), library.variant));
      // No CPU has TF32.
      std::erase_if(jobs, [&](const TestJob& job) {
        return backends::is_native(info) && job.precision == "tf32";
      });
      run_jobs(device, jobs, coverage, get_job_factors);
    }
  }

  const benchmarks::Benchmark& benchmark = benchmarks::find_declaration(GetParam());
  JobRunner runner{/*iteration_count=*/2};
};

TEST(EveryAlgorithm, HasAKernelForEachTarget) {
  for (const benchmarks::Benchmark& benchmark : benchmarks::get_benchmarks()) {
    const bool has_kernels =
        benchmark.level > 0 && benchmark.has_portable && benchmark.name != "co-execution";
    for (const benchmarks::KernelTarget target :
         {benchmarks::KernelTarget::native, benchmarks::KernelTarget::gpu,
          benchmarks::KernelTarget::opencl_cpu}) {
      EXPECT_TRUE(!has_kernels || has_target(benchmark, target)) << benchmark.name;
    }
  }
}

TEST_P(EveryBenchmark, OnTheCpuWithEachInstructionSet) {
  const auto device = open_first_device("cpu");
  std::vector<std::int64_t> instruction_sets = hwy::SupportedAndGeneratedTargets();
  if (backends::get_thread_count() >= 64) {
    instruction_sets.resize(1);  // so many threads are slow on a few cores
  }
  using CpuJob = std::pair<TestJob, std::int64_t>;
  std::vector<CpuJob> jobs;
  for (const TestJob& job : split_by_size(list_jobs(
           benchmark, list_tested_configs(benchmark, benchmarks::KernelTarget::native),
           list_test_sizes(benchmark, device->get_info(), benchmarks::KernelTarget::native)))) {
    for (const std::int64_t instruction_set : instruction_sets) {
      jobs.emplace_back(job, instruction_set);
    }
  }
  run_matrix(
      jobs, Coverage::pairs,
      [](const CpuJob& job) {
        Factors factors = get_job_factors(job.first);
        factors.emplace_back(hwy::TargetName(job.second));
        return factors;
      },
      [&](const CpuJob& job) {
        SCOPED_TRACE(hwy::TargetName(job.second));
        hwy::SetSupportedTargetsForTest(job.second);
        return runner.run(*device, job.first);
      });
  hwy::SetSupportedTargetsForTest(0);
  run_libraries(*device, Coverage::pairs);
  runner.skip_if_incomplete();
}

TEST_P(EveryBenchmark, OnOpenclInCpuConfigs) {
  const auto device = open_first_device("opencl");
  run_jobs(*device, list_device_jobs(device->get_info(), benchmarks::KernelTarget::opencl_cpu),
           Coverage::values, get_job_factors);
  run_libraries(*device, Coverage::values);
  runner.skip_if_incomplete();
}

// The precision is no factor, so the subset is in FP32. Oclgrind runs these kernels in FP64.
TEST_P(EveryBenchmark, OnOpenclInGpuConfigs) {
  const auto device = open_first_device("opencl");
  run_jobs(*device, list_device_jobs(device->get_info(), benchmarks::KernelTarget::gpu),
           Coverage::values, [](const TestJob& job) {
             return Factors{job.case_name, std::to_string(job.sizes.back().n)};
           });
  runner.skip_if_incomplete();
}

TEST_P(EveryBenchmark, OnCuda) {
  if (benchmark.part == "low-precision") {
    ::setenv("CUDA_MOCK_ARCHITECTURE", "100", /*replace=*/0);  // a mock GPU with FP8 and FP4
  }
  std::unique_ptr<backends::Device> device;
  try {
    device = open_first_device("cuda");
  } catch (const Unsupported& reason) {
    GTEST_SKIP() << reason.what();
  }
  // The first configuration covers every case, precision and size by itself.
  const auto get_cuda_factors = [&](const TestJob& job) {
    Factors factors = get_job_factors(job);
    const bool is_baseline = is_baseline_config(benchmark, job.config);
    for (std::string& value : factors) {
      value += is_baseline ? " baseline" : "";
    }
    return factors;
  };
  run_jobs(*device, list_device_jobs(device->get_info(), benchmarks::KernelTarget::gpu),
           Coverage::values, get_cuda_factors);
  run_libraries(*device, Coverage::pairs);
  runner.skip_if_incomplete();
}

INSTANTIATE_TEST_SUITE_P(, EveryBenchmark, testing::ValuesIn(list_benchmark_names()),
                         [](const auto& test_info) { return to_test_name(test_info.param); });

// A matrix of 3 x 3 x 3 x 3 rows.
std::vector<Factors> list_example_rows() {
  std::vector<Factors> rows;
  rows.reserve(81);
  for (int i = 0; i < 81; ++i) {
    rows.push_back({std::to_string(i % 3), std::to_string(i / 3 % 3), std::to_string(i / 9 % 3),
                    std::to_string(i / 27)});
  }
  return rows;
}

TEST(TestMatrix, PairwiseSubsetCoversEveryPair) {
  const std::vector<Factors> rows = list_example_rows();
  std::set<std::string> pairs;
  int run_count = 0;
  CoveringSubset(rows, Coverage::pairs).run([&](std::size_t index) {
    for (std::size_t i = 0; i < 4; ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        pairs.insert(std::format("{}={} {}={}", i, rows[index][i], j, rows[index][j]));
      }
    }
    ++run_count;
    return true;
  });
  EXPECT_EQ(pairs.size(), 6 * 9);
  EXPECT_LT(run_count, 81 / 4);
}

TEST(TestMatrix, AnUnsupportedRowIsReplaced) {
  std::vector<std::size_t> order;
  CoveringSubset({{"a", "x"}, {"a", "y"}, {"b", "x"}, {"b", "y"}}, Coverage::values)
      .run([&](std::size_t index) { return order.emplace_back(index) != 0; });
  EXPECT_EQ(order, (std::vector<std::size_t>{0, 1, 2}));
}

}  // namespace
}  // namespace flopworth
