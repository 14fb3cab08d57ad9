#include "analysis/model/distinct_gpus.hpp"
#include "analysis/purchase/decision.hpp"
#include "analysis/purchase/performance/measured_watts.hpp"
#include "tests/support/results_fixtures.hpp"

namespace flopworth {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

// A workload with FP64 gemm as its proxy, on two nodes whose CPUs are initially identical.
class ProxyWorkload : public testing::Test {
 protected:
  analysis::Decision evaluate() const {
    const TemporaryDirectory directory;
    directory.write_file("base.json", base);
    directory.write_file("other.json", other);
    directory.write_file("more.json", additional);
    directory.write_file("q.csv", quotes);
    results::ResultsCache files;
    const std::string study =
        "quotes = 'q.csv'\nbaseline = 'base'\n[[workload]]\nname = 'w'\n" + proxy_keys + keys;
    return analysis::make_decision(
        analysis::load_study(directory.write_file("s.toml", study), make_test_proxies()), files);
  }

  analysis::Estimate get_speedup() const {
    return evaluate().options[1].performance.speedup.value_or(analysis::Estimate{});
  }
  double get_relative_time() const { return 1 / get_speedup().value; }

  std::string get_first_missing_input() const {
    const analysis::Decision decision = evaluate();
    EXPECT_EQ(decision.confidence, analysis::Confidence::insufficient_data);
    return decision.missing_data.empty() ? "" : decision.missing_data[0].descriptions.at(0);
  }

  void set_quote_column(const std::string& column, const std::string& value) {
    quotes =
        "option,price,results," + column + "\nbase,100,base.json,\nother,100,other.json," + value;
  }

  results::Results base = make_cpu_node(100);
  results::Results other = make_cpu_node(100);
  results::Results additional = make_cpu_node(100);
  std::string quotes = "option,price,results\nbase,100,base.json\nother,100,other.json\n";
  std::string proxy_keys = "like = 'gemm'\n";
  std::string keys;
};

TEST_F(ProxyWorkload, RelativeTimeMatchesFormula) {
  other = make_cpu_node(200, 200, 8000);  // c = 2, s = sqrt(2 * 8)
  add_gpu(other, "cuda:0", 1000, 250);    // g = 10, x = 0.3
  keys = "offloadable = 0.8\nreuse = 3\n";
  EXPECT_NEAR(get_relative_time(), (0.2 / 4) + (0.8 * (0.1 + 0.1)), 1e-12);
  EXPECT_EQ(get_speedup().basis, analysis::Basis::measured);
  keys = "offloadable = 0.8\nreuse = 0.5\n";  // the CPUs are faster
  EXPECT_NEAR(get_relative_time(), (0.2 / 4) + (0.8 / 2), 1e-12);
  keys = "offloadable = 0\nrest_like = 'peak-flops'\n";
  EXPECT_NEAR(get_relative_time(), 1.0 / 8, 1e-12);
  keys = "offloadable = 0.5\nreuse = 3\nrest_like = 'gemm'\n";
  EXPECT_NEAR(get_relative_time(), (0.5 / 2) + (0.5 * 0.2), 1e-12);
}

TEST_F(ProxyWorkload, TransferTimeScalesWithBytes) {
  add_gpu(other, "cuda:0", 1000, 250);
  keys = "n = 8192\n";  // 8 times the flops, 4 times the bytes
  EXPECT_NEAR(get_relative_time(), 0.1 + 0.15, 1e-12);
  other = make_cpu_node(100);
  add_gpu(other, "cuda:0", 1000, 400);  // the same card and link, measured at 8192
  other.rows.back().n = 8192;
  other.rows.back().work = make_test_proxies()[0].count_work("nn", "fp64", 8192);
  for (auto* timing : {&other.rows.back().resident, &other.rows.back().with_transfers}) {
    const results::Timing smaller = timing->value_or(results::Timing{});
    *timing = results::Timing{std::vector(6, 8 * smaller.seconds.at(0)), smaller.metric};
  }
  EXPECT_NEAR(get_relative_time(), 0.1 + 0.15, 1e-12);
  keys = "";
  EXPECT_NEAR(get_relative_time(), 0.1 + 0.3, 1e-12);
}

TEST_F(ProxyWorkload, BaselineMayHaveGpus) {
  add_gpu(base, "cuda:0", 1000, 500);
  EXPECT_NEAR(get_relative_time(), 5, 1e-12);
  EXPECT_DOUBLE_EQ(evaluate().options[0].performance.speedup.value_or(analysis::Estimate{}).value,
                   1);
}

TEST_F(ProxyWorkload, UsesFastestValidatedVariant) {
  const auto add_variant = [&](const char* variant, double rate) -> results::MeasurementResult& {
    other.rows.push_back(make_test_row("cpu:0", "gemm", rate));
    other.rows.back().variant = variant;
    return other.rows.back();
  };
  add_variant("openblas", 400).n = 2048;
  add_variant("wrong", 9000).status = results::Status::wrong_result;
  add_variant("cached", 9000).in_cache = true;
  add_variant("single", 9000).precision = "fp32";
  add_variant("transposed", 9000).case_name = "nt";
  EXPECT_NEAR(get_relative_time(), 0.25, 1e-12);
  EXPECT_THAT(evaluate().notes, Contains(HasSubstr("may be understated")));
}

TEST_F(ProxyWorkload, IgnoresOpenClCpuDevice) {
  add_gpu(other, "opencl:0", 1000, 1000);
  other.devices.back().kind = DeviceKind::cpu;
  EXPECT_NEAR(get_relative_time(), 1, 1e-12);
}

TEST_F(ProxyWorkload, DeduplicatesGpusAndProjectsTheirSum) {
  add_gpu(other, "opencl:0", 500, 400);
  add_gpu(other, "cuda:0", 1000, 500);
  EXPECT_NEAR(get_relative_time(), 0.2, 1e-12);
  EXPECT_EQ(get_speedup().basis, analysis::Basis::measured);
  add_gpu(other, "cuda:1", 1000, 500);
  EXPECT_NEAR(get_relative_time(), 0.1, 1e-12);
  EXPECT_EQ(get_speedup().basis, analysis::Basis::projected);
}

TEST(DistinctGpus, MatchesByIdentifierThenNameThenOrder) {
  results::Results node{.devices = {make_test_device("cuda:0", DeviceKind::gpu, "A100"),
                                    make_test_device("opencl:0", DeviceKind::gpu, "MI210"),
                                    make_test_device("opencl:1", DeviceKind::gpu, "A100")}};
  const auto gpus = [&] { return analysis::find_distinct_gpus(results::group_by_device(node)); };
  ASSERT_EQ(gpus().size(), 2U);
  EXPECT_EQ(gpus()[0].back().device->id, "opencl:1");
  node.devices[0].uuid = "1";
  node.devices[1].uuid = "2";
  node.devices[2].uuid = "3";
  EXPECT_EQ(gpus().size(), 3U);
  node.devices[2].uuid = "2";  // two OpenCL drivers for one card
  EXPECT_EQ(gpus().size(), 2U);
}

TEST_F(ProxyWorkload, ExtrapolatesFromOneGpuOnlyWithQuotedCount) {
  add_gpu(other, "cuda:0", 1000, 500);
  other.devices.push_back(make_test_device("cuda:1", DeviceKind::gpu, "NVIDIA A100"));
  EXPECT_THAT(get_first_missing_input(), HasSubstr("cuda:1: it was not measured"));
  set_quote_column("gpus", "4");
  EXPECT_NEAR(get_relative_time(), 0.05, 1e-12);
  EXPECT_EQ(get_speedup().basis, analysis::Basis::projected);
  set_quote_column("gpus", "0");
  EXPECT_NEAR(get_relative_time(), 1, 1e-12);
}

TEST_F(ProxyWorkload, NotesDeviceSelectionUnlessGpuCountIsQuoted) {
  const auto has_device_selection_note = Contains(HasSubstr("limited to selected devices"));
  EXPECT_THAT(evaluate().notes, testing::Not(has_device_selection_note));
  other.command_line = {"flopworth", "run", "--backend=cpu"};
  EXPECT_THAT(evaluate().notes, has_device_selection_note);
  set_quote_column("gpus", "0");
  EXPECT_THAT(evaluate().notes, testing::Not(has_device_selection_note));
}

TEST_F(ProxyWorkload, RejectsResultsOfDifferentHardware) {
  set_quote_column("gpus", "1");
  EXPECT_THAT(get_first_missing_input(), HasSubstr("no results file shows one"));
  add_gpu(other, "cuda:0", 1000, 500);
  set_quote_column("gpu", "H100 80GB");
  EXPECT_THAT(get_first_missing_input(), HasSubstr("the results were measured on 'NVIDIA A100'"));
  set_quote_column("cpu", "EPYC 1234");
  EXPECT_THAT(get_first_missing_input(), HasSubstr("the results were measured on 'EPYC 9654'"));
  set_quote_column("sockets", "1");
  EXPECT_THAT(get_first_missing_input(), HasSubstr("sockets"));
  set_quote_column("cpu", "2x AMD epyc-9654");
  EXPECT_NEAR(get_relative_time(), 0.2, 1e-12);
}

TEST_F(ProxyWorkload, FailedGpuIsMissingAndUnsupportedGpuFallsBackToCpus) {
  add_gpu(other, "cuda:0", 1000, 500);
  other.rows.back().status = results::Status::timeout;
  EXPECT_THAT(get_first_missing_input(), HasSubstr("timeout"));
  other.rows.back().status = results::Status::unsupported;
  EXPECT_NEAR(get_relative_time(), 1, 1e-12);
  EXPECT_THAT(evaluate().notes, Contains(HasSubstr("cuda:0 cannot run gemm")));
}

TEST_F(ProxyWorkload, MissingMatrixCommandHasMatrixOption) {
  proxy_keys = "like = 'spmv'\ncase = 'csr:web.mtx#12ab34cd'\noffloadable = 0.5\n";
  EXPECT_THAT(evaluate().missing_data.at(0).commands, Contains(HasSubstr("--matrix FILE")));
}

TEST_F(ProxyWorkload, MissingInputListsCommandAndSecondFileSuppliesIt) {
  proxy_keys = "like = 'fft'\nn = 512\noffloadable = 0.5\n";
  for (results::Results* node : {&base, &other, &additional}) {
    node->rows.push_back(make_test_row("cpu:0", "fft", 10));
  }
  base.rows.back().n = additional.rows.back().n = 512;
  other.rows[1].in_cache = true;
  EXPECT_THAT(evaluate().missing_data.at(0).commands,
              ElementsAre("flopworth run --benchmark memory-bandwidth",
                          "flopworth run --benchmark fft --precision fp64 --n 512"));
  quotes = replace_first(quotes, "other.json", "other.json | more.json");
  EXPECT_NEAR(get_relative_time(), 1, 1e-12);
  additional = {.complete = true, .devices = {{.host = "n2", .id = "cpu:0", .backend = "cpu"}}};
  EXPECT_THAT([&] { evaluate(); }, throws_input_error("2 hosts"));
}

TEST_F(ProxyWorkload, SingleCaseBenchmarkMatchesAnyCaseName) {
  proxy_keys = "like = 'stencil'\n";
  base.rows.push_back(make_test_row("cpu:0", "stencil", 10));
  other.rows.push_back(make_test_row("cpu:0", "stencil", 20));
  other.rows.back().case_name = "";
  EXPECT_NEAR(get_relative_time(), 0.5, 1e-12);
}

TEST_F(ProxyWorkload, ResidentOnlyTimingRequiresTransferBandwidth) {
  proxy_keys = "like = 'memory-bandwidth'\nreuse = 10\n";
  add_gpu(other, "cuda:0", 1, 1);
  other.rows.push_back(make_test_row("cuda:0", "memory-bandwidth", 1000));
  EXPECT_THAT(evaluate().missing_data.at(0).commands,
              ElementsAre("flopworth run --benchmark transfer"));
  other.rows.push_back(make_test_row("cuda:0", "transfer", 25));
  other.rows.back().case_name = "to-device-pinned";
  EXPECT_NEAR(get_relative_time(), 0.1 + 0.4, 1e-12);
  EXPECT_EQ(get_speedup().basis, analysis::Basis::projected);
}

TEST_F(ProxyWorkload, IntervalsDetermineConfidence) {
  other = make_cpu_node(101);
  EXPECT_EQ(evaluate().confidence, analysis::Confidence::too_close);
  other = make_cpu_node(103);
  EXPECT_EQ(evaluate().confidence, analysis::Confidence::clear);
  keys = "uncertainty = 0.1\n";
  EXPECT_EQ(evaluate().confidence, analysis::Confidence::too_close);
}

TEST_F(ProxyWorkload, PartialCoreCoverageIsProjectedAndWidensRange) {
  other = make_cpu_node(30);
  other.hosts[0].usable_cores = 16;
  EXPECT_NEAR(get_speedup().value, 0.3, 1e-12);
  EXPECT_EQ(get_speedup().basis, analysis::Basis::projected);
  EXPECT_EQ(evaluate().confidence, analysis::Confidence::too_close);
  EXPECT_THAT(evaluate().notes, Contains(HasSubstr("16 of the host's 64 cores")));
}

TEST_F(ProxyWorkload, SuppliedSecondsAreRelativeToBaselineJob) {
  quotes = replace_first(quotes, "other.json", "");
  EXPECT_THAT(get_first_missing_input(), HasSubstr("names no results file"));
  keys = "seconds = { base = 60, other = 15 }\n";
  EXPECT_NEAR(get_relative_time(), 0.25, 1e-12);
  keys = "offloadable = 0.5\nkernel_runs = 10\nseconds = { other = 2 }\n";
  EXPECT_NEAR(get_relative_time(), 2 / (10 * 1.37438953472 / 0.5), 1e-12);
  EXPECT_EQ(get_speedup().basis, analysis::Basis::supplied);
}

TEST_F(ProxyWorkload, ConcurrentGpuRatesTakePrecedenceAndCountAsMeasured) {
  add_gpu(other, "cuda:0", 1000, 1000);
  add_gpu(other, "cuda:1", 1000, 1000);
  additional = other;
  for (const char* gpu : {"cuda:0", "cuda:1"}) {
    results::MeasurementResult& row = find_test_row(additional, "n1", gpu, "gemm") =
        make_test_row(gpu, "gemm", 800, 800);
    row.concurrent_devices = 2;
  }
  EXPECT_EQ(get_speedup().basis, analysis::Basis::projected);
  quotes = "option,price,results\nbase,100,base.json\nother,100,other.json|more.json\n";
  EXPECT_NEAR(get_speedup().value, 16, 1e-9);
  EXPECT_EQ(get_speedup().basis, analysis::Basis::measured);
}

TEST_F(ProxyWorkload, ClusterJobUsesMedianHost) {
  other = make_cluster_job(make_cpu_node(200), 3);
  scale_speed(find_test_row(other, "n0", "cpu:0", "gemm"), 0.1);
  scale_speed(find_test_row(other, "n1", "cpu:0", "gemm"), 3);
  EXPECT_NEAR(get_speedup().value, 2, 1e-9);
  EXPECT_THAT(evaluate().notes, Contains(HasSubstr("n2, the median of 3 hosts")));
  other.devices[1].name = "Another";
  EXPECT_THAT([&] { evaluate(); }, throws_input_error("3 hosts"));
}

TEST_F(ProxyWorkload, MultiNodeJobIncludesNetworkTime) {
  keys = "nodes = 4\n";
  EXPECT_THAT(get_first_missing_input(), HasSubstr("network_gbps"));
  // On a 2 by 2 grid the side is 8192, and a node gets a half of a and a half of b, in 11 steps.
  const auto seconds = [](double bytes_per_second, double latency) {
    return (2 * std::pow(8192, 3) / 4 / 100e9) + (8192.0 * 8192 * 8 / bytes_per_second) +
           (22 * latency);
  };
  const double one_gigabit = 1e9 / 8 * 1448 / 1538;
  quotes =
      "option,price,results,network_gbps\nbase,100,base.json,1\nother,100,other.json,100 Gb/s\n";
  EXPECT_NEAR(get_speedup().value, seconds(one_gigabit, 10e-6) / seconds(100 * one_gigabit, 10e-6),
              1e-9);
  EXPECT_EQ(get_speedup().basis, analysis::Basis::projected);

  other = make_cluster_job(other, 2);
  other.rows.push_back(make_message_row("mpi-latency", "host", "n0", "n1", 8, 2e-6 + (8 / 5e9)));
  other.rows.push_back(
      make_message_row("mpi-bandwidth", "host", "n0", "n1", 1 << 21, 2e-6 + ((1 << 21) / 5e9)));
  quotes = replace_first(quotes, "100 Gb/s", "");
  EXPECT_NEAR(get_speedup().value, seconds(one_gigabit, 10e-6) / seconds(5e9, 2e-6), 1e-6);

  proxy_keys = "like = 'memory-bandwidth'\n";
  EXPECT_THAT([&] { evaluate(); }, throws_input_error("can span nodes"));
}

TEST_F(ProxyWorkload, LeadOverContendedOrIncompleteRivalIsNotClear) {
  other = make_cpu_node(2);
  EXPECT_EQ(evaluate().confidence, analysis::Confidence::clear);
  base.rows[0].notes.emplace_back(
      results::contention_note_prefix);  // the leader is only understated
  EXPECT_EQ(evaluate().confidence, analysis::Confidence::clear);
  other.rows[0].notes.emplace_back(results::contention_note_prefix);
  EXPECT_EQ(evaluate().confidence, analysis::Confidence::too_close);
  other = make_cpu_node(2);
  other.complete = false;
  EXPECT_EQ(evaluate().confidence, analysis::Confidence::too_close);
}

TEST_F(ProxyWorkload, LeadOverRivalWithUnknownGpuCountIsNotClear) {
  other = make_cpu_node(2);
  other.command_line = {"flopworth", "run", "--backend=cpu"};
  EXPECT_EQ(evaluate().confidence, analysis::Confidence::too_close);
  set_quote_column("gpus", "0");
  EXPECT_EQ(evaluate().confidence, analysis::Confidence::clear);
}

TEST_F(ProxyWorkload, CountsBothDevicesOfAModule) {
  for (int index = 0; index < 8; ++index) {
    add_gpu(other, "opencl:" + std::to_string(index), 1000, 1000);
    other.devices.back().name = "AMD Instinct MI250X/MI250";
  }
  for (const auto& [column, value, expected] : {std::tuple{"gpu", "4x MI250X", 80},
                                                {"gpu", "2x MI250X", 40},
                                                {"gpus", "4", 80},
                                                {"gpus", "8", 80}}) {
    set_quote_column(column, value);
    EXPECT_NEAR(get_speedup().value, expected, 1e-9) << value;
  }
}

TEST_F(ProxyWorkload, FleetSmallerThanJobIsInfeasible) {
  other = make_cpu_node(1000);
  quotes =
      "option,price,results,network_gbps,max_nodes\nbase,100,base.json,400,20\n"
      "other,100,other.json,400,3\n";
  keys = "nodes = 16\n";
  EXPECT_EQ(evaluate().recommendation, 0);
  EXPECT_EQ(evaluate().options[1].reason, "max_nodes allows 3 nodes, but one job needs 16");

  // The fast nodes still run the single-node jobs. Of the 20 slow nodes, one job can use 16.
  keys += "share = 0.5\n[[workload]]\nname = 'small'\nshare = 0.5\nlike = 'gemm'\n";
  const analysis::Mix mix = evaluate().mix.value_or(analysis::Mix{});
  ASSERT_EQ(mix.parts.size(), 2);
  EXPECT_TRUE(mix.is_optimal);
  EXPECT_THAT(mix.parts[1].workload_fractions, ElementsAre(0, testing::DoubleNear(1, 1e-6)));
  EXPECT_NEAR(mix.throughput.value, 32, 1e-4);
  EXPECT_EQ(mix.parts[0].node_count, 16);
}

TEST_F(ProxyWorkload, NodesThatNoJobCanUseDoNoWork) {
  // With all 31 nodes valued as busy, `other` would spread its porting cost widely enough to win.
  quotes =
      "option,price,porting_cost,results,network_gbps,max_nodes\nbase,130,,base.json,400,16\n"
      "other,100,800,other.json,400,31\n";
  keys = "nodes = 16\n";
  const analysis::Decision decision = evaluate();
  const analysis::Fleet fleet = decision.options[1].fleet.value_or(analysis::Fleet{});
  EXPECT_EQ(std::tie(fleet.max_node_count, fleet.node_count, fleet.occupancy),
            std::tuple(31U, 16U, 1.0));
  EXPECT_NEAR(decision.options[1].cost.value_or(analysis::Estimate{}).value, 150.0 / (5 * 8760),
              1e-12);
  EXPECT_NEAR(decision.mix.value_or(analysis::Mix{}).throughput.value, 32, 1e-6);
  EXPECT_EQ(decision.recommendation, 0);

  // Single-node jobs with 10% of the work add 16 / 9 busy nodes.
  keys += "share = 0.9\n[[workload]]\nname = 'small'\nshare = 0.1\nlike = 'gemm'\n";
  const analysis::Fleet with_small_jobs = evaluate().options[1].fleet.value_or(analysis::Fleet{});
  EXPECT_EQ(with_small_jobs.node_count, 18);
  EXPECT_NEAR(with_small_jobs.occupancy, 16 / 0.9 / 18, 1e-12);
}

TEST_F(ProxyWorkload, MissingInputOfInfeasibleOptionDoesNotSuppressMix) {
  quotes =
      "option,price,results,network_gbps,max_nodes\nbase,100,base.json,400,16\n"
      "other,100,other.json,400,16\ntiny,100,,400,3\n";
  keys = "nodes = 16\n";
  const analysis::Decision decision = evaluate();
  EXPECT_EQ(decision.options[2].status, analysis::OptionStatus::infeasible);
  EXPECT_EQ(decision.mix.value_or(analysis::Mix{}).parts.size(), 2);
}

TEST_F(ProxyWorkload, MeasuredWattsApplyOnlyToMatchingHardware) {
  add_gpu(other, "cuda:0", 1000, 1000);
  other.hosts[0].idle_watts = 150;
  other.hosts[0].load_watts = 900;
  const auto load_watts = [&](const std::string& gpus) {
    const TemporaryDirectory directory;
    directory.write_file("other.json", other);
    directory.write_file(
        "q.csv",
        "option,price,load_watts,results,gpus\nbase,1,500,,\nother,1,2000,other.json," + gpus);
    analysis::Study study = analysis::load_study(
        directory.write_file("s.toml",
                             "quotes = 'q.csv'\nbaseline = 'base'\n[[workload]]\nname = 'w'\n"
                             "seconds = {base = 2, other = 1}\n"),
        make_test_proxies());
    results::ResultsCache files;
    analysis::apply_measured_watts(study, files);
    return study.quotes.rows[1].load_watts;
  };
  EXPECT_EQ(load_watts(""), 900);
  EXPECT_EQ(load_watts("1"), 900);
  EXPECT_EQ(load_watts("4"), 2000);
  EXPECT_EQ(load_watts("0"), 2000);
}

}  // namespace
}  // namespace flopworth
