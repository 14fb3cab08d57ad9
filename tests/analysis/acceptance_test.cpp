// `accept`, on synthetic fleets.

#include <format>
#include <nlohmann/json.hpp>
#include <random>

#include "analysis/acceptance/violation_groups.hpp"
#include "reports/document/acceptance_sentences.hpp"
#include "reports/html/pages.hpp"
#include "reports/json/acceptance_json.hpp"
#include "reports/text/acceptance_text.hpp"
#include "results/results_json.hpp"
#include "tests/support/results_fixtures.hpp"

namespace flopworth {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

results::Results make_dual_gpu_node() {
  results::Results node = make_cpu_node(500);
  node.hosts[0].memory_bytes = std::uint64_t{768} << 30;
  for (const int number : {0, 1}) {
    add_gpu(node, std::format("cuda:{}", number), 8000, 2000);
    node.devices.back().link_width = 16;
    node.devices.back().pci_address = std::format("0000:{}1:00.0", number);
  }
  return node;
}

void add_links(results::Results& job, const std::function<double(int, int)>& gigabytes) {
  for (int first = 0; first < std::ssize(job.hosts); ++first) {
    for (int other = first + 1; other < std::ssize(job.hosts); ++other) {
      job.rows.push_back(make_message_row("mpi-bandwidth", "pairs", job.hosts[first].name,
                                          job.hosts[other].name, 1 << 21,
                                          (1 << 21) / 1e9 / gigabytes(first, other)));
    }
  }
}

class Delivery : public testing::Test {
 protected:
  analysis::Acceptance evaluate() const {
    std::vector<results::NamedResults> files{{"fleet.json", &fleet}};
    if (!second_file.hosts.empty()) {
      files.push_back({"more.json", &second_file});
    }
    return analysis::evaluate_acceptance({"bid.json", &bid}, files, criteria, make_test_proxies());
  }

  // "n3 cuda:1 slow"
  std::vector<std::string> list_violations(bool is_fatal = true) const {
    const analysis::Acceptance acceptance = evaluate();
    std::vector<std::string> lines;
    for (const analysis::ViolationGroup& group : analysis::group_violations(acceptance)) {
      if (group.worst->is_fatal == is_fatal) {
        lines.push_back(group.format_location() + " " + group.worst->check);
      }
    }
    EXPECT_TRUE(!is_fatal || acceptance.has_passed() == lines.empty());
    return lines;
  }

  void scale_all(double factor) {
    std::ranges::for_each(fleet.rows,
                          [&](results::MeasurementResult& row) { scale_speed(row, factor); });
  }

  // A second file, with a burn of every device.
  void add_burns() {
    second_file = make_cluster_job(bid, 4);
    for (const DeviceInfo& device : second_file.devices) {
      second_file.burns.push_back({.host = device.host, .device = device.id, .seconds = 600});
    }
  }

  results::Results bid = make_dual_gpu_node();
  results::Results fleet = make_cluster_job(bid, 4);
  results::Results second_file;
  analysis::AcceptanceCriteria criteria;
};

TEST_F(Delivery, ALargeHealthyFleetWithNoisePasses) {
  fleet = make_cluster_job(bid, 300);
  std::mt19937 random(1);
  std::normal_distribution scatter(1.0, 0.02);
  std::ranges::for_each(
      fleet.rows, [&](results::MeasurementResult& row) { scale_speed(row, scatter(random)); });
  EXPECT_THAT(list_violations(), IsEmpty());
  EXPECT_EQ(evaluate().compared_count, 1500);
}

TEST_F(Delivery, ADeviceBelowTheToleranceFails) {
  scale_speed(find_test_row(fleet, "n3", "cuda:1", "gemm"), 0.89);
  EXPECT_THAT(list_violations(), ElementsAre("n3 cuda:1 slow"));
  criteria.tolerance = 0.12;
  EXPECT_THAT(list_violations(), IsEmpty());
  EXPECT_THAT(list_violations(false), ElementsAre("n3 cuda:1 outlier"));
}

TEST_F(Delivery, AUniformlySlowFleetFails) {
  scale_all(0.85);
  EXPECT_EQ(list_violations().size(), 12);
}

TEST_F(Delivery, AnOutlierFailsThoughItMeetsAWeakBid) {
  scale_all(1.4);
  scale_speed(find_test_row(fleet, "n0", "cpu:0", "memory-bandwidth"), 0.75);
  EXPECT_THAT(list_violations(), ElementsAre("n0 cpu:0 outlier"));
}

TEST_F(Delivery, AHigherLatencyIsSlower) {
  bid.rows.push_back(make_test_row("cpu:0", "launch-latency", 5));
  bid.rows.back().unit = "us";
  bid.rows.back().resident = results::Timing{std::vector(6, 5e-6), {5, 4.9, 5.1}};
  fleet = make_cluster_job(bid, 2);
  scale_speed(find_test_row(fleet, "n0", "cpu:0", "launch-latency"), 2);
  scale_speed(find_test_row(fleet, "n1", "cpu:0", "launch-latency"), 0.5);
  EXPECT_THAT(list_violations(), ElementsAre("n1 cpu:0 slow"));
}

TEST_F(Delivery, UnderConcurrentLoadADeviceMustReachItsSpeedOrItsShare) {
  bid.rows.push_back(make_test_row("cuda:0", "transfer", 50));
  fleet = make_cluster_job(bid, 4);
  for (results::MeasurementResult& row : fleet.rows) {
    row.isolated = row.resident;
    row.concurrent_devices = 2;
    scale_speed(row, row.benchmark == "transfer" || row.device == "cpu:0" ? 0.6 : 0.95);
  }
  EXPECT_THAT(list_violations(), IsEmpty());
  const results::Results concurrent_fleet = fleet;
  for (results::MeasurementResult& row : fleet.rows) {
    scale_speed(row, row.device == "cuda:1" ? 0.3 : 1);
  }
  EXPECT_THAT(list_violations(),
              AllOf(testing::SizeIs(4), testing::Each(HasSubstr("cuda:1 slow_together"))));
  bid = fleet = concurrent_fleet;
  scale_speed(find_test_row(fleet, "n2", "cuda:0", "gemm"), 0.5);
  EXPECT_THAT(list_violations(), ElementsAre("n2 cuda:0 slow"));
}

TEST_F(Delivery, DifferentHardwareInAnyFileFails) {
  for (DeviceInfo& device : bid.devices) {
    device.memory_bytes = std::uint64_t{80} << 30;
    device.compute_units = 132;
  }
  second_file = fleet = make_cluster_job(bid, 4);
  second_file.devices[1].name = "NVIDIA H100";
  second_file.devices[4].memory_bytes /= 2;
  second_file.devices[7].compute_units = 114;
  second_file.devices[8].memory_bytes -= std::uint64_t{5} << 30;  // as ECC takes
  second_file.hosts[3].memory_bytes /= 2;
  const auto expected = ElementsAre("n0 cuda:0 other_model", "n1 cuda:0 missing_memory",
                                    "n2 cuda:0 missing_cores", "n3 missing_memory");
  EXPECT_THAT(list_violations(), expected);
  std::swap(fleet, second_file);
  EXPECT_THAT(list_violations(), expected);
}

TEST_F(Delivery, AnEditedMedianOrRemovedSamplesFail) {
  results::MeasurementResult& edited = find_test_row(fleet, "n1", "cuda:0", "gemm");
  const results::MedianInterval metric = edited.resident.value_or(results::Timing{}).metric;
  scale_speed(edited, 0.3);
  edited.resident = results::Timing{edited.resident.value_or(results::Timing{}).seconds, metric};
  find_test_row(fleet, "n2", "cuda:0", "gemm").resident = results::Timing{{}, metric};
  EXPECT_THAT(list_violations(),
              ElementsAre("n1 cuda:0 inconsistent_result", "n2 cuda:0 inconsistent_result"));
}

TEST_F(Delivery, AReferenceThatSetsTooLowALimitFails) {
  const results::Results valid = bid;
  bid.rows[0].notes.emplace_back("other work competed for the cores, so this figure is too poor");
  EXPECT_THAT(list_violations(), ElementsAre("all weak_reference"));
  bid = valid;
  bid.complete = false;
  EXPECT_THAT(list_violations(), ElementsAre("all weak_reference"));
  bid = valid;
  bid.hosts[0].usable_cores = 8;
  EXPECT_THAT(list_violations(), ElementsAre("all weak_reference"));
  bid.hosts[0].usable_cores = 62;
  EXPECT_THAT(list_violations(), IsEmpty());
}

TEST_F(Delivery, ABurnMustCoverEveryDevice) {
  add_burns();
  EXPECT_THAT(list_violations(), IsEmpty());
  std::erase_if(second_file.burns,
                [](const results::BurnRecord& burn) { return burn.device == "cpu:0"; });
  EXPECT_THAT(list_violations(), IsEmpty());
  EXPECT_THAT(list_violations(false), testing::Contains("n0 cpu:0 missing_burn"));
  second_file.burns.pop_back();
  second_file.burns.front().seconds = 5;
  EXPECT_THAT(list_violations(), ElementsAre("n0 cuda:0 missing_burn", "n3 cuda:1 missing_burn"));
}

TEST_F(Delivery, SustainedThrottlingFailsUnlessItIsThePowerCap) {
  add_burns();
  second_file.burns[1].throttled_seconds = {{"power cap", 600}, {"thermal", 20}};
  second_file.burns[2].throttled_seconds = {{"power brake", 200}};
  EXPECT_THAT(list_violations(), ElementsAre("n0 cuda:1 throttled"));
  EXPECT_THAT(list_violations(false), ElementsAre("n0 cuda:0 throttled"));
}

TEST_F(Delivery, ARateLossBeyondTwiceTheToleranceFailsInALongBurn) {
  add_burns();
  find_test_row(second_file, "n1", "cuda:0", "gemm").sag = 0.15;
  find_test_row(second_file, "n2", "cuda:0", "gemm").sag = 0.3;
  EXPECT_THAT(list_violations(), ElementsAre("n2 cuda:0 sag"));
  EXPECT_THAT(list_violations(false), ElementsAre("n1 cuda:0 sag"));
  find_test_row(bid, "n1", "cuda:0", "gemm").sag = 0.2;
  EXPECT_THAT(list_violations(), IsEmpty());
  find_test_row(bid, "n1", "cuda:0", "gemm").sag.reset();
  std::ranges::for_each(second_file.burns, [](results::BurnRecord& burn) { burn.seconds = 10; });
  EXPECT_THAT(list_violations(), IsEmpty());
  EXPECT_THAT(list_violations(false), ElementsAre("n1 cuda:0 sag", "n2 cuda:0 sag"));
}

TEST_F(Delivery, StallsBeyondTheToleranceFailInALongBurn) {
  add_burns();
  second_file.burns[1].stalled_seconds = 5;
  second_file.burns[2].stalled_seconds = 100;
  EXPECT_THAT(list_violations(), ElementsAre("n0 cuda:1 stalled"));
  EXPECT_THAT(list_violations(false), ElementsAre("n0 cuda:0 stalled"));
  std::ranges::for_each(second_file.burns, [](results::BurnRecord& burn) { burn.seconds = 10; });
  EXPECT_THAT(list_violations(), IsEmpty());
}

TEST_F(Delivery, TheResultsUnderAllNamesOfAMachineAreJoined) {
  add_burns();
  second_file.rows.clear();
  second_file.rows.push_back(make_test_row("cpu:0", "burn", 400));
  std::ranges::for_each(second_file.hosts, [](HostInfo& host) { host.name += ".example"; });
  std::ranges::for_each(second_file.devices, [](DeviceInfo& info) { info.host += ".example"; });
  std::ranges::for_each(second_file.burns,
                        [](results::BurnRecord& burn) { burn.host += ".example"; });
  second_file.rows[0].host += ".example";
  criteria.expected_hosts = analysis::parse_expected_hosts("n[0-3].example");
  EXPECT_THAT(list_violations(), IsEmpty());
  EXPECT_EQ(reports::format_acceptance_verdict(evaluate()), "4 hosts passed.");
  second_file.burns[4].uncorrected_errors = 1;
  EXPECT_THAT(list_violations(), ElementsAre("n1 cuda:0 memory_errors"));
}

TEST_F(Delivery, TwoNamesInOneFileOrTheReferencesOwnResultsAreNotJoined) {
  std::erase_if(fleet.rows, [](const results::MeasurementResult& row) {
    return row.host == "n2" && row.benchmark == "peak-flops";
  });
  fleet.hosts[2].boot_id = fleet.hosts[3].boot_id = "same";
  EXPECT_THAT(list_violations(), ElementsAre("n2 cpu:0 missing_result"));
  fleet.hosts[3].boot_id.clear();
  bid.hosts[0].name = "bid";
  bid.hosts[0].boot_id = "same";
  std::ranges::for_each(bid.devices, [](DeviceInfo& device) { device.host = "bid"; });
  std::ranges::for_each(bid.rows, [](results::MeasurementResult& row) { row.host = "bid"; });
  second_file = bid;
  EXPECT_THAT(list_violations(), ElementsAre("n2 cpu:0 missing_result"));
}

TEST_F(Delivery, ALinkThatTrainedDownUnderLoadFails) {
  bid.devices[1].link_gigatransfers = 32;
  add_burns();
  second_file.burns[1].link_gigatransfers = 16;
  second_file.burns[4].link_gigatransfers = 32;
  EXPECT_THAT(list_violations(), ElementsAre("n0 cuda:0 narrow_link"));
}

TEST_F(Delivery, AMachineWithSeveralNamesCountsOnce) {
  const auto add_host = [&](const std::string& name) {
    second_file = make_cluster_job(bid, 1);
    second_file.start_time = "later";
    second_file.hosts[0].name = name;
    std::ranges::for_each(second_file.devices, [&](DeviceInfo& device) { device.host = name; });
    std::ranges::for_each(second_file.rows,
                          [&](results::MeasurementResult& row) { row.host = name; });
  };
  criteria.expected_hosts = analysis::parse_expected_hosts("5");
  add_host("n4");
  EXPECT_THAT(list_violations(), IsEmpty());
  second_file.hosts[0].boot_id = fleet.hosts[2].boot_id = "same";
  EXPECT_THAT(list_violations(), ElementsAre("all missing_host"));
  EXPECT_THAT(list_violations(false), ElementsAre("n4 duplicate_host"));
  add_host("N2.cluster.local");
  EXPECT_THAT(list_violations(), ElementsAre("all missing_host"));
  add_host("n4");
  second_file.devices[1].uuid = fleet.devices[2].uuid = "00ff";
  criteria.expected_hosts = analysis::parse_expected_hosts("n[0-4]");
  EXPECT_THAT(list_violations(), ElementsAre("n4 missing_host"));
  add_host("bid");
  bid = second_file;
  criteria.expected_hosts = analysis::parse_expected_hosts("5");
  EXPECT_THAT(list_violations(), ElementsAre("all missing_host"));
}

TEST_F(Delivery, MissingHostsDevicesMemoryAndResultsFail) {
  std::erase_if(fleet.rows, [](const results::MeasurementResult& row) {
    return (row.host == "n1" && row.device == "cuda:1") ||
           (row.host == "n2" && row.benchmark == "peak-flops");
  });
  std::erase_if(fleet.devices,
                [](const DeviceInfo& item) { return item.host == "n1" && item.id == "cuda:1"; });
  fleet.devices[4].pci_address =
      "0000:11:00.0";  // the first card is gone, and the second has its number
  find_test_row(fleet, "n0", "cuda:0", "gemm").status = results::Status::unsupported;
  find_test_row(fleet, "n3", "cpu:0", "memory-bandwidth").in_cache = true;
  fleet.hosts[3].memory_bytes -= std::uint64_t{32} << 30;
  criteria.expected_hosts = analysis::parse_expected_hosts("N[0-4]");
  EXPECT_THAT(list_violations(), ElementsAre("N4 missing_host", "n0 cuda:0 missing_result",
                                             "n1 cuda:0 missing_device", "n2 cpu:0 missing_result",
                                             "n3 missing_memory", "n3 cpu:0 missing_result"));
  EXPECT_THAT(reports::render_acceptance_text(evaluate()), HasSubstr("at 0000:01:00.0 is missing"));
}

TEST_F(Delivery, SingleProcessRowsAreOptional) {
  bid.rows.push_back(make_test_row("cuda:0", "transfer", 200));
  bid.rows.back().case_name = "device-to-device:cuda:1";
  EXPECT_THAT(list_violations(), IsEmpty());
  bid.rows.back().case_name = "to-device-pinned";
  EXPECT_THAT(list_violations(), testing::Contains("n0 cuda:0 missing_result"));
}

TEST_F(Delivery, TooFewHostsOrAnIncompleteRunFail) {
  criteria.expected_hosts = analysis::parse_expected_hosts("5");
  fleet.complete = false;
  EXPECT_THAT(list_violations(), ElementsAre("all incomplete", "all missing_host"));
}

TEST_F(Delivery, APassingRunDoesNotCancelAFailure) {
  second_file = fleet;
  find_test_row(second_file, "n2", "cuda:0", "gemm").status = results::Status::wrong_result;
  EXPECT_THAT(list_violations(), ElementsAre("n2 cuda:0 wrong_result"));
}

TEST_F(Delivery, ANarrowedLinkFailsAtRestUnderLoadOrAgainstTheOthers) {
  fleet.devices[1].link_width = 8;
  add_burns();
  second_file.burns[8].link_width = 4;
  second_file.burns[8].corrected_errors = 3;
  EXPECT_THAT(list_violations(), ElementsAre("n0 cuda:0 narrow_link", "n2 cuda:1 narrow_link"));
  EXPECT_THAT(list_violations(false), ElementsAre("n2 cuda:1 memory_errors"));
  bid.devices[1].link_width = bid.devices[2].link_width = 0;
  EXPECT_EQ(list_violations().size(), 2);
}

TEST_F(Delivery, DistinguishesASlowLinkFromASlowPort) {
  add_links(fleet, [](int first, int other) { return first == 1 && other == 3 ? 6 : 12; });
  EXPECT_THAT(list_violations(), ElementsAre("n1 - n3 slow_link"));
  fleet = make_cluster_job(bid, 4);
  add_links(fleet, [](int first, int other) { return first == 2 || other == 2 ? 6 : 12; });
  EXPECT_THAT(list_violations(), ElementsAre("n2 slow_port"));
  EXPECT_EQ(reports::format_acceptance_verdict(evaluate()), "1 of 4 hosts failed: n2.");
}

TEST_F(Delivery, TheReferenceLinksAreRequired) {
  bid = make_cluster_job(bid, 2);
  add_links(bid, [](int, int) { return 12; });
  EXPECT_EQ(list_violations().size(), 4);  // no link was measured
  add_links(fleet, [](int, int) { return 10; });
  EXPECT_EQ(list_violations().size(), 3);
  scale_all(1.2);
  EXPECT_THAT(list_violations(), IsEmpty());
  fleet.rows.pop_back();
  EXPECT_THAT(list_violations(), ElementsAre("n2 missing_result", "n3 missing_result"));
}

TEST_F(Delivery, AReferenceWithoutResultsIsAnInputError) {
  bid.rows.clear();
  EXPECT_THAT([&] { evaluate(); }, throws_input_error("bid.json", "no measured result"));
}

TEST_F(Delivery, EveryFormatNamesAndEscapesTheLocation) {
  const std::string hostile = "<script>&\"\x1b";
  fleet.hosts[0].name = hostile;
  std::ranges::for_each(std::span(fleet.devices).first(3),
                        [&](DeviceInfo& item) { item.host = hostile; });
  std::ranges::for_each(std::span(fleet.rows).first(5),
                        [&](results::MeasurementResult& item) { item.host = hostile; });
  scale_speed(find_test_row(fleet, hostile, "cuda:1", "gemm"), 0.5);
  add_links(fleet, [](int first, int other) { return first == 1 && other == 3 ? 1 : 12; });
  const analysis::Acceptance acceptance = evaluate();

  const results::Json json = results::Json::parse(reports::render_acceptance_json(acceptance));
  EXPECT_EQ(json["passed"], false);
  EXPECT_EQ(json["failures"][0]["host"], hostile);
  EXPECT_EQ(json["failures"][0]["ratio"], 0.5);
  EXPECT_EQ(json["failures"][1]["peer"], "n3");
  const auto is_safe = AllOf(HasSubstr("&lt;script&gt;&amp;&quot;? cuda:1"), HasSubstr("n1 - n3"),
                             Not(HasSubstr("<script>&")));
  EXPECT_THAT(reports::render_acceptance_junit(acceptance),
              AllOf(is_safe, HasSubstr(R"(tests="18" failures="2")")));
  EXPECT_THAT(reports::html::render_acceptance_page(acceptance),
              AllOf(is_safe, HasSubstr("heat matrix"), HasSubstr("✗ 50%")));
  EXPECT_THAT(reports::render_acceptance_text(acceptance), Not(HasSubstr("\x1b")));
}

TEST(HostList, ReadsTheHostFilesOfOpenMpiMpichAndSlurm) {
  for (const char* text :
       {"\ufeff# rack one\r\nn1 slots=8 max_slots=16 # the head\r\n\r\nme@n2 slots = 8\r\n",
        "n1:8 binding=user:0,1\nn2:8 ifhn=n2-ib\n", "n1*4,n2*4\n", "n1\nn1\nn2\nn2\n",
        "NodeName=n[1-2] CPUs=64 Gres=gpu:h100:8,mps:100 State=UNKNOWN\n"}) {
    EXPECT_THAT(analysis::parse_expected_hosts(text).names, ElementsAre("n1", "n2")) << text;
    EXPECT_THAT(analysis::load_expected_hosts(TemporaryDirectory().write_file("hosts", text)).names,
                ElementsAre("n1", "n2"));
  }
}

TEST(HostList, ParsesRangesAndAnySeparator) {
  EXPECT_THAT(analysis::parse_expected_hosts("n[08-10,7],\r\n r[1-2]c[1-2]; N08").names,
              ElementsAre("n08", "n09", "n10", "n7", "r1c1", "r1c2", "r2c1", "r2c2"));
  EXPECT_EQ(analysis::parse_expected_hosts(" 64\n").count, 64);
  for (const char* bad : {"", "0", "-3", "n[1-", "n]1[", "n[]", "n[3-1]", "n[a-b]",
                          "n[0-99999999999]", "n[0-9999][0-9999]"}) {
    EXPECT_THAT([&] { analysis::parse_expected_hosts(bad); }, throws_input_error("--expect-hosts"))
        << bad;
  }
}

}  // namespace
}  // namespace flopworth
