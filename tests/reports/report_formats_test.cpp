// Tests of the text, Markdown, CSV and JSON output of `report`.

#include <algorithm>
#include <map>

#include "cli/commands/report.hpp"
#include "common/files.hpp"
#include "common/input/spreadsheet.hpp"
#include "tests/support/results_fixtures.hpp"

namespace flopworth {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;
using testing::StartsWith;

using CsvRow = std::map<std::string, std::string>;

class ReportFormats : public testing::Test {
 protected:
  std::string render_report(const std::string& output, const std::string& format = "") {
    options.output = directory.get_path(output);
    options.format = format;
    EXPECT_EQ(cli::run_report_command(options, make_test_proxies()), ExitCode::success);
    return read_file(options.output, 1 << 20);
  }

  std::vector<CsvRow> render_csv_rows() {
    render_report("out.csv");
    const Sheet sheet = load_sheet(options.output, "benchmark");
    std::vector<CsvRow> rows;
    for (const SheetRow& line : sheet.rows) {
      EXPECT_EQ(line.cells.size(), sheet.header.cells.size());
      CsvRow& row = rows.emplace_back();
      for (std::size_t i = 0; i < line.cells.size(); ++i) {
        row[sheet.header.cells.at(i)] = line.cells[i];
      }
    }
    return rows;
  }

  void set_input(const results::Results& results) {
    options.results = {directory.write_file("node.json", results)};
  }

  void set_input_with_device_name(const std::string& name) {
    results::Results node = make_cpu_node(500);
    node.devices[0].name = name;
    set_input(node);
  }

  TemporaryDirectory directory;
  cli::ReportOptions options;
};

auto has_row(const CsvRow& cells) { return Contains(IsSupersetOf(cells)); }

TEST_F(ReportFormats, OutputExtensionSelectsTheDefaultFormat) {
  set_input(make_cpu_node(500));
  EXPECT_THAT(render_report("out.MD"),
              HasSubstr("| gemm nn fp64 | portable | 4096 | GFLOP/s | 500 |\n"));
  EXPECT_THAT(render_report("out.csv"), StartsWith("record,file,"));
  EXPECT_THAT(render_report("out.json"), StartsWith("{"));
  EXPECT_THAT(render_report("out.log"),
              ContainsRegex("gemm nn fp64 +portable +4096 +GFLOP/s +500"));
  EXPECT_EQ(render_report("out.csv", "text"), render_report("out.log"));
}

TEST_F(ReportFormats, CsvHasIntervalsFailuresAndCaveats) {
  results::Results node = make_cpu_node(500);
  node.complete = false;
  node.rows.push_back(make_test_row("cpu:0", "stencil", 777));
  node.rows.back().status = results::Status::crashed;
  node.rows.back().reason = "signal 11, \"SEGV\"";
  set_input(node);
  EXPECT_THAT(render_csv_rows(),
              AllOf(has_row({{"benchmark", "gemm"},
                             {"status", "ok"},
                             {"basis", "measured"},
                             {"median", "500"},
                             {"low", "495"},
                             {"high", "505"}}),
                    has_row({{"status", "crashed"},
                             {"median", ""},
                             {"notes", "the run is incomplete | signal 11, \"SEGV\""}})));
}

TEST_F(ReportFormats, LabelsProjectedValuesInEveryFormat) {
  results::Results node = make_cpu_node(500);
  add_gpu(node, "cuda:0", 8000, 2000);
  set_input(node);
  options.quotes = directory.write_file(
      "q.csv", "option,price,load_watts,gpus,results\ntwo,1000,100,2,node.json\n");
  const std::vector<CsvRow> rows = render_csv_rows();
  const auto gpus =
      std::ranges::find(rows, "2 GPUs", [](const CsvRow& row) { return row.at("device"); });
  ASSERT_NE(gpus, rows.end());
  EXPECT_EQ(gpus->at("basis"), "projected");
  EXPECT_NEAR(std::stod(gpus->at("per_price")), 16, 1e-9);
  EXPECT_NEAR(std::stod(gpus->at("per_quoted_watt")), 160, 1e-9);
  EXPECT_NEAR(std::stod(gpus->at("with_transfers_per_price")), 4, 1e-9);
  for (const char* output : {"out.txt", "out.md"}) {
    EXPECT_THAT(render_report(output),
                AllOf(HasSubstr("2 GPUs, projected"), HasSubstr("(projected).")));
  }
  EXPECT_THAT(render_report("out.json"), HasSubstr(R"("gpu_over_cpu_basis":"projected")"));
}

TEST_F(ReportFormats, EscapesSpreadsheetFormulas) {
  for (const auto& [name, cell] : CsvRow{{"=1+1", "'=1+1"},
                                         {"+1", "'+1"},
                                         {"-1", "'-1"},
                                         {" @SUM(A1)", "'@SUM(A1)"},
                                         {"\t=1", "?=1"},
                                         {"\r=1", "?=1"},
                                         {"a;=1", "a;'=1"},
                                         {"a,\"b\"-c", "a,\"b\"-c"}}) {
    set_input_with_device_name(name);
    EXPECT_EQ(render_csv_rows().at(0).at("device_name"), cell);
  }
}

TEST_F(ReportFormats, EscapesMarkdown) {
  results::Results node = make_cpu_node(500);
  node.devices[0].name = "<b>[x](https://a.example) www.b.example c@d.example\n# `e` &lt;";
  node.rows[0].variant = "a\\|b *c* _d_ e_f";
  set_input(node);
  EXPECT_THAT(
      render_report("out.md"),
      AllOf(
          HasSubstr(
              R"(&lt;b&gt;\[x\](https\://a.example) www\.b.example c@&#8288;d.example?\# \`e\` &amp;lt;)"),
          HasSubstr(R"(| a\\\|b \*c\* \_d\_ e_f |)")));
}

TEST_F(ReportFormats, RemovesTerminalControlCharacters) {
  const std::string right_to_left{'\xe2', '\x80', '\xae'};
  set_input_with_device_name("\x1b[2J\xc2\x9b" + right_to_left);
  for (const char* output : {"out.txt", "out.md", "out.csv", "out.json"}) {
    EXPECT_THAT(render_report(output), AllOf(Not(HasSubstr("\x1b")), Not(HasSubstr("\xc2\x9b")),
                                             Not(HasSubstr(right_to_left))));
  }
}

TEST_F(ReportFormats, TextWarnsAboutCpuContention) {
  results::Results node = make_cpu_node(500);
  results::add_note(node.rows[0], std::string(results::contention_note_prefix));
  set_input(node);
  EXPECT_THAT(render_report("out.md"), HasSubstr("CPU contention lowered 1 result"));
}

TEST_F(ReportFormats, PreservesTheOrderOfManyFiles) {
  for (int i = 0; i < 21; ++i) {
    options.results.push_back(
        directory.write_file(std::to_string(i) + ".json", make_cpu_node(100 + i)));
  }
  std::vector<CsvRow> rows = render_csv_rows();
  std::erase_if(rows, [](const CsvRow& row) { return row.at("benchmark") != "gemm"; });
  ASSERT_EQ(rows.size(), options.results.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    EXPECT_EQ(rows[i].at("median"), std::to_string(100 + i));
  }
  EXPECT_THAT(render_report("out.txt"),
              ContainsRegex("GFLOP/s +116 +117 +118 +119\n.*GFLOP/s +120\n"));
}

}  // namespace
}  // namespace flopworth
