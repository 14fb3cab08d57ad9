// Runs every kernel under Oclgrind, which simulates each instruction of each work-item.
#include <gmock/gmock.h>

#include <ranges>
#include <regex>

#include "benchmarks/level0/peak_flops/peak_flops.kernel.hpp"
#include "tests/support/checked_run.hpp"
#include "tests/support/oclgrind_fixture.hpp"

namespace flopworth {
namespace {

class Simulated : public OnOclgrind, public testing::WithParamInterface<std::string> {
 protected:
  const benchmarks::Benchmark& benchmark = benchmarks::find_declaration(GetParam());
  JobRunner runner{/*iteration_count=*/1};

  // With optimisation, the opencl-cpu FFT kernel uses an instruction that Oclgrind lacks.
  void choose_optimisation(const benchmarks::KernelConfig& config) {
    const bool is_unsupported =
        benchmark.name == "fft" && config.target == benchmarks::KernelTarget::opencl_cpu;
    set_variable("OCLGRIND_BUILD_OPTIONS", is_unsupported ? OCLGRIND_UNOPTIMISED : "");
  }

  std::vector<benchmarks::KernelConfig> list_configs() const {
    return benchmarks::concatenate_configs(
        {list_tested_configs(benchmark, benchmarks::KernelTarget::opencl_cpu),
         list_tested_configs(benchmark, benchmarks::KernelTarget::gpu)});
  }
};

// Sizes with a partial tile and, where the simulation is fast enough, a whole one.
std::vector<benchmarks::ProblemSize> list_simulated_sizes(const std::string& name) {
  const std::map<std::string, std::vector<benchmarks::ProblemSize>> sizes = {
      {"peak-flops", {{1}}},
      {"md5", {{1}}},
      {"scan", {{12300}}},
      {"gemm", {{19}}},
      {"stencil", {{37}}},
      {"transfer", {{67}}},
      {"launch-latency", {{67}}},
      {"kernel-compile", {{37}}},
      {"divergence", {{3}}},
      {"roofline", {{1}}},
      {"memory-latency", {{512, 5}}},
      {"transfer-between-devices", {{67, 1, "opencl:0"}}},
      {"sort", {{4133}}},
      {"spmv", {{333}}},
      {"bfs", {{67}}},
      {"md", {{1}}},
      {"neural-net", {{5}}},
      {"monte-carlo", {{1}}},
      {"colour-convert", {{1}}},
      {"chemistry", {{1}}},
      {"qt-cluster", {{1}}},
      {"fft", {{256, 3}, {1 << 13, 1}}}};
  return sizes.contains(name) ? sizes.at(name) : std::vector<benchmarks::ProblemSize>{{4133}};
}

// The inverse FFT only swaps the real and imaginary parts, and roofline's cases differ only in a
// loop count. `texture` differs from `l1` only in its loads, which Oclgrind falsely reports as
// uninitialised.
bool is_redundant_job(const TestJob& job) {
  return job.case_name == "texture" || (job.case_name == "inverse" && job.sizes.front().n > 256) ||
         (job.benchmark->name == "roofline" && job.case_name != "fma-1");
}

TEST_P(Simulated, KernelsAreFreeOfRacesUninitialisedReadsAndMisuse) {
  for (const char* check :
       {"OCLGRIND_DATA_RACES", "OCLGRIND_UNINITIALIZED", "OCLGRIND_CHECK_API"}) {
    set_variable(check);
  }
  std::vector<TestJob> jobs =
      split_by_size(list_jobs(benchmark, list_configs(), list_simulated_sizes(GetParam())));
  std::erase_if(jobs, is_redundant_job);
  // The subset then starts with the GPU configuration in FP64, which PoCL's subset omits.
  std::ranges::reverse(jobs);
  const auto get_factors = [](const TestJob& job) {
    const std::string target = job.config.target == benchmarks::KernelTarget::gpu ? "gpu " : "cpu ";
    return Factors{job.get_config_name(), job.precision, target + job.case_name,
                   target + std::to_string(job.sizes.front().n)};
  };
  run_matrix(jobs, Coverage::values, get_factors, [&](const TestJob& job) {
    choose_optimisation(job.config);
    // Oclgrind's record of initialised memory outlives a buffer, so each job gets a new context.
    testing::internal::CaptureStderr();
    const bool is_supported = runner.run(*open_first_device("opencl"), job);
    EXPECT_EQ(get_oclgrind_diagnostics(testing::internal::GetCapturedStderr()), "")
        << job.get_config_name() << " " << job.case_name << " " << job.precision;
    return is_supported;
  });
  runner.skip_if_incomplete();
}

// Oclgrind's report gives the vector width only of function calls, so other instructions are
// assumed to have `width` lanes.
Work parse_counts(const std::string& report, double width) {
  const auto sum = [&](const char* pattern, const auto& amount) {
    const std::regex line(pattern);
    double total = 0;
    for (std::sregex_iterator match(report.begin(), report.end(), line);
         match != std::sregex_iterator(); ++match) {
      total += std::stod((*match)[1]) * amount((*match)[2].str());
    }
    return static_cast<std::uint64_t>(total);
  };
  const auto get_fma_flops = [](const std::string& lanes) {
    return lanes.empty() ? 2 : 2 * std::stod(lanes);
  };
  return {sum(R"((\d+) - call llvm\.fmuladd\.(?:v(\d+))?)", get_fma_flops) +
              sum(R"((\d+) - f(add|sub|mul)\n)", [&](const auto&) { return width; }),
          sum(R"(global \((\d+)( bytes))", [](const auto&) { return 1.0; }),
          // One MD5 hash has 64 rotations.
          sum(R"((\d+) - call _Z6(rotate))", [&](const auto&) { return width / 64; })};
}

// The bounds on the work that a kernel executes, divided by the work that its benchmark declares.
struct WorkRatioLimits {
  benchmarks::ProblemSize size;
  double min_ratio, max_ratio;
  std::uint64_t Work::* quantity = &Work::flops;
};

// The omitted benchmarks count items, such as keys or edges, that their checks verify.
const std::map<std::string, WorkRatioLimits> work_ratio_limits = {
    {"peak-flops", {{16}, 1, 1.01}},
    {"memory-bandwidth", {{1 << 15}, 1, 1.01, &Work::bytes}},
    {"memory-bandwidth-caches", {{8192}, 1, 1.04, &Work::bytes}},
    {"roofline", {{1}, 1, 1}},
    {"divergence", {{16}, 1, 1.01}},
    {"reduction", {{1 << 15}, 1, 1.01, &Work::bytes}},
    {"scan", {{1 << 15}, 1, 1.51, &Work::bytes}},  // a CPU reads each tile again, from its cache
    {"md5", {{3840}, 1, 1, &Work::items}},
    {"md", {{1}, 0.95, 1.05}},
    {"stream-offload", {{1 << 15}, 1, 1.01, &Work::bytes}},
    {"colour-convert", {{61'440}, 1, 1.1, &Work::bytes}},
    {"gemm", {{128}, 1, 1.04}},       // panels of 6 rows overhang
    {"stencil", {{64}, 0.8, 1}},      // neighbouring rows share sums
    {"fft", {{512, 16}, 0.7, 1.3}}};  // 5 n log2 n is the count of radix 2

class Counted : public Simulated {};

TEST_P(Counted, InstructionCountsAgreeWithTheDeclaredWork) {
  set_variable("OCLGRIND_INST_COUNTS");
  const auto device = open_first_device("opencl");
  const auto [size, min_ratio, max_ratio, quantity] = work_ratio_limits.at(GetParam());
  std::vector<TestJob> jobs = list_jobs(benchmark, list_configs(), {size});
  const auto get_declared_work = [&](const TestJob& job) {
    return benchmark.get_requirements(job.get_problem(size)).work;
  };
  std::erase_if(jobs, [&](const TestJob& job) {
    return get_declared_work(job).bytes == 0 || job.precision != "fp32" ||
           job.case_name.starts_with("local") || job.case_name == "texture" ||
           (quantity == &Work::flops && job.case_name != benchmark.cases.front());
  });
  const auto get_factors = [](const TestJob& job) {
    return Factors{job.get_config_name(), job.case_name};
  };
  run_matrix(jobs, Coverage::values, get_factors, [&](const TestJob& job) {
    choose_optimisation(job.config);
    testing::internal::CaptureStdout();
    const bool is_supported = runner.run(*device, job);
    const bool is_scalar =
        benchmark.is_batched && job.config.target == benchmarks::KernelTarget::gpu;
    const std::uint64_t width =
        is_scalar ? 1 : benchmarks::complete_config(job.config, device->get_info(), 4)["WIDTH"];
    const Work counted =
        parse_counts(testing::internal::GetCapturedStdout(), static_cast<double>(width));
    EXPECT_THAT(static_cast<double>(counted.*quantity) /
                    static_cast<double>(get_declared_work(job).*quantity),
                testing::AllOf(testing::Ge(min_ratio), testing::Le(max_ratio)))
        << job.get_config_name() << " " << job.case_name;
    return is_supported;
  });
  runner.skip_if_incomplete();
}

INSTANTIATE_TEST_SUITE_P(, Simulated,
                         testing::ValuesIn(list_names_for_target(benchmarks::KernelTarget::gpu)),
                         [](const auto& test_info) { return to_test_name(test_info.param); });
INSTANTIATE_TEST_SUITE_P(, Counted,
                         testing::ValuesIn(std::views::keys(work_ratio_limits).begin(),
                                           std::views::keys(work_ratio_limits).end()),
                         [](const auto& test_info) { return to_test_name(test_info.param); });

TEST_F(OnOclgrind, TwiceTheIterationsOfThePeakAreTwiceTheWork) {
  set_variable("OCLGRIND_INST_COUNTS");
  const auto device = open_first_device("opencl");
  const auto count_flops = [&](std::uint32_t iterations) {
    testing::internal::CaptureStdout();
    device->bind_kernel(
        {peak_flops_kernel,
         {{"FP64", 0}, {"WIDTH", 1}, {"GROUP_SIZE", 2}, {"CHAINS", 24}, {"AT_ONCE", 12}},
         "run_chains",
         1,
         {device->allocate(8), device->allocate(8), std::uint64_t{2}, iterations, 0.5F, 1.0F}})();
    device->synchronize();
    return parse_counts(testing::internal::GetCapturedStdout(), 0).flops;
  };
  EXPECT_EQ(count_flops(64), 2 * 24 * 64 * 2);
  EXPECT_EQ(count_flops(128), 2 * count_flops(64));
}

// The self-test: a simulator that reports nothing would pass every kernel.
TEST_F(OnOclgrind, AMissingBarrierIsReported) {
  set_variable("OCLGRIND_DATA_RACES");
  const auto device = open_first_device("opencl");
  testing::internal::CaptureStderr();
  device->bind_kernel(
      {"KERNEL swap_values(GLOBAL real* out) { SHARED real shared_values[2]; "
       "shared_values[get_item_index()] = 1;"
       "out[get_item_index()] = shared_values[1 - get_item_index()]; }",
       {{"FP64", 0}, {"WIDTH", 1}, {"GROUP_SIZE", 2}},
       "swap_values",
       1,
       {device->allocate(8)}})();
  device->synchronize();
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("data race"));
}

}  // namespace
}  // namespace flopworth
