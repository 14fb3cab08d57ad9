// `cluster`, and `burn` under a launcher, on real ranks of Open MPI.
#include <algorithm>
#include <format>
#include <ranges>
#include <set>

#include "backends/host/topology.hpp"
#include "common/join.hpp"
#include "results/cluster_summary.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/oclgrind_fixture.hpp"
#include "tests/support/shell.hpp"
#include "tests/support/test_matrix.hpp"

namespace flopworth {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class MpiJob : public ShellTest {
 protected:
  // Ranks of concurrent tests must neither be bound to one core nor spin.
  static std::string make_mpirun_prefix(int rank_count, const std::string& fault = "") {
    return std::format(
        "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca mpi_yield_when_idle 1 -np "
        "{} {} ",
        rank_count, fault.empty() ? "" : "-x LD_PRELOAD=" FAULTY_MPI " -x FAULT=" + fault);
  }

  // A job whose last rank has a fault in its second benchmark.
  void expect_rank_diagnosed(const std::string& fault, const std::string& benchmark, int rank_count,
                             const std::string& expected_message) {
    EXPECT_NE(run_shell(make_mpirun_prefix(rank_count, fault) + cluster +
                        "--n 64 --timeout 5s --benchmark launch-latency," + benchmark),
              0);
    EXPECT_THAT(err, ContainsRegex(std::format("rank {} on host [^ ]+ {}", rank_count - 1,
                                               expected_message)));
    const results::Results results = load_valid_results();
    EXPECT_FALSE(results.complete);
    EXPECT_EQ(results.rows.at(0).status, results::Status::ok);
  }

  int run_on_simulated_hosts(const std::string& environment, const std::string& output) {
    return run_shell(std::format(
        "OMPI_MCA_mpi_yield_when_idle=1 {} '" FLOPWORTH_SOURCE_DIR
        "/scripts/with-hosts' 4 200mbit "
        "flopworth cluster --quick --backend cpu --benchmark mpi-bandwidth,reduction --n 512 "
        "--case pairs,sum --precision fp32 -o {}",
        environment, output));
  }

  const std::string cluster = "flopworth cluster --quick --backend cpu -o r.json ";
};

class RankCounts : public MpiJob, public testing::WithParamInterface<int> {};

TEST_P(RankCounts, MeasureEveryBenchmarkIntoOneFile) {
  const int rank_count = GetParam();
  const std::string backend = rank_count == 3 ? "opencl" : "cpu";
  // By default, only the job of two ranks runs all the single-host benchmarks.
  std::vector<const benchmarks::Benchmark*> benchmarks = benchmarks::list_all_benchmarks();
  std::erase_if(benchmarks, [&](const benchmarks::Benchmark* benchmark) {
    return !is_full_matrix() && rank_count != 2 && benchmark->level != benchmarks::cluster_level &&
           benchmark->name != "gemm" && benchmark->name != "reduction";
  });
  const std::string filter =
      benchmarks.size() == benchmarks::list_all_benchmarks().size()
          ? ""
          : " --benchmark " +
                join(benchmarks | std::views::transform(&benchmarks::Benchmark::name), ",");
  ASSERT_EQ(
      run_shell(make_mpirun_prefix(rank_count) +
                "flopworth cluster --quick -s 1 --variant portable --precision fp32 -o r.json "
                "--backend " +
                backend + filter),
      0)
      << err;
  const results::Results results = load_valid_results();
  EXPECT_TRUE(results.complete);
  ASSERT_EQ(results.ranks.size(), rank_count);
  EXPECT_EQ(results.ranks.back().oversubscribed,
            rank_count > std::ssize(backends::get_host_topology().usable_cores));
  std::set<std::string> measured;
  for (const results::MeasurementResult& row : results.rows) {
    EXPECT_EQ(row.status, rank_count == 1 && row.message_bytes > 0 ? results::Status::unsupported
                                                                   : results::Status::ok)
        << row.benchmark << row.reason;
    EXPECT_EQ(row.slowdown.has_value(), !results::is_distributed(row));
    EXPECT_EQ(row.efficiency.has_value(), row.case_name == "strong" || row.case_name == "weak");
    if (row.benchmark == "gemm" || row.benchmark == "mpi-gemm") {
      EXPECT_EQ(row.work.flops,
                2 * row.n * row.n * row.n * (results::is_distributed(row) ? 1 : rank_count));
    }
    measured.insert(row.benchmark);
  }
  for (const benchmarks::Benchmark* benchmark : benchmarks) {
    // The CPU compiles nothing, and a rank opens one device at a time.
    EXPECT_TRUE(measured.contains(benchmark->name) || !benchmark->has_portable ||
                benchmark->name == "kernel-compile" || benchmark->name == "co-execution")
        << benchmark->name;
  }
  EXPECT_THAT(out, AllOf(HasSubstr("All devices at once"), HasSubstr("Projected, not measured")));
  remove_notes();
  EXPECT_EQ(
      run_shell("flopworth accept --reference r.json r.json && flopworth compare r.json r.json && "
                "for format in text markdown json html csv; do flopworth report r.json --format "
                "$format | "
                "grep -q mpi-gemm || exit 1; done"),
      0)
      << out << err;
}

INSTANTIATE_TEST_SUITE_P(, RankCounts, testing::Values(1, 2, 3, 5));

TEST_F(MpiJob, ClusterBenchmarksValidateOnTheCpu) {
  for (const int rank_count : {3, 6}) {
    EXPECT_EQ(run_shell(make_mpirun_prefix(rank_count) + "every_cluster_benchmark cpu"), 0) << err;
  }
  // Several threads and a tiny cache, so that small problems take the paths of large ones.
  EXPECT_EQ(run_shell("FLOPWORTH_THREADS=3 OMP_WAIT_POLICY=passive " + make_mpirun_prefix(2) +
                      "env HWLOC_SYNTHETIC='l3:1(size=4096) l2:1(size=2048) core:1024 pu:1' "
                      "every_cluster_benchmark cpu"),
            0)
      << err;
}

TEST_F(MpiJob, ClusterBenchmarksValidateOnOpencl) {
  EXPECT_EQ(run_shell(make_mpirun_prefix(3) + "every_cluster_benchmark opencl"), 0) << err;
}

TEST_F(MpiJob, ClusterBenchmarksValidateWithGpuConfigs) {
  EXPECT_EQ(run_shell(make_mpirun_prefix(4) + "every_cluster_benchmark gpu"), 0) << err;
}

TEST_F(MpiJob, ClusterBenchmarksAndBurnPassOclgrind) {
  // Open MPI's hwloc would send OpenCL queries that only AMD's driver supports.
  for (const std::string kind :
       {"", "MISBEHAVE=be-a-cpu OCLGRIND_BUILD_OPTIONS='" OCLGRIND_UNOPTIMISED "' "}) {
    EXPECT_EQ(
        run_shell(kind +
                  "HWLOC_COMPONENTS=-opencl OCL_ICD_VENDORS=" MISBEHAVING_DRIVER
                  " OCLGRIND_DATA_RACES=1 "
                  "OCLGRIND_LOCAL_MEM_SIZE=49152 OCLGRIND_UNINITIALIZED=1 OCLGRIND_CHECK_API=1 " +
                  make_mpirun_prefix(2) + "every_cluster_benchmark opencl"),
        0);
    EXPECT_EQ(get_oclgrind_diagnostics(err), "") << kind;
  }
}

TEST_F(MpiJob, EveryCheckDetectsACorruptedMessage) {
  for (const benchmarks::ClusterBenchmark& benchmark : benchmarks::get_cluster_benchmarks()) {
    SCOPED_TRACE(benchmark.name);
    ASSERT_EQ(run_shell(make_mpirun_prefix(2, "flip") + cluster + "--case " +
                        benchmark.cases.front() + " --benchmark " + benchmark.name +
                        (benchmark.name == "mpi-allreduce" ? " --n 1" : " --n 256")),
              1)
        << err;
    const results::Results results = load_valid_results();
    EXPECT_TRUE(results.complete);
    EXPECT_EQ(results.rows.back().status, results::Status::wrong_result);
    EXPECT_THAT(results.rows.back().reason, ContainsRegex("rank . on host"));
  }
}

TEST_F(MpiJob, TheSlowestRankDeterminesTheTime) {
  ASSERT_EQ(run_shell(make_mpirun_prefix(3, "slow") + cluster + "--benchmark mpi-allreduce --n 1"),
            0)
      << err;
  EXPECT_GE(load_valid_results().rows.at(0).resident.value_or(results::Timing{}).metric.low,
            20'000);
}

TEST_F(MpiJob, AHungRankReportsItself) {
  expect_rank_diagnosed("hang", "mpi-alltoall", 3, "made no progress during mpi-alltoall");
}

TEST_F(MpiJob, ARankWithoutAHeartbeatIsReported) {
  expect_rank_diagnosed("deaf", "mpi-contention", 3, "did not respond during mpi-contention");
  EXPECT_THAT(err, Not(HasSubstr("rank 1 on")));
  EXPECT_EQ(load_valid_results().rows.back().status, results::Status::timeout);
}

TEST_F(MpiJob, AStoppedRankIsReportedByItsHost) {
  expect_rank_diagnosed("stop", "mpi-alltoall", 3, "was stopped");
}

TEST_F(MpiJob, ACrashedRankIsReported) {
  expect_rank_diagnosed("crash", "mpi-alltoall", 2, "crashed during mpi-alltoall");
}

TEST_F(MpiJob, AKilledRankKeepsTheCompletedRows) {
  EXPECT_NE(run_shell(make_mpirun_prefix(2, "kill") + cluster +
                      "--n 64 --benchmark launch-latency,mpi-alltoall"),
            0);
  EXPECT_THAT(out + err, HasSubstr("rank 1 "));
  EXPECT_FALSE(load_valid_results().complete);
  EXPECT_EQ(load_valid_results().rows.at(0).status, results::Status::ok);
}

TEST_F(MpiJob, BadInputIsReportedOnceAndKeepsTheEarlierFile) {
  directory.write_file("r.json", "earlier");
  for (const auto& [arguments, message] :
       {std::pair{"--benchmark mpi-gem", "Did you mean 'mpi-gemm'?"},
        {"--benchmark mpi-gemm --n 10000000", "too large for mpi-gemm"},
        {"--benchmark mpi-latency --n 999999999999", "too large for mpi-latency"}}) {
    EXPECT_EQ(run_shell(make_mpirun_prefix(2) + cluster + arguments), 2) << arguments;
    EXPECT_THAT(err, HasSubstr(message));
    EXPECT_EQ(err.find(message), err.rfind(message));
  }
  EXPECT_EQ(run_shell("PMI_SIZE=4 " + cluster), 2);
  EXPECT_THAT(err, HasSubstr("the launcher started several ranks"));
  EXPECT_EQ(run_shell("PALS_RANKID=3 flopworth burn --backend cpu --duration 1s"), 2);
  EXPECT_THAT(err, HasSubstr("the launcher started several ranks"));
  EXPECT_EQ(run_shell(make_mpirun_prefix(2) + "flopworth cluster --backend cpu -o absent/r.json"),
            2);
  EXPECT_EQ(read_if_present(directory.get_path("r.json")), "earlier");
  EXPECT_EQ(run_shell("CUDA_VISIBLE_DEVICES= " + make_mpirun_prefix(2) +
                      "flopworth cluster --backend cuda -o r.json"),
            3);
  EXPECT_EQ(read_if_present(directory.get_path("r.json.1.bak")), "earlier");
}

TEST_F(MpiJob, ABoundRankIsFlaggedAndOpenmpVariablesAreIgnored) {
  const std::string small = cluster + "--benchmark launch-latency";
  ASSERT_EQ(run_shell("OMP_THREAD_LIMIT=1 OMP_PROC_BIND=true " + make_mpirun_prefix(1) + small), 0)
      << err;
  EXPECT_EQ(load_valid_results().devices.at(0).compute_units,
            backends::get_host_topology().usable_cores.size());
  ASSERT_EQ(run_shell("mpirun --allow-run-as-root -np 1 --bind-to core " + small), 0) << err;
  EXPECT_EQ(load_valid_results().hosts.at(0).usable_cores, 1);
  EXPECT_EQ(load_valid_results().ranks.at(0).bound_to_one_core,
            backends::get_host_topology().host.cores > 1);
  EXPECT_EQ(out.contains("bound to one core"), backends::get_host_topology().host.cores > 1);
}

TEST_F(MpiJob, ABurnLoadsEachDeviceOnce) {
  ASSERT_EQ(
      run_shell(make_mpirun_prefix(2) +
                "flopworth burn --backend cpu --duration 500ms --memory 1% --n 128 -o r.json"),
      0)
      << err;
  EXPECT_EQ(load_valid_results().burns.size(), 1);
  EXPECT_EQ(load_valid_results().ranks.size(), 2);
}

TEST_F(MpiJob, ASlowLinkBetweenFourHostsIsNamed) {
  const int code = run_on_simulated_hosts("SLOW_LINK='2 4 5mbit'", "r.json");
  if (code == 77) {
    GTEST_SKIP() << err;
  }
  ASSERT_EQ(code, 0) << err;
  const results::Results results = load_valid_results();
  const results::ClusterSummary summary = results::summarize_cluster(results);
  EXPECT_EQ(results.hosts.size(), 4);
  EXPECT_EQ(summary.devices.at(0).ok_count, 4);
  EXPECT_EQ(summary.links.at(0).ok_count, 6);
  EXPECT_THAT(out, HasSubstr("host2 - host4"));

  // The simulated hosts share this machine's cores, so only a large loss is certainly the link's.
  const std::string accept =
      "flopworth accept --tolerance 90% --expect-hosts 'host[1-4]' --reference ";
  EXPECT_EQ(run_shell(accept + "r.json r.json"), 1);
  EXPECT_THAT(out, HasSubstr("host2 - host4: slow_link"));
  EXPECT_EQ(out.find("slow_link"), out.rfind("slow_link"));

  ASSERT_EQ(run_on_simulated_hosts("SLOW_HOST='3 5mbit'", "port.json"), 0) << err;
  EXPECT_EQ(run_shell(accept + "r.json port.json"), 1);
  EXPECT_THAT(out, HasSubstr("host3: slow_port: 3 of its 3 links"));
}

}  // namespace
}  // namespace flopworth
