// Tests the benchmarks' input structures: the generated ones, and the user's Matrix Market file.
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <format>
#include <numeric>
#include <set>

#include "benchmarks/level1/bfs/kronecker.hpp"
#include "benchmarks/level1/monte_carlo/monte_carlo.hpp"
#include "benchmarks/level1/sort/sort.hpp"
#include "benchmarks/level1/spmv/matrix_market.hpp"
#include "tests/support/checked_run.hpp"
#include "tests/support/temporary_directory.hpp"

namespace flopworth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<std::uint32_t>;

std::vector<Words> list_rows(const benchmarks::spmv::SparsityPattern& pattern) {
  std::vector<Words> rows;
  for (std::uint64_t row = 0; row < pattern.get_row_count(); ++row) {
    pattern.get_columns(row, rows.emplace_back(pattern.get_row_length(row)));
  }
  return rows;
}

class MatrixMarket : public testing::Test {
 protected:
  std::string write_matrix(const std::string& text) {
    return directory.write_file(std::format("{}/m.mtx", ++file_count), text);
  }
  const benchmarks::spmv::MatrixFile& parse_matrix(const std::string& text) {
    return benchmarks::spmv::read_matrix_market(write_matrix(text));
  }

  const std::string general = "%%MatrixMarket matrix coordinate real general\n";
  const std::string symmetric = "%%MatrixMarket matrix coordinate pattern symmetric\n";
  TemporaryDirectory directory;
  int file_count = 0;
};

TEST_F(MatrixMarket, EquivalentFilesGiveTheSameMatrix) {
  const benchmarks::spmv::MatrixFile& clean =
      parse_matrix(general + "3 3 3\n1 1 1\n3 1 2\n1 3 2\n");
  EXPECT_THAT(list_rows(clean.pattern), ElementsAre(Words{0, 2}, Words{}, Words{0}));
  for (const std::string& text :
       {symmetric + "3 3 2\n1 1\n3 1", symmetric + "% upper\n\n3 3 2\n1 3\n\n1 1\n\n",
        general + "3 3 3\n 1\t3\t2D+00\n3 1 1e300\n1 1 -0\n",
        std::string("\xEF\xBB\xBF%%matrixmarket MATRIX Coordinate Complex Hermitian\r\n3 3 2\r\n1 "
                    "1 1 0\r\n3 1 2 1\r\n"),
        std::string(
            "%%MatrixMarket matrix coordinate unsigned-integer symmetric\n3 3 2\n1 1 1\n3 1 2\n"),
        "My matrix\n" + symmetric + "3 3 2\n1 1\n3 1\n"}) {
    EXPECT_EQ(parse_matrix(text).name, clean.name) << text;
  }
  EXPECT_NE(parse_matrix(general + "3 3 3\n1 1 1\n3 1 2\n1 2 2\n").name, clean.name);
}

TEST_F(MatrixMarket, ErrorsNameTheirLine) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "does not begin with %%MatrixMarket"},
           {"%%MatrixMarket matrix coordinate real general\r1 1 1\r", "carriage return alone"},
           {"%%MatrixMarket matrix array real general\n1 1\n1\n", "line 1: only a sparse matrix"},
           {general + "2 2 1\n0 1 1\n", "line 3: the row must be a whole number from 1 to 2"},
           {general + "2 2 1\n1 3 1\n", "line 3: the column"},
           {general + "2 2 2\n1 1 1\n", "ends after 1 of its 2"},
           {general + "2 2 1\n1 1 1\n2 2 1\n", "line 4: there are more"},
           {general + "2 2 1\n1 1\n", "expected 3 numbers"},
           {general + "9999999999 2 1\n", "number of rows"},
           {general + "2 2 4000000000\n", "ends after 0"},
           {general + std::string(70'000, '%'), "longer than 64 KiB"},
           {symmetric + "2 3 1\n1 1\n", "must be square"},
           {symmetric + "2 2 2\n1 2\n2 1\n", "one side of the diagonal"}}) {
    const std::string path = write_matrix(text);
    EXPECT_THAT([&] { benchmarks::spmv::read_matrix_market(path); },
                testing::ThrowsMessage<BadInput>(HasSubstr(cause)));
  }
}

TEST_F(MatrixMarket, EveryConfigHandlesEmptyRowsAndALongRow) {
  std::string text = general + "70 2000 2001\n69 5 1\n";
  for (int column = 1; column <= 2000; ++column) {
    text += std::format("3 {} 1\n", column);
  }
  const std::string path = write_matrix(text);
  const benchmarks::Benchmark& benchmark = benchmarks::find_benchmark("spmv");
  const benchmarks::ProblemSize size{70, 1, benchmarks::spmv::read_matrix_market(path).name};
  JobRunner runner(1);
  for (const benchmarks::KernelTarget target :
       {benchmarks::KernelTarget::native, benchmarks::KernelTarget::opencl_cpu,
        benchmarks::KernelTarget::gpu}) {
    const auto device =
        open_first_device(target == benchmarks::KernelTarget::native ? "cpu" : "opencl");
    run_matrix(
        list_jobs(benchmark, list_tested_configs(benchmark, target, 2), {size}), Coverage::values,
        [](const TestJob& job) { return Factors{job.get_config_name() + job.case_name}; },
        [&](TestJob job) {
          job.input_file = path;
          EXPECT_EQ(benchmark.get_requirements(job.get_problem(size)).work.flops, 2 * 2001);
          return runner.run(*device, job);
        });
  }
  runner.skip_if_incomplete();
}

TEST(BandedMatrix, HasTheDeclaredEntriesInDistinctColumns) {
  for (const std::uint64_t side : {1, 2, 101, 1024, 20'001}) {
    const benchmarks::spmv::SparsityPattern pattern = benchmarks::spmv::make_banded_pattern(side);
    EXPECT_EQ(pattern.row_offsets.back(), side * benchmarks::spmv::get_mean_row_length(side));
    for (const Words& row : list_rows(pattern)) {
      ASSERT_TRUE(std::ranges::adjacent_find(row, std::greater_equal()) == row.end() &&
                  row.back() < side);
    }
  }
}

TEST(Kronecker, IsUndirectedWithHubsAndIsolatedVertices) {
  Words starts(4096 + 1);
  Words neighbours(32ULL * 4096);
  const benchmarks::bfs::Graph graph{starts, neighbours};
  benchmarks::bfs::generate_kronecker_graph(graph);
  std::uint64_t balance = 0;
  std::multiset<std::uint32_t> degrees;
  for (std::uint32_t vertex = 0; vertex < graph.get_vertex_count(); ++vertex) {
    degrees.insert(graph.get_degree(vertex));
    for (const std::uint32_t other : graph.get_neighbours(vertex)) {
      balance +=
          benchmarks::get_random_bits(vertex, other) - benchmarks::get_random_bits(other, vertex);
    }
  }
  EXPECT_EQ(balance, 0);
  EXPECT_EQ(starts.back(), neighbours.size());
  EXPECT_NEAR(*degrees.rbegin(), 32 * 4096 * std::pow(0.57 + 0.19, 12), 300);
  EXPECT_GT(degrees.count(0), 400);
}

TEST(Shuffle, IsAPermutation) {
  for (const std::uint64_t count : {1, 2, 3, 1000, 1024}) {
    std::set<std::uint64_t> seen;
    for (std::uint64_t i = 0; i < count; ++i) {
      seen.insert(benchmarks::permute_index(i, count));
    }
    EXPECT_EQ(seen.size(), count);
    EXPECT_EQ(*seen.rbegin(), count - 1);
  }
}

TEST(CpuSort, IsStableForAnyKeyDistribution) {
  EXPECT_TRUE(rc::check([](std::uint32_t mask, std::uint16_t count) {
    const std::uint64_t n = count % 10'000 + 1;
    Words keys(n);
    Words values(n);
    std::ranges::iota(values, 0);
    std::ranges::transform(values, keys.begin(),
                           [=](auto i) { return benchmarks::get_random_bits(0, i) & mask; });
    Words sorted_keys(n);
    Words sorted_values(n);
    const auto wrap_buffer = [](Words& words) {
      return backends::Buffer{{words.data(), [](void*) {}}};
    };
    benchmarks::sort::bind_cpu({wrap_buffer(keys), wrap_buffer(values), wrap_buffer(sorted_keys),
                                wrap_buffer(sorted_values), n})();
    std::ranges::stable_sort(values, {}, [&](std::uint32_t i) { return keys[i]; });
    RC_ASSERT(sorted_values == values);
  }));
}

TEST(MonteCarlo, ConvergesOnBlackAndScholesPrice) {
  constexpr std::uint64_t n = 1 << 14;
  const auto device = open_first_device("cpu");
  benchmarks::Workspace workspace(*device);
  const auto strikes = workspace.create_indexed_input<double>(n, [](auto) { return 1.1; });
  const auto years = workspace.create_indexed_input<double>(n, [](auto) { return 1.5; });
  const auto prices = workspace.create_output<double>(n);
  workspace.generate_inputs();
  benchmarks::monte_carlo::bind_cpu(
      {backends::Precision::fp64, strikes.device, years.device, prices.device, n})();
  // Five standard errors.
  EXPECT_NEAR(std::reduce(prices.values().begin(), prices.values().end()) / n,
              benchmarks::monte_carlo::compute_black_scholes_price(1.1, 1.5), 5e-4);
}

benchmarks::TaskAssignment assign_co_execution_tasks(
    std::span<const benchmarks::DeviceTask> tasks,
    const std::vector<std::vector<double>>& seconds) {
  const auto& functions = benchmarks::find_benchmark("co-execution").multi_device;
  return functions ? functions->assign_tasks(tasks, seconds) : benchmarks::TaskAssignment();
}

TEST(CoExecution, OneJobIsSplitByTheRates) {
  const std::vector<benchmarks::DeviceTask> job = {{"monte-carlo", 1000}};
  const auto assignments = assign_co_execution_tasks(job, {{3}, {1}, {1e9}});
  EXPECT_EQ(assignments.at(0).at(0).n, 250);
  EXPECT_EQ(assignments.at(1).at(0).n, 750);
  EXPECT_TRUE(assignments.at(2).empty());
}

TEST(CoExecution, AssignmentMinimisesTheMakespan) {
  const std::vector<benchmarks::DeviceTask> jobs = {{"a", 1}, {"b", 1}, {"c", 1}};
  const auto assignments = assign_co_execution_tasks(jobs, {{9, 4, 9}, {2, 3, 2}});
  ASSERT_EQ(assignments.at(0).size(), 1);
  EXPECT_EQ(assignments[0][0].benchmark, "b");
  EXPECT_EQ(assignments.at(1).size(), 2);
}

}  // namespace
}  // namespace flopworth
