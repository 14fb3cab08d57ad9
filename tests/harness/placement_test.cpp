// The assignment of cores and devices to ranks, the pairing of hosts, and the merging of rows.
#include "harness/cluster/placement.hpp"

#include <gmock/gmock.h>

#include <set>

#include "harness/cluster/merging.hpp"

namespace flopworth {
namespace {

using testing::ElementsAre;

DeviceInfo make_gpu(int number, const std::string& uuid) {
  return {.id = "cuda:" + std::to_string(number),
          .backend = "cuda",
          .kind = DeviceKind::gpu,
          .uuid = uuid};
}

TEST(Placement, CoresArePartitionedEvenly) {
  const std::vector<unsigned> cores{0, 2, 4, 6, 8, 10, 12};
  EXPECT_THAT(harness::partition_cores(cores, 3, 0), ElementsAre(0, 2));
  EXPECT_THAT(harness::partition_cores(cores, 3, 2), ElementsAre(8, 10));
  EXPECT_THAT(harness::partition_cores(cores, 9, 8), ElementsAre(2));
}

TEST(Placement, RanksThatSeeAllGpusTakeThemByLocalRank) {
  const std::vector all{make_gpu(0, "a"), make_gpu(1, "b"), make_gpu(2, "c")};
  EXPECT_THAT(harness::assign_devices(harness::HostDevices({all, all, all, all}), {0, 1, 2}),
              ElementsAre(ElementsAre(0, 1, 2, 0)));
  EXPECT_THAT(harness::assign_devices(harness::HostDevices({all, all}), {0, 1, 2}),
              ElementsAre(ElementsAre(0, 1), ElementsAre(2, std::nullopt)));
  EXPECT_THAT(harness::assign_devices(harness::HostDevices({all, all}), {1}),
              ElementsAre(ElementsAre(1, 1)));
}

TEST(Placement, GpusWithTheSameLocalIdAreDistinguishedByUuid) {
  const harness::HostDevices host({{make_gpu(0, "a")}, {make_gpu(0, "b")}, {make_gpu(0, "a")}, {}});
  ASSERT_EQ(host.devices.size(), 2);
  EXPECT_EQ(host.devices[1].id + host.devices[1].uuid, "cuda:1b");
  EXPECT_THAT(harness::assign_devices(host, {0, 1}),
              ElementsAre(ElementsAre(0, 1, 0, std::nullopt)));
}

TEST(Placement, EveryPairOccursOnceWithinHostCountRounds) {
  for (std::size_t host_count = 1; host_count < 40; ++host_count) {
    std::multiset<std::pair<std::size_t, std::size_t>> pairs;
    ASSERT_LE(harness::count_pairing_rounds(host_count), host_count);
    for (std::size_t round = 0; round < harness::count_pairing_rounds(host_count); ++round) {
      std::set<std::size_t> busy;
      for (const auto& [first, second] : harness::get_round_pairs(host_count, round)) {
        EXPECT_TRUE(first < second && second < host_count && busy.insert(first).second &&
                    busy.insert(second).second);
        EXPECT_EQ(pairs.count({first, second}), 0);
        pairs.emplace(first, second);
      }
    }
    EXPECT_EQ(pairs.size(), host_count * (host_count - 1) / 2);
  }
}

results::MeasurementResult make_rank_result(const std::string& host, double seconds) {
  return {.host = host,
          .device = "cpu:0",
          .work = {10, 20},
          .rank_count = 2,
          .resident = results::Timing{std::vector(6, seconds)},
          .time_breakdown = results::TimeBreakdown{.compute = seconds}};
}

TEST(Merging, WorkIsSummedAndOneFailureFailsTheRow) {
  std::vector rank_results{make_rank_result("a", 1), make_rank_result("b", 1),
                           make_rank_result("a", 3), make_rank_result("b", 1)};
  rank_results[3].status = results::Status::wrong_result;
  const std::vector<results::MeasurementResult> rows = harness::merge_rank_results(rank_results);
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(std::tie(rows[0].work.flops, rows[0].work.bytes, rows[0].batch), std::tuple(20, 40, 2));
  EXPECT_EQ(rows[0].time_breakdown.value_or(results::TimeBreakdown{}).compute, 2);
  EXPECT_EQ(rows[1].status, results::Status::wrong_result);
}

TEST(Merging, ALargeJobKeepsItsSlowLinksAndSomeWholeRounds) {
  const auto count_kept_links = [](std::size_t round_number, std::size_t host_count) {
    std::vector round{make_rank_result("a", 1), make_rank_result("b", 1.05),
                      make_rank_result("c", 1), make_rank_result("d", 2), make_rank_result("e", 1)};
    round[4].status = results::Status::error;
    harness::subsample_links(round, round_number, host_count);
    return round.size();
  };
  EXPECT_EQ(count_kept_links(1, 256), 5);
  EXPECT_EQ(count_kept_links(16, 1000), 5);
  EXPECT_EQ(count_kept_links(17, 1000), 2);
}

}  // namespace
}  // namespace flopworth
