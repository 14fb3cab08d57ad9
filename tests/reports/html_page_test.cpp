// Tests of the HTML pages of `decide` and `report`, as text and in a headless browser.

#include <unistd.h>

#include <cstdlib>
#include <format>
#include <sstream>

#include "cli/commands/decide.hpp"
#include "cli/commands/report.hpp"
#include "common/files.hpp"
#include "reports/html/pages.hpp"
#include "results/derived_metrics.hpp"
#include "tests/support/results_fixtures.hpp"

namespace flopworth {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// Has no quote or comma, so that it fits in a TOML literal string and in an unquoted CSV cell.
const std::string markup_injection =
    "</script><!--<img src=x onerror=hit=1>{{title}}{{>block}}&amp";

std::string extract_between(const std::string& text, const std::string& from,
                            const std::string& to) {
  const std::size_t start = text.find(from);
  return start == std::string::npos ? "" : text.substr(start, text.find(to, start) - start);
}

// The text of a section, with one space for each run of tags and white space.
std::string extract_section_text(const std::string& page, const std::string& id) {
  std::string section = extract_between(page, "<section id=\"" + id + "\"", "</section>");
  for (std::size_t index = 0; (index = section.find("\u00a0", index)) != std::string::npos;) {
    section.replace(index, 2, " ");
  }
  std::string text;
  bool in_tag = false;
  for (const char character : section) {
    in_tag = in_tag || character == '<';
    if (!in_tag && character != ' ' && character != '\n') {
      text += character;
    } else if (!text.ends_with(' ')) {
      text += ' ';
    }
    in_tag = in_tag && character != '>';
  }
  return text;
}

// A node with one GPU, measured under CUDA and, at 75% of that speed, under OpenCL.
results::Results make_gpu_node(const std::string& host = "n1", double gemm = 8000) {
  results::Results node = make_cpu_node(500);
  add_gpu(node, "cuda:0", gemm, gemm / 4);
  add_gpu(node, "opencl:0", 0.75 * gemm, gemm / 5);
  node.rows.push_back(make_test_row("cuda:0", "peak-flops", 10000));
  node.rows.push_back(make_test_row("cuda:0", "memory-bandwidth", 2000));
  node.devices[1].pci_address = node.devices[2].pci_address = "0000:3b:00.0";
  node.hosts[0].name = host;
  for (DeviceInfo& device : node.devices) {
    device.host = host;
  }
  for (results::MeasurementResult& row : node.rows) {
    row.host = host;
  }
  return results::derive_metrics(node);
}

void set_timeout(results::MeasurementResult& row, const std::string& reason) {
  row.status = results::Status::timeout;
  row.reason = reason;
  row.resident = row.with_transfers = std::nullopt;
  row.fraction_of_limit.reset();
}

std::string render_report(const std::vector<results::Results>& nodes) {
  analysis::Report report;
  for (const results::Results& node : nodes) {
    report.files.push_back({std::format("{}.json", report.files.size()), &node});
  }
  return reports::html::render_report_page(report, make_test_proxies());
}

std::vector<results::Results> make_fleet(int count) {
  std::vector<results::Results> nodes;
  nodes.reserve(count);
  for (int i = 0; i < count; ++i) {
    nodes.push_back(make_gpu_node(std::format("n{}", i), i == 7 ? 4000 : 8000));
  }
  return nodes;
}

class HtmlPage : public testing::Test {
 protected:
  std::string render_decision(const std::string& study,
                              ExitCode expected = ExitCode::success) const {
    testing::internal::CaptureStdout();
    const ExitCode code =
        cli::run_decide_command({study, "", directory.get_path("page.html")}, make_test_proxies());
    testing::internal::GetCapturedStdout();
    EXPECT_EQ(code, expected);
    return read_file(directory.get_path("page.html"), 1 << 24);
  }

  // A study with supplied timings, whose recommendation is a mixed fleet.
  std::string write_supplied_timings_study() const {
    directory.write_file("q.csv",
                         "option,price,idle_watts,load_watts,support_per_year,porting_cost\n"
                         "standard,11000,200,600,300,0\nfaster-cpu,20000,300,1000,500,0\n"
                         "four-gpus,45000,500,2400,1200,40000\n");
    return directory.write_file("study.toml", R"(
      note = "Made-up prices"
      quotes = "q.csv"
      baseline = "standard"
      site = {currency = "USD", electricity_per_kwh = 0.1, pue = 1.6, utilisation = 0.85}
      limits = {budget = 500000, power_kw = 30}
      [[workload]]
      name = "flow solver"
      share = 0.6
      seconds = {standard = 1000, faster-cpu = 480, four-gpus = 80}
      [[workload]]
      name = "legacy code"
      share = 0.4
      seconds = {standard = 800, four-gpus = 800, faster-cpu = 420})");
  }

  // Uses `name` for every user-supplied string. The two-GPU option is projected from one GPU.
  std::string write_measured_study(const std::string& name, const std::string& like = "gemm",
                                   double gpu_price = 30000) const {
    results::Results node = make_gpu_node(name);
    node.devices[1].name = node.devices[2].name = node.devices[1].driver = name;
    node.rows.push_back(node.rows.back());
    node.rows.back().benchmark = node.rows.back().variant = name;
    set_timeout(node.rows.back(), name);
    directory.write_file("gpu.json", node);
    directory.write_file("cpu.json", make_cpu_node(500));
    directory.write_file("q.csv",
                         std::format("option,price,results,gpus,vendor\nplain,10000,cpu.json,,\n"
                                     "{0},{1},gpu.json,2,{0}\n",
                                     name, gpu_price));
    return directory.write_file("study.toml", std::format(R"(
      title = '{0}'
      note = '{0}'
      quotes = "q.csv"
      baseline = "plain"
      limits.budget = 500000
      [[workload]]
      name = '{0}'
      like = "{1}"
      offloadable = 0.9
      reuse = 10)",
                                                          name, like));
  }

  std::string render_report_with_quotes() const {
    cli::run_report_command(
        {.results = {directory.get_path("cpu.json"), directory.get_path("gpu.json")},
         .quotes = directory.get_path("q.csv"),
         .output = directory.get_path("report.html")},
        make_test_proxies());
    return read_file(directory.get_path("report.html"), 1 << 24);
  }

  TemporaryDirectory directory;
};

TEST_F(HtmlPage, ContainsVerdictAndValuesWithoutJavaScript) {
  const std::string page = render_decision(write_supplied_timings_study());
  EXPECT_THAT(extract_between(page, "<header>", "</header>"), HasSubstr("Made-up prices"));
  EXPECT_THAT(extract_section_text(page, "summary"),
              AllOf(HasSubstr("4 × standard, 14 × faster-cpu and 3 × four-gpus"),
                    HasSubstr("Confidence"), HasSubstr("What would change the verdict")));
  EXPECT_THAT(extract_section_text(page, "costs"),
              AllOf(HasSubstr("mixed fleet 0.277 supplied"), HasSubstr("faster-cpu 0.385 supplied"),
                    HasSubstr("65,822 10 budget")));
  // Ten nodes at 45,000 and at 1,200 a year, and the porting, over 10 * 2.232 * 37,230 hours.
  EXPECT_THAT(extract_section_text(page, "breakdown"),
              HasSubstr("four-gpus 0.541 supplied 450,000 0.0722 supplied 60,000 0.178 supplied "
                        "148,219 0.0481 supplied 40,000 0.840 supplied 698,219"));
  EXPECT_THAT(extract_section_text(page, "arithmetic"), HasSubstr("= 0.840189"));
  EXPECT_THAT(page, AllOf(HasSubstr("default-src 'none'"), HasSubstr("Chart.js Contributors"),
                          Not(HasSubstr("<details>"))));
}

TEST_F(HtmlPage, ReportsTooCloseAndMissingData) {
  // The GPUs make the node 1 / (0.1 + 0.9 * (1 / 32 + 3 / 320)) = 7.32 times as fast.
  EXPECT_THAT(
      extract_section_text(render_decision(write_measured_study("gpus", "gemm", 73200)), "summary"),
      HasSubstr("Too close to call"));
  EXPECT_THAT(extract_section_text(
                  render_decision(write_measured_study("gpus", "stencil"), ExitCode::check_failed),
                  "summary"),
              AllOf(HasSubstr("No verdict"), HasSubstr("flopworth run --benchmark stencil")));
}

TEST_F(HtmlPage, LabelsProjectedValuesInTextTablesAndCharts) {
  const std::string page = render_decision(write_measured_study("gpus"));
  EXPECT_THAT(extract_section_text(page, "summary"),
              HasSubstr("less than a mixed fleet. projected"));
  for (const char* id : {"costs", "breakdown", "break-even", "workloads", "arithmetic"}) {
    EXPECT_THAT(extract_section_text(page, id), HasSubstr("projected")) << id;
  }
  for (const std::string id : {"costs", "breakdown", "break-even"}) {
    EXPECT_THAT(
        extract_between(extract_between(page, "id=\"" + id, "</section>"), "data-chart", ">"),
        HasSubstr("&quot;projected&quot;"))
        << id;
  }
  EXPECT_THAT(extract_section_text(render_report_with_quotes(), "value"),
              HasSubstr("30,000 16000 projected 533 projected"));
}

TEST_F(HtmlPage, OmitsAnExpensiveOptionFromCurvesButNotFromTables) {
  directory.write_file("q.csv", "option,price\na,100\nb,110\ncostly,19000\n");
  const std::string page = render_decision(directory.write_file("study.toml", R"(
      quotes = "q.csv"
      baseline = "a"
      workload = [{ name = "w", seconds = { a = 1, b = 1, costly = 1 } }])"));
  EXPECT_THAT(extract_section_text(page, "break-even"),
              AllOf(HasSubstr("Omitted from the chart as far more expensive: costly."),
                    HasSubstr("costly (supplied)")));
  EXPECT_THAT(extract_between(extract_between(page, "<section id=\"break-even\"", "</section>"),
                              "<figure", "</figure>"),
              AllOf(HasSubstr("flips to b"), Not(HasSubstr("costly"))));
}

TEST_F(HtmlPage, WritesNothingUnlessBothOutputsAreWritable) {
  const std::string study = write_supplied_timings_study();
  const std::string decision = directory.get_path("out");
  for (const auto& [html, cause] : {std::pair<std::string, const char*>{study, "inputs"},
                                    {directory.get_path("q.csv"), "a quotes table"},
                                    {directory.get_path("./out"), "name the same file"},
                                    {directory.get_path("no/such"), "cannot write"}}) {
    const cli::DecideOptions options{study, decision, html};
    EXPECT_THAT([&] { cli::run_decide_command(options, {}); }, throws_input_error(cause));
    EXPECT_FALSE(fs::exists(decision));
  }
  EXPECT_THAT([&] { cli::run_decide_command({study, "-", "-"}, {}); },
              throws_input_error("name the same file"));
}

TEST(ReportPage, PlotsRooflinesAndComparesTransfersAndApis) {
  const std::string page = render_report({make_gpu_node()});
  // 2 * 4096^3 flops over 3 * 4096^2 * 8 bytes.
  EXPECT_THAT(extract_section_text(page, "rooflines"),
              AllOf(HasSubstr("Peak fp64 from 5.00 10000 GFLOP/s"),
                    HasSubstr("portable 341 8000 GFLOP/s 80%")));
  EXPECT_THAT(extract_section_text(page, "transfers"),
              AllOf(HasSubstr("8000 GFLOP/s 2000 GFLOP/s 25%"), Not(HasSubstr("EPYC"))));
  EXPECT_THAT(extract_section_text(page, "apis"), HasSubstr("8000 GFLOP/s 6000 GFLOP/s 75%"));
}

TEST(ReportPage, ComparesApisOnlyOnTheSameGpu) {
  results::Results first = make_gpu_node();
  results::Results second = first;
  first.devices[2].pci_address = second.devices[1].pci_address = "0000:af:00.0";
  EXPECT_EQ(extract_section_text(render_report({first, second}), "apis"), "");
}

TEST(ReportPage, SelectsTheFastestVariantAndIgnoresInCacheResults) {
  results::Results node = make_cpu_node(500);
  node.rows.push_back(make_test_row("cpu:0", "gemm", 700));
  node.rows.back().variant = "openblas";
  node.rows.push_back(make_test_row("cpu:0", "memory-bandwidth", 900));
  node.rows.back().n = 64;
  node.rows.back().in_cache = true;
  const std::string page = render_report({node});
  EXPECT_THAT(extract_section_text(page, "rates"),
              AllOf(HasSubstr("700 GFLOP/s 693-707, openblas"), HasSubstr("100 GB/s")));
  EXPECT_THAT(extract_section_text(page, "rooflines"), HasSubstr("Memory bandwidth 100 GB/s"));
  EXPECT_THAT(extract_section_text(page, "figures"), HasSubstr("900 GB/s 891-909 cache"));
}

TEST(ReportPage, ExcludesImportedResultsFromCharts) {
  results::Results node = make_cpu_node(500);
  node.rows.resize(1);
  node.rows[0].resident = node.rows[0].with_transfers = std::nullopt;
  node.rows[0].origin = results::Origin::estimated;
  node.rows[0].imported_value = 74.1;
  const std::string page = render_report({node});
  EXPECT_THAT(extract_section_text(page, "rates"), HasSubstr("estimated 74.1 GFLOP/s"));
  EXPECT_THAT(page, Not(HasSubstr("<figure")));
}

TEST(ReportPage, SummarizesAFleetAndListsSlowestAndFailedDevices) {
  std::vector<results::Results> nodes = make_fleet(200);
  set_timeout(nodes[9].rows[3], "no answer");
  nodes[11].complete = false;
  const std::string page = render_report(nodes);
  EXPECT_THAT(extract_section_text(page, "summary"),
              AllOf(HasSubstr("n9 cuda:0"), HasSubstr("11.json")));
  EXPECT_THAT(extract_section_text(page, "slowest"), HasSubstr("The slowest is n7 cuda:0, at 50%"));
  EXPECT_THAT(extract_section_text(page, "figures"),
              HasSubstr("8000 GFLOP/s timeout (1) 4000-8000 2000 80% n7 cuda:0 of 199"));
  EXPECT_LT(page.size(), render_report(make_fleet(20)).size() + 2000);
}

TEST(ReportPage, WarnsAboutCpuContention) {
  results::Results node = make_cpu_node(500);
  EXPECT_THAT(render_report({node}), HasSubstr(R"(id="summary" class="neutral")"));
  results::add_note(node.rows[0], std::string(results::contention_note_prefix));
  const std::string page = render_report({node});
  EXPECT_THAT(page, HasSubstr(R"(id="summary" class="warning")"));
  EXPECT_THAT(extract_section_text(page, "summary"),
              AllOf(HasSubstr("CPU contention"), HasSubstr("n1 cpu:0")));
}

TEST(ReportPage, MarksTheSummaryAsFailedForAFailedDistributedRow) {
  results::Results node = make_cpu_node(500);
  node.rows.push_back(node.rows.front());
  node.rows.back().benchmark = results::benchmark_name::mpi_latency;
  set_timeout(node.rows.back(), "no response");
  EXPECT_THAT(render_report({node}), HasSubstr(R"(id="summary" class="bad")"));
}

TEST_F(HtmlPage, WarnsInTheSummaryWhenNoCpuOnlyOptionIsQuoted) {
  write_measured_study("gpus");
  EXPECT_THAT(extract_section_text(render_report_with_quotes(), "summary"),
              AllOf(HasSubstr("GPUs do more work"), Not(HasSubstr("CPU-only quote"))));
  directory.write_file("q.csv", "option,price,results\ngpus,30000,gpu.json\n");
  EXPECT_THAT(extract_section_text(render_report_with_quotes(), "summary"),
              AllOf(HasSubstr("GPUs do more work"), HasSubstr("CPU-only quote")));
}

TEST(ReportPage, ReportsTruncation) {
  std::vector<results::Results> nodes(400, make_cpu_node(500));
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    nodes[i].devices[0].compute_units = i + 1;
  }
  const std::string page = render_report(nodes);
  EXPECT_THAT(extract_section_text(page, "summary"), HasSubstr("first 12 of 400 device types"));
  EXPECT_THAT(extract_section_text(page, "devices"), HasSubstr("first 300 of 400 rows"));
}

// Skips a snap package, whose private /tmp would not contain the page.
fs::path find_chromium() {
  const char* path = std::getenv("PATH");
  std::istringstream directories(path != nullptr ? path : "");
  for (std::string directory; std::getline(directories, directory, ':');) {
    if (!directory.starts_with("/snap") && fs::exists(fs::path(directory) / "chromium")) {
      return fs::path(directory) / "chromium";
    }
  }
  return {};
}

// Runs before the page's own scripts, and records its observations in the DOM.
constexpr const char* probe_script = R"(<script>
  const problems = [];
  addEventListener('error', (event) => problems.push(event.message));
  addEventListener('securitypolicyviolation', (event) => problems.push(event.blockedURI));
  const hasColour = (canvas) => canvas.getContext('2d')
      .getImageData(0, 0, canvas.width, canvas.height).data
      .some((red, i, all) => i % 4 === 0 && all[i + 3] > 0 && all[i + 2] - red > 100);
  setTimeout(() => {
    const canvases = [...document.querySelectorAll('canvas')];
    const blank = canvases.filter((canvas) => !canvas.offsetWidth || !hasColour(canvas)).length;
    dispatchEvent(new Event('beforeprint'));
    const count = (selector) => document.querySelectorAll(selector).length;
    document.body.dataset.seen = `problems=[${problems}] hit=${window.hit} images=${count('img')} ` +
        `scripts=${count('script')} charts=${canvases.length > 3} blank=${blank} ` +
        `folded=${count('details:not([open])')} ` +
        `requests=${performance.getEntriesByType('resource').length}`;
  }, 5000);
</script><title>)";

class HtmlPageInBrowser : public HtmlPage {
 protected:
  void SetUp() override {
    if (find_chromium().empty()) {
      GTEST_SKIP() << "there is no chromium on PATH, other than a snap";
    }
  }

  void expect_charts_drawn_and_text_escaped(const std::string& page) const {
    directory.write_file("probed.html", replace_first(page, "<title>", probe_script));
    const std::string command = std::format(
        "cd '{}' && timeout 300 '{}' --headless --disable-gpu --disable-quic --no-first-run "
        "--disable-background-networking --disable-component-update --disable-sync {} "
        "--user-data-dir=profile --virtual-time-budget=10000 --dump-dom "
        "\"file://$PWD/probed.html\" >dom 2>log",
        directory.get_path("").string(), find_chromium().string(),
        ::geteuid() == 0 ? "--no-sandbox" : "");
    // NOLINTNEXTLINE(bugprone-command-processor): a fixed command line
    ASSERT_EQ(std::system(command.c_str()), 0) << read_if_present(directory.get_path("log"));
    const std::string dom = read_file(directory.get_path("dom"), 1 << 24);
    EXPECT_EQ(extract_between(dom, "<body data-seen", ">"),
              "<body data-seen=\"problems=[] hit=undefined images=0 scripts=3 charts=true blank=0 "
              "folded=0 requests=0\"");
    EXPECT_THAT(extract_section_text(dom, "failures"),
                HasSubstr("timeout &lt;/script&gt;&lt;!--&lt;img src=x onerror=hit=1&gt;"
                          "{{title}}{{&gt;block}}&amp;amp"));
  }
};

TEST_F(HtmlPageInBrowser, DecisionPageDrawsChartsAndEscapesNames) {
  expect_charts_drawn_and_text_escaped(render_decision(write_measured_study(markup_injection)));
}

TEST_F(HtmlPageInBrowser, ReportPageDrawsChartsAndEscapesNames) {
  write_measured_study(markup_injection);
  expect_charts_drawn_and_text_escaped(render_report_with_quotes());
}

}  // namespace
}  // namespace flopworth
