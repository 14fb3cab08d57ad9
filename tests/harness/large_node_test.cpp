// The plan for a node with hundreds of cores, which HWLOC_SYNTHETIC describes.
#include <gmock/gmock.h>
#include <sys/types.h>

#include <cstring>

#include "backends/host/topology.hpp"
#include "harness/planning/plan.hpp"
#include "tests/harness/requests.hpp"
#include "tests/support/devices.hpp"

// Overrides the C library's function to permit every processor.
int get_full_affinity_mask(pid_t pid, std::size_t bytes, void* mask) asm("sched_getaffinity");
int get_full_affinity_mask(pid_t /*pid*/, std::size_t bytes, void* mask) {
  std::memset(mask, 0xFF, bytes);
  return 0;
}

namespace flopworth {
namespace {

class LargeNode : public testing::Test {
 protected:
  LargeNode() {
    cpu.usable_memory_bytes = cpu.max_allocation_bytes = host.usable_memory_bytes =
        2 * gibibyte * cpu.compute_units;
  }

  std::vector<results::MeasurementResult> make_cpu_plan(const harness::Selection& selection) const {
    return get_planned_rows(
        harness::make_plan(harness::resolve_selection(selection), host, {&cpu, 1}));
  }

  HostInfo host = backends::describe_host();
  DeviceInfo cpu = open_first_device("cpu")->get_info();
};

TEST_F(LargeNode, EveryCoreIsUsedOnce) {
  EXPECT_GE(cpu.compute_units, 64);
  EXPECT_EQ(cpu.compute_units, host.cores);
  EXPECT_EQ(cpu.cache_bytes, host.cache_bytes);
}

TEST_F(LargeNode, EverySizeFitsAndExceedsTheCaches) {
  for (const results::MeasurementResult& row : make_cpu_plan({})) {
    SCOPED_TRACE(row.benchmark + " " + row.case_name);
    EXPECT_EQ(row.status, results::Status::ok) << row.reason;
    const bool is_meant_for_cache =
        get_row_benchmark(row).part == "caches" || row.benchmark == "transfer" ||
        (row.benchmark == "memory-latency" && row.case_name != "memory");
    EXPECT_TRUE(!row.in_cache || is_meant_for_cache);
  }
}

TEST_F(LargeNode, TheFftBatchDividesEvenlyAmongThreads) {
  for (const results::MeasurementResult& row : make_cpu_plan({.benchmarks = {"fft"}})) {
    EXPECT_EQ(row.batch % cpu.compute_units, 0) << row.n;
  }
}

TEST_F(LargeNode, TheNumaMatrixIsCompleteAndSizedByOneNode) {
  const std::vector<results::MeasurementResult> rows = make_cpu_plan({.cases = {"numa"}});
  EXPECT_EQ(rows.size(), host.numa_nodes * host.numa_nodes);
  for (const results::MeasurementResult& row : rows) {
    EXPECT_EQ(
        row.work.bytes,
        std::max(256 * mebibyte, 4 * backends::get_host_topology().nodes.front().cache_bytes));
  }
}

}  // namespace
}  // namespace flopworth
