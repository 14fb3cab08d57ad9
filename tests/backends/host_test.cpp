#include <gmock/gmock.h>
#include <rapidcheck.h>
#include <sched.h>

#include <atomic>
#include <numeric>
#include <thread>

#include "backends/host/limits.hpp"
#include "backends/host/threads.hpp"
#include "backends/host/topology.hpp"
#include "tests/support/temporary_directory.hpp"

namespace flopworth {
namespace {

using testing::ElementsAre;

constexpr const char* meminfo = "MemTotal:  8388608 kB\nMemFree: 1 kB\nMemAvailable: 4194304 kB\n";

TEST(CgroupLimits, UsesTheLowestAncestorLimitInCgroupV2) {
  const TemporaryDirectory root;
  root.write_file("proc/meminfo", meminfo);
  root.write_file("proc/self/cgroup", "0::/job/step\n");
  root.write_file("sys/fs/cgroup/job/cpu.max", "250000 100000\n");
  root.write_file("sys/fs/cgroup/job/memory.max", "1000000\n");
  root.write_file("sys/fs/cgroup/job/memory.stat",
                  "anon 200000\nfile 600000\nshmem 100000\nshmem_thp 0\n");
  root.write_file("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  root.write_file("sys/fs/cgroup/job/step/memory.max", "max\n");
  const backends::CgroupLimits limits = backends::read_cgroup_limits(root.get_path());
  EXPECT_EQ(limits.cpu_quota, 2.5);
  EXPECT_EQ(limits.memory_bytes, 8 * gibibyte);
  EXPECT_EQ(limits.usable_memory_bytes, 700000);
}

TEST(CgroupLimits, ReadsAContainersCgroupAtTheMountPointInV1) {
  const TemporaryDirectory root;
  root.write_file("proc/meminfo", meminfo);
  root.write_file("proc/self/cgroup", "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n");
  root.write_file("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  root.write_file("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  root.write_file("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  const backends::CgroupLimits limits = backends::read_cgroup_limits(root.get_path());
  EXPECT_EQ(limits.cpu_quota, 0.5);
  EXPECT_EQ(limits.usable_memory_bytes, 4 * gibibyte);
}

// Two sockets of four cores with two threads each, numbered 0 to 15.
backends::Topology make_two_socket_topology(unsigned first, unsigned count, double quota) {
  std::vector<unsigned> permitted(count);
  std::ranges::iota(permitted, first);
  return backends::read_topology(
      permitted, quota, "pack:2 [numa] l3:1(size=33554432) l2:4(size=1048576) core:1 pu:2");
}

TEST(Topology, SelectsOneThreadPerCore) {
  const backends::Topology whole = make_two_socket_topology(0, 16, 0);
  EXPECT_THAT(whole.usable_cores, ElementsAre(0, 2, 4, 6, 8, 10, 12, 14));
  EXPECT_EQ(whole.usable_cache_bytes, 64 * mebibyte);
  EXPECT_EQ(whole.core_cache_bytes, mebibyte);
  EXPECT_EQ(whole.host.numa_nodes, 2);
}

TEST(Topology, AffinityMaskRestrictsUsableCoresButNotHostInfo) {
  const backends::Topology part = make_two_socket_topology(9, 3, 0);
  EXPECT_THAT(part.usable_cores, ElementsAre(9, 10));
  EXPECT_EQ(part.usable_cache_bytes, 32 * mebibyte);
  EXPECT_EQ(part.host.affinity, "9-11");
  EXPECT_EQ(part.host.cores, 8);
}

TEST(Topology, CpuQuotaSelectsCoresFromBothSockets) {
  EXPECT_THAT(make_two_socket_topology(0, 16, 2.9).usable_cores, ElementsAre(0, 8));
  EXPECT_THAT(make_two_socket_topology(0, 16, 0.2).usable_cores, ElementsAre(0));
}

TEST(Threads, SubrangesCoverTheRangeEvenly) {
  EXPECT_TRUE(rc::check([] {
    const auto count = *rc::gen::inRange<std::uint64_t>(0, 1ULL << 40);
    const auto grain = *rc::gen::inRange<std::uint64_t>(1, 5000);
    const auto parts = *rc::gen::inRange<std::uint64_t>(1, 300);
    std::uint64_t next = 0;
    for (std::uint64_t part = 0; part < parts; ++part) {
      const backends::IndexRange range = backends::get_subrange(count, grain, parts, part);
      RC_ASSERT(range.begin == next);
      RC_ASSERT(range.end % grain == 0U || range.end == count);
      RC_ASSERT(range.size() <= count / parts + grain);
      next = range.end;
    }
    RC_ASSERT(next == count);
  }));
}

TEST(Threads, ArePinnedToTheirOwnCores) {
  backends::set_thread_pinning(true);
  std::vector<unsigned> cores(backends::get_thread_count());
  backends::run_on_each_thread([&](unsigned thread) { cores[thread] = ::sched_getcpu(); });
  EXPECT_EQ(cores, backends::get_host_topology().usable_cores);
}

TEST(Threads, VisitEachIndexOnceInGrainAlignedChunks) {
  EXPECT_TRUE(rc::check([] {
    const auto count = *rc::gen::inRange<std::uint64_t>(1, 5000);
    const auto grain = *rc::gen::inRange<std::uint64_t>(1, 20);
    std::vector<std::atomic<int>> visits(count);
    backends::parallel_for_balanced(count, grain, *rc::gen::inRange<std::uint64_t>(1, 50),
                                    [&](backends::IndexRange chunk, unsigned) {
                                      for (std::uint64_t i = chunk.begin; i < chunk.end; ++i) {
                                        visits[i] += chunk.begin % grain == 0 ? 1 : 2;
                                      }
                                    });
    RC_ASSERT(
        std::ranges::all_of(visits, [](const auto& visit_count) { return visit_count == 1; }));
  }));
}

TEST(Threads, StealWorkFromABlockedThread) {
  if (backends::get_thread_count() < 2 || backends::get_host_topology().nodes.size() > 1) {
    GTEST_SKIP() << "this needs two threads on a host with one NUMA node";
  }
  const std::uint64_t count = std::uint64_t{1000} * backends::get_thread_count();
  std::atomic<std::uint64_t> taken_count = 0;
  std::uint64_t first_thread_count = 0;
  backends::parallel_for_balanced(count, 1, 1, [&](backends::IndexRange chunk, unsigned thread) {
    taken_count += chunk.size();
    if (thread == 0) {
      first_thread_count += chunk.size();
    }
    while (thread == 0 && taken_count < count) {
      std::this_thread::yield();
    }
  });
  EXPECT_LE(first_thread_count, 250);
}

TEST(Threads, PropagateAnException) {
  const auto fail_on_last = [](unsigned thread) {
    if (thread + 1 == backends::get_thread_count()) {
      throw WrongResult("from a thread");
    }
  };
  EXPECT_THROW(backends::run_on_each_thread(fail_on_last), WrongResult);
}

}  // namespace
}  // namespace flopworth
