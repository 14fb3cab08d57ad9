// `run`, `devices` and `list`, through a shell.
#include <algorithm>
#include <format>
#include <set>

#include "backends/host/topology.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/shell.hpp"
#include "tests/support/test_matrix.hpp"

namespace flopworth {
namespace {

using testing::HasSubstr;
using testing::Not;

class Program : public ShellTest {
 protected:
  const std::string small_run = "flopworth run --benchmark reduction --n 1000 -o r.json";
};

TEST_F(Program, MeasuresTheHostAndGivesTheExampleVerdict) {
  ASSERT_EQ(
      run_shell(
          "cp '" FLOPWORTH_SOURCE_DIR "'/examples/this-host/* . && "
          "flopworth run --quick --backend cpu -o results.json && flopworth run --resume "
          "results.json --backend cpu,opencl --precision fp32 --benchmark "
          "peak-flops,memory-bandwidth,kernel-compile,co-execution --case fma,triad,small,split"),
      0)
      << err;
  const results::Results results = load_valid_results("results.json");
  EXPECT_TRUE(results.complete);
  std::set<std::string> measured;
  for (const results::MeasurementResult& result : results.rows) {
    const benchmarks::Benchmark& benchmark =
        benchmarks::find_benchmark(result.benchmark, result.case_name, result.precision);
    EXPECT_TRUE(result.status == results::Status::ok || !benchmark.has_portable) << result.reason;
    EXPECT_TRUE(!result.in_cache || result.benchmark == "transfer" || benchmark.part == "caches" ||
                result.variant == "vkfft")
        << result.benchmark;
    EXPECT_EQ(result.fraction_of_limit.has_value(),
              result.benchmark != "transfer" && !result.in_cache && !results::is_time(result) &&
                  result.work.items == 0)
        << result.benchmark;
    measured.insert(result.benchmark);
  }
  for (const benchmarks::Benchmark& benchmark : benchmarks::get_benchmarks()) {
    EXPECT_TRUE(measured.contains(benchmark.name)) << benchmark.name;
  }
  EXPECT_THAT(out, HasSubstr("flops per byte"));
  EXPECT_THAT(out, HasSubstr("times the speed of the best device alone"));
  EXPECT_THAT(out, HasSubstr("FP64:FP32"));

  EXPECT_EQ(run_shell("flopworth decide study.toml --output verdict.json"), 0) << out << err;
  EXPECT_THAT(out, HasSubstr("MADE-UP EXAMPLES"));
  EXPECT_THAT(read_if_present(directory.get_path("verdict.json")),
              HasSubstr("\"basis\": \"measured\""));
  EXPECT_EQ(run_shell("flopworth report results.json --quotes quotes.csv --format json"), 0) << err;
  EXPECT_THAT(out, HasSubstr("\"stencil\""));

  directory.write_file("two.csv", "option,price,results\na,100,results.json\nb,200,results.json\n");
  std::vector<std::string> likes;
  std::ranges::transform(benchmarks::list_proxy_benchmarks(), std::back_inserter(likes),
                         [](const ProxyBenchmark& one) { return "'" + one.benchmark + "'"; });
  if (std::ranges::any_of(results.rows, [](auto& row) {
        return row.precision == "int8" && results::is_measured(row);
      })) {
    likes.emplace_back("'gemm'\nprecision = 'int8'\nrest_like = 'spmv'");
  }
  for (const std::string& like : likes) {
    directory.write_file(
        "like.toml",
        "quotes = 'two.csv'\nbaseline = 'a'\n[[workload]]\nname = 'w'\nlike = " + like);
    EXPECT_EQ(run_shell("flopworth decide like.toml"), 0) << like << out << err;
  }
}

TEST_F(Program, ADefaultRunTakesTwoRoundsAndNamesItsOwnFile) {
  ASSERT_EQ(
      run_shell("flopworth run --backend cpu --benchmark reduction --n 1; mv flopworth-* r.json"),
      0);
  EXPECT_GE(load_valid_results().rows.at(0).resident.value_or(results::Timing{}).seconds.size(),
            12);
}

TEST_F(Program, StandardOutputCanHoldTheJsonAlone) {
  ASSERT_EQ(run_shell("flopworth run --quick --benchmark launch-latency -o -"), 0);
  EXPECT_EQ(find_schema_errors(out), "");
  EXPECT_THAT(err, HasSubstr("round-trip"));
}

TEST_F(Program, PrintsTheBenchmarkListAndTheHelp) {
  ASSERT_EQ(run_shell("flopworth list"), 0);
  for (const std::string& name : list_benchmark_names()) {
    EXPECT_THAT(out, HasSubstr(benchmarks::find_declaration(name).name + " (level"));
  }
  ASSERT_EQ(run_shell("flopworth run --help"), 0);
  EXPECT_THAT(out, HasSubstr("Examples:"));
}

TEST_F(Program, ReportsWhyABackendIsUnavailable) {
  ASSERT_EQ(run_shell("mkdir none; OCL_ICD_VENDORS=none flopworth devices --json"), 0);
  EXPECT_THAT(out, HasSubstr("\"id\": \"cpu:0\""));
  EXPECT_THAT(out, HasSubstr("no OpenCL driver is installed"));
  EXPECT_EQ(run_shell("OCL_ICD_VENDORS=none " + small_run + " --quick"), 0);
  EXPECT_EQ(run_shell("OCL_ICD_VENDORS=none " + small_run + " --backend opencl"), 3);
  EXPECT_EQ(run_shell("CUDA_VISIBLE_DEVICES= " + small_run + " --backend cuda"), 3);
  EXPECT_THAT(err, HasSubstr("cuda is unavailable: "));
}

#ifdef CUDA_STUB
TEST_F(Program, TheCudaModuleDetectsTheToolkitsStub) {
  ASSERT_EQ(run_shell("ln -s '" CUDA_STUB "' libcuda.so.1 && LD_LIBRARY_PATH=. flopworth devices"),
            0);
  EXPECT_THAT(out, HasSubstr("no NVIDIA driver is installed"));
}
#endif

TEST_F(Program, RejectsBadUsageBeforeMeasuring) {
  directory.write_file("r.json", "earlier");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"runn", "Did you mean 'run'?"},
      {"run --benchmrk gemm", "Did you mean '--benchmark'?"},
      {"run --benchmark gem -o r.json", "Did you mean 'gemm'?"},
      {"run --variant fftww -o r.json", "Did you mean 'fftw'?"},
      {"run --device cpu:1 -o r.json", "Did you mean 'cpu:0'?"},
      {"run --benchmark gemm --n 1000000 -o r.json", "too large for gemm"},
      {"run --n 0", "--n must be"},
      {"run --n 1e6", "--n must be"},
      {"run --n 99999999999999999999", "--n must be"},
      {"run -s 5", "--size"},
      {"run --timeout soon", "--timeout must be"},
      {"run -o absent/r.json", "cannot write absent/r.json"},
      {"run --benchmark mpi-fft", "needs MPI ranks"},
      {"cluster --mpi-buffers drect", "Did you mean 'direct'?"},
      {"burn --duration soon", "--duration must be"},
      {"burn --memory 100%", "--memory must be"},
      {"accept --reference r.json r.json --tolerance 1", "--tolerance must be"},
      {"accept --reference r.json r.json --junit r.json", "would replace one of the inputs"},
      {"compare r.json absent.json", "r.json: not valid JSON"},
      {"decide absent.toml", "absent.toml"}};
  for (const auto& [arguments, message] : cases) {
    EXPECT_EQ(run_shell("flopworth " + arguments), 2) << arguments;
    EXPECT_THAT(err, HasSubstr(message));
    EXPECT_THAT(err, Not(HasSubstr("measuring")));
  }
  EXPECT_EQ(read_if_present(directory.get_path("r.json")), "earlier");
}

TEST_F(Program, FailsOnlyIfEveryRowIsUnsupported) {
  const std::string prime = "flopworth run --quick --backend cpu --benchmark fft --n 17 -s 1";
  EXPECT_EQ(run_shell(prime + " -o r.json"), 0);
  EXPECT_EQ(load_valid_results().rows.at(0).status, results::Status::unsupported);
  EXPECT_EQ(run_shell(prime + " --variant portable -o r.json"), 3);
}

TEST_F(Program, ATimeoutFailsOnlyOneRow) {
  // Eight iterations at this size are 16 TFLOP on one thread.
  EXPECT_EQ(
      run_shell("FLOPWORTH_THREADS=1 flopworth run --quick --backend cpu --variant portable "
                "--benchmark gemm,reduction --precision fp32 --n 10000 --timeout 3s -o r.json"),
      1);
  const results::Results results = load_valid_results();
  EXPECT_EQ(results.rows.at(0).status, results::Status::timeout);
  EXPECT_EQ(results.rows.at(1).status, results::Status::ok);
}

TEST_F(Program, SigintKeepsTheCompletedRows) {
  EXPECT_EQ(
      run_shell("flopworth run -o r.json & while [ ! -e r.json ] && kill -0 $!; do sleep 0.05; "
                "done; kill -INT $!; wait $!"),
      1);
  const results::Results results = load_valid_results();
  EXPECT_FALSE(results.complete);
  EXPECT_EQ(results.rows.at(0).status, results::Status::ok);
  EXPECT_THAT(out, HasSubstr("peak-flops"));
}

TEST_F(Program, OnlyTheAffinityMaskSetsTheThreadCount) {
  const std::string run = small_run + " --quick --backend cpu";
  ASSERT_EQ(run_shell("OMP_NUM_THREADS=1 OMP_PROC_BIND=true " + run), 0);
  EXPECT_EQ(load_valid_results().devices.at(0).compute_units,
            backends::get_host_topology().usable_cores.size());
  ASSERT_EQ(run_shell(std::format("taskset -c {} {}",
                                  backends::get_host_topology().usable_cores.back(), run)),
            0);
  EXPECT_EQ(load_valid_results().devices.at(0).compute_units, 1);
  EXPECT_EQ(load_valid_results().hosts.at(0).usable_cores, 1);
}

TEST_F(Program, RunsWithSmallWorkGroupAndMemoryLimits) {
  // One default size exercises the memory limit. The libraries take most of the time to compile.
  std::vector<std::string> selections{"--benchmark reduction",
                                      "--benchmark gemm,fft,stencil,sort --variant portable -s 1"};
  if (is_full_matrix()) {
    selections = {"--benchmark gemm,reduction,fft,stencil,sort"};
  }
  for (const std::string& selection : selections) {
    EXPECT_EQ(run_shell("POCL_MAX_WORK_GROUP_SIZE=16 POCL_MEMORY_LIMIT=1 flopworth run --quick "
                        "--backend opencl --precision fp32 -o r.json " +
                        selection),
              0)
        << err;
    for (const results::MeasurementResult& result : load_valid_results().rows) {
      EXPECT_TRUE(result.status == results::Status::ok || result.variant != "portable")
          << result.reason;
    }
  }
}

TEST_F(Program, SizesFitAnAddressSpaceLimit) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer reserves terabytes of addresses";
#endif
  EXPECT_EQ(run_shell("ulimit -v 1000000; FLOPWORTH_THREADS=2 flopworth run --quick --backend cpu "
                      "--case triad -o r.json"),
            0)
      << err;
}

}  // namespace
}  // namespace flopworth
