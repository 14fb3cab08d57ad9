#include <algorithm>

#include "cli/commands/decide.hpp"
#include "cli/commands/import.hpp"
#include "cli/commands/report.hpp"
#include "common/files.hpp"
#include "results/importers/registry.hpp"
#include "results/results_json.hpp"
#include "tests/support/results_fixtures.hpp"
#include "tests/support/schema_check.hpp"

namespace flopworth {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* published_table =
    "device,platform,day,Test Size,maxspflops,dgemm_n,scan_pcie,stencil\n"
    "card,cuda9,1/2/2020,,900.5,70.25,2.5(estimated),0\n"
    "card,cuda9,1/3/2020,,900.5,70.25,2.5(estimated),0\n"
    "card,cuda9,1/4/2020,,901.5,,2.25,\n"
    "chip,ocl1,1/2/2020,4,60,,,3\n";

class Shoc : public testing::Test {
 protected:
  results::ImportResult import_table(const std::string& table) const {
    return results::get_importer("shoc").import_results(
        {directory.write_file("results.csv", table)});
  }

  std::vector<results::MeasurementResult> import_rows(const std::string& table) const {
    return import_table(table).runs.at(0).results.rows;
  }

  std::vector<std::string> import_files(const std::string& table) const {
    cli::run_import_command(
        {"shoc", directory.write_file("results.csv", table), directory.get_path("out")});
    std::vector<std::string> names;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory.get_path("out"))) {
      names.push_back(entry.path().filename());
    }
    std::ranges::sort(names);
    return names;
  }

  TemporaryDirectory directory;
};

TEST_F(Shoc, OnlyEquivalentColumnsMapToABenchmark) {
  const std::vector<results::MeasurementResult> row = import_rows(
      "maxspflops,dgemm_t,ifft_sp,triad_bw,sgemm_n_pcie,ocl_queue\n900,70.25,150,5.5,300,0.01\n");
  std::vector<std::string> labels(row.size());
  std::ranges::transform(row, labels.begin(), [](const results::MeasurementResult& item) {
    return item.benchmark + " " + item.case_name + " " + item.precision + " " + item.unit + " " +
           std::to_string(item.n);
  });
  EXPECT_THAT(labels, ElementsAre("peak-flops best-mix fp32 GFLOP/s 0", "gemm nt fp64 GFLOP/s 0",
                                  "fft inverse fp32 GFLOP/s 512", "shoc triad_bw fp32 GB/s 0",
                                  "shoc sgemm_n_pcie fp32 GFLOP/s 0", "shoc ocl_queue  ms 0"));
  EXPECT_EQ(row.at(1).imported_value, 70.25);
  EXPECT_FALSE(row.at(1).resident);
  EXPECT_THAT(row.at(1).notes, Contains(HasSubstr("never checks")));
}

TEST_F(Shoc, FailuresAreKeptAndTestsThatWereNotRunAreSkipped) {
  for (const std::string cell : {"", "0", "NoResult", "3.40282e+38"}) {
    EXPECT_EQ(import_rows("maxspflops,sort\n1," + cell + "\n").size(), 1) << cell;
  }
  for (const std::string cell : {"BenchmarkError", "-2", "inf", "nan"}) {
    const results::MeasurementResult row = import_rows("maxspflops,sort\n1," + cell + "\n").at(1);
    EXPECT_EQ(row.status, results::Status::error) << cell;
    EXPECT_FALSE(row.imported_value);
  }
}

TEST_F(Shoc, ThePublishedTableGivesAValidFileForEachDistinctRun) {
  directory.write_file("devices.csv",
                       "device,name,Host CPU\ncard, Card 100,Chip 7\nchip,Chip 7 CPU,\n");
  directory.write_file("platforms.csv", "platform,name\ncuda9,CUDA 9\n");
  const std::vector<std::string> names = import_files(published_table);
  EXPECT_THAT(names, ElementsAre("shoc-card-cuda9-2.json", "shoc-card-cuda9.json",
                                 "shoc-chip-ocl1-s4.json"));
  for (const std::string& name : names) {
    EXPECT_EQ(find_schema_errors(read_file(directory.get_path("out/" + name), 1 << 20)), "");
  }
  const results::Results card =
      results::load_results(directory.get_path("out/shoc-card-cuda9.json"));
  EXPECT_EQ(card.devices.at(0).name, "Card 100");
  EXPECT_EQ(card.devices.at(0).driver, "CUDA 9");
  EXPECT_EQ(card.devices.at(0).kind, DeviceKind::gpu);
  ASSERT_EQ(card.rows.size(), 3);
  EXPECT_EQ(card.rows[1].origin, results::Origin::imported);
  EXPECT_EQ(card.rows[2].origin, results::Origin::estimated);
  EXPECT_EQ(card.rows[2].imported_value, 2.5);
  const results::Results chip =
      results::load_results(directory.get_path("out/shoc-chip-ocl1-s4.json"));
  EXPECT_EQ(chip.devices.at(0).kind, DeviceKind::cpu);
  EXPECT_EQ(chip.rows.at(1).unit, "unknown");
}

TEST_F(Shoc, EveryFormatMarksImportedValuesAndNonePricesThem) {
  import_files(published_table);
  cli::ReportOptions options{
      {directory.get_path("out/shoc-card-cuda9.json")},
      directory.write_file("q.csv", "option,price,results\nold,100,out/shoc-card-cuda9.json\n")};
  const auto report = [&](const char* name) {
    options.output = directory.get_path(name);
    cli::run_report_command(options, make_test_proxies());
    return read_file(options.output, 1 << 20);
  };
  for (const char* name : {"r.txt", "r.md"}) {
    EXPECT_THAT(report(name), AllOf(HasSubstr("imported 70.2"), HasSubstr("estimated 2.50"),
                                    HasSubstr("never checks"), HasSubstr("not priced")));
  }
  EXPECT_THAT(report("r.csv"),
              AllOf(HasSubstr("ok,imported,GFLOP/s,70.25,,,"),
                    HasSubstr("ok,estimated,GB/s,2.5,,,"), Not(HasSubstr("\nvalue,"))));
  EXPECT_THAT(report("r.json"),
              AllOf(HasSubstr(R"("basis":"estimated")"), HasSubstr(R"("benchmarks":[])")));
}

TEST_F(Shoc, NoVerdictUsesAnImportedValue) {
  import_files(published_table);
  directory.write_file("cpu.json", make_cpu_node(100));
  results::Results node = make_cpu_node(100);
  add_gpu(node, "cuda:0", 8000, 2000);
  results::MeasurementResult& gemm = node.rows.back();
  gemm = results::load_results(directory.get_path("out/shoc-card-cuda9.json")).rows.at(1);
  gemm.host = "n1";
  gemm.device = "cuda:0";
  directory.write_file("gpu.json", node);
  directory.write_file("q.csv", "option,price,results\ncpu,100,cpu.json\ngpu,1,gpu.json\n");
  const std::string study = directory.write_file(
      "s.toml", "quotes = 'q.csv'\nbaseline = 'cpu'\n[[workload]]\nname = 'w'\nlike = 'gemm'\n");
  EXPECT_EQ(cli::run_decide_command({study, directory.get_path("d.json")}, make_test_proxies()),
            ExitCode::check_failed);
  EXPECT_THAT(read_file(directory.get_path("d.json"), 1 << 20),
              AllOf(HasSubstr("insufficient_data"), HasSubstr("only imported figures")));
}

TEST_F(Shoc, UnknownColumnsAreReported) {
  const results::ImportResult imported = import_table("maxspflops,my_test,remark\n1,2.5,fast\n");
  EXPECT_EQ(imported.runs.at(0).results.rows.at(1).imported_value, 2.5);
  EXPECT_THAT(imported.notes,
              AllOf(Contains(HasSubstr("'my_test'")), Contains(HasSubstr("'remark' is skipped"))));
}

TEST_F(Shoc, TheTablesDecimalMarkResolvesAnAmbiguousNumber) {
  EXPECT_EQ(import_rows("maxspflops,sort\n726.164,1\n").at(0).imported_value, 726.164);
  EXPECT_EQ(import_rows("maxspflops;sort;bfs_teps\n726,164;0,95;3.1e+07\n").at(0).imported_value,
            726.164);
  EXPECT_EQ(import_rows("maxspflops;sort\n1.008;0,95\n").at(0).imported_value, 1008);
  EXPECT_EQ(import_rows("maxspflops,sort\n\"1,008\",0.95\n").at(0).imported_value, 1008);
}

TEST_F(Shoc, InvalidInputIsReportedWithItsLocation) {
  for (const auto& fault : std::vector<std::pair<std::string, std::string>>{
           {"maxspflops,sort\n1,fast\n", "line 2, column sort: expected a number"},
           {"maxspflops,sort\n1,2 MB/s\n", "line 2, column sort"},
           {"maxspflops;sort\n1,008;1\n", "may be 1008 or 1.008"},
           {"maxspflops,sort\n1\n", "line 2: 1 cells under 2 columns"},
           {"maxspflops,sort\n1,0,95\n", "line 2, cell 3"},
           {"maxspflops,sort,Sort\n1,2,3\n", "twice"},
           {"maxspflops,sort\n", "no row"},
           {"device,platform,maxspflops\nTotal,,5\n", "line 2: the row needs"},
           {"option,price\na,1\n", "no header"}}) {
    EXPECT_THAT([&] { import_table(fault.first); },
                throws_input_error("results.csv", fault.second));
  }
}

TEST_F(Shoc, FilesStayInTheOutputDirectoryAndReplaceNothing) {
  const std::string table = "device,platform,maxspflops\n../../a,/b,1\nZ,c,2\n";
  EXPECT_THAT(import_files(table), ElementsAre("shoc-______a-_b.json", "shoc-z-c.json"));
  fs::remove(directory.get_path("out/shoc-______a-_b.json"));
  EXPECT_THAT([&] { import_files(table); }, throws_input_error("shoc-z-c.json", "exists"));
  EXPECT_FALSE(fs::exists(directory.get_path("out/shoc-______a-_b.json")));

  fs::remove(directory.get_path("out/shoc-z-c.json"));
  fs::create_symlink(directory.get_path("outside"), directory.get_path("out/shoc-z-c.json"));
  EXPECT_THAT([&] { import_files(table); }, throws_input_error("exists"));
  EXPECT_FALSE(fs::exists(directory.get_path("outside")));
}

}  // namespace
}  // namespace flopworth
