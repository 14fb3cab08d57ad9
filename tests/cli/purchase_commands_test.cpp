#include <nlohmann/json.hpp>

#include "cli/commands/decide.hpp"
#include "cli/commands/hardware.hpp"
#include "cli/commands/init.hpp"
#include "cli/commands/report.hpp"
#include "common/files.hpp"
#include "tests/support/results_fixtures.hpp"

namespace flopworth {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

class PurchaseCommands : public testing::Test {
 protected:
  std::string copy_example(const std::string& name) const {
    std::filesystem::copy(FLOPWORTH_SOURCE_DIR "/examples/" + name, directory.get_path(""));
    return directory.get_path("study.toml");
  }

  ExitCode run_decide(const cli::DecideOptions& options) {
    testing::internal::CaptureStdout();
    const ExitCode code = cli::run_decide_command(options, make_test_proxies());
    standard_output = testing::internal::GetCapturedStdout();
    return code;
  }

  std::string run_report(cli::ReportOptions options) const {
    options.output = directory.get_path("report");
    EXPECT_EQ(cli::run_report_command(options, make_test_proxies()), ExitCode::success);
    return read_file(options.output, 1 << 20);
  }

  // A node with CPUs only, and one with a GPU.
  cli::ReportOptions make_two_node_options(const std::string& quotes) const {
    results::Results with_gpu = make_cpu_node(100);
    add_gpu(with_gpu, "cuda:0", 8000, 2000);
    results::Results cpu_only = make_cpu_node(500);
    cpu_only.rows[0].n = 2048;
    return {.results = {directory.write_file("cpu.json", cpu_only),
                        directory.write_file("gpu.json", with_gpu)},
            .quotes = directory.write_file("q.csv", quotes)};
  }

  TemporaryDirectory directory;
  std::string standard_output;
};

TEST_F(PurchaseCommands, DecideWritesDocumentedJson) {
  const std::string study = copy_example("budget");
  EXPECT_EQ(run_decide({study, directory.get_path("out.json")}), ExitCode::success);
  EXPECT_THAT(standard_output,
              AllOf(HasSubstr("made-up"), HasSubstr("Verdict: A mix of 4 × standard")));
  run_decide({study, "-"});
  EXPECT_EQ(standard_output, read_file(directory.get_path("out.json"), 1 << 20));
  const json decision = json::parse(standard_output);
  EXPECT_EQ(decision.at("schema"), "flopworth.decision/1");
  EXPECT_EQ(decision.at("verdict").at("recommendation"), "mix");
  EXPECT_EQ(decision.at("verdict").at("best_single"), "faster-cpu");
  EXPECT_EQ(decision.at("verdict").at("confidence"), "clear");
  const json& mix = decision.at("best_mix");
  EXPECT_EQ(mix.at("nodes"), (json{{"standard", 4}, {"faster-cpu", 14}, {"four-gpus", 3}}));
  EXPECT_NEAR(mix.at("throughput").get<double>(), 68.4739, 5e-5);
  EXPECT_NEAR(mix.at("cost_per_baseline_hour").get<double>(), 0.276710, 5e-7);
  const json& gpus = decision.at("options").at(2);
  EXPECT_EQ(gpus.at("name"), "four-gpus");
  EXPECT_EQ(gpus.at("basis"), "supplied");
  EXPECT_EQ(gpus.at("nodes"), 10);
  EXPECT_NEAR(gpus.at("node_tco").get<double>(), 65821.92, 0.005);
  EXPECT_NEAR(gpus.at("speedup").get<double>(), 2.232143, 1e-6);
  EXPECT_NEAR(gpus.at("cost_per_baseline_hour").get<double>(), 0.840189, 1e-6);
}

TEST_F(PurchaseCommands, ThisHostExampleNeedsOnlyAQuickRun) {
  const std::string study = copy_example("this-host");
  results::Results host = make_cpu_node(100);
  host.hosts[0].usable_cores = 2;
  directory.write_file("results.json", host);
  EXPECT_EQ(run_decide({study}), ExitCode::check_failed);
  EXPECT_THAT(standard_output, HasSubstr("flopworth run --benchmark stencil --precision fp64\n"));

  host.rows.push_back(make_test_row("cpu:0", "stencil", 20));
  host.rows.push_back(make_test_row("cpu:0", "fft", 50));
  host.rows.back().precision = "fp32";
  directory.write_file("results.json", host);
  EXPECT_EQ(run_decide({study}), ExitCode::success);
  EXPECT_THAT(standard_output, AllOf(HasSubstr("MADE-UP"), HasSubstr("projected"),
                                     HasSubstr("2 of the host's 64 cores")));
}

TEST_F(PurchaseCommands, RejectsOutputThatIsAnInputOrUnwritable) {
  const std::string study = copy_example("this-host");
  const std::string results = directory.write_file("results.json", make_cpu_node(1));
  const std::string quotes = directory.get_path("./quotes.csv");
  for (const std::string& input : {study, results, quotes}) {
    EXPECT_THAT([&] { cli::run_decide_command({study, input}, make_test_proxies()); },
                throws_input_error("would replace"));
  }
  for (const std::string& input : {results, quotes}) {
    EXPECT_THAT([&] { cli::run_report_command({{results}, quotes, "text", input}, {}); },
                throws_input_error("would replace"));
  }
  EXPECT_THAT([&] { cli::run_decide_command({study, directory.get_path("no/such")}, {}); },
              throws_input_error("cannot write"));
  EXPECT_THAT([&] { cli::run_report_command({{results}, "", "jsn"}, {}); },
              throws_input_error("'json'?"));
}

TEST_F(PurchaseCommands, RejectsOutputThatIsTheUserCatalogue) {
  const std::string study = copy_example("unmeasured");
  EXPECT_THAT(
      [&] {
        cli::run_decide_command({study, "", directory.get_path("parts.toml")}, make_test_proxies());
      },
      throws_input_error("would replace"));
}

TEST_F(PurchaseCommands, InitWritesValidStudyWithoutOverwriting) {
  cli::run_init_command(directory.get_path("new/folder"));
  EXPECT_EQ(run_decide({directory.get_path("new/folder/study.toml")}), ExitCode::success);
  EXPECT_THAT(standard_output, AllOf(HasSubstr("MADE-UP"), testing::Not(HasSubstr("ignored"))));

  directory.write_file("quotes.csv", "mine");
  EXPECT_THAT([&] { cli::run_init_command(directory.get_path("other.toml")); },
              throws_input_error("exists"));
  EXPECT_EQ(read_file(directory.get_path("quotes.csv"), 9), "mine");
  EXPECT_FALSE(std::filesystem::exists(directory.get_path("other.toml")));
}

TEST_F(PurchaseCommands, HardwareListsPartsAndProjectsOne) {
  const auto run_hardware = [](const cli::HardwareOptions& options) {
    testing::internal::CaptureStdout();
    cli::run_hardware_command(options, make_test_proxies());
    return testing::internal::GetCapturedStdout();
  };
  EXPECT_GE(json::parse(run_hardware({.json = true})).at("parts").size(), 25U);
  EXPECT_EQ(json::parse(run_hardware({.words = {"h100"}, .json = true})).at("parts").size(), 3U);
  EXPECT_THAT(run_hardware({{"H100", "SXM"}}),
              AllOf(HasSubstr("projected"), HasSubstr("(opened 20")));
  EXPECT_THAT(
      run_hardware({{"acme", "x1"}, FLOPWORTH_SOURCE_DIR "/examples/unmeasured/parts.toml"}),
      ContainsRegex("gemm nn fp64 +20000 "));  // 80% of its peak
  EXPECT_THAT([] { cli::run_hardware_command({{"L40SS"}}, {}); },
              throws_input_error("'NVIDIA L40S'?"));
}

TEST_F(PurchaseCommands, ReportComparesDevicesInColumns) {
  cli::ReportOptions options = make_two_node_options("");
  options.quotes = "";
  EXPECT_THAT(run_report(options),
              ContainsRegex("gemm nn fp64 +portable +varies +GFLOP/s +500 +100 +8000"));
  options.format = "json";
  EXPECT_EQ(json::parse(run_report(options)).at("files").at(1).at("results").at(3).at("median"),
            8000);
}

TEST_F(PurchaseCommands, GpuValueIncludesHostPriceAndTransfers) {
  for (const char* gpu_row : {"gpu,40000,2000,gpu.json,\n", "gpu,30000,1500,./gpu.json,cpu\n"}) {
    cli::ReportOptions options = make_two_node_options(
        std::string("option,price,load_watts,results,upgrades\ncpu,10000,500,cpu.json,\n") +
        gpu_row);
    EXPECT_THAT(run_report(options),
                AllOf(ContainsRegex("gpu +GPU +8000 +200 +4.00 +2000 +50.0 +1.00 +cuda:0"),
                      ContainsRegex("cpu +CPU +500 +50.0 +1.00 +500 +50.0"),
                      HasSubstr("4.00 times the best CPUs' work; with transfers, 1.00 times")));
    options.format = "json";
    const json gemm = json::parse(run_report(options)).at("value").at("benchmarks").at(0);
    EXPECT_NEAR(gemm.at("rows").at(2).at("resident").at("per_price").get<double>(), 0.2, 1e-12);
    EXPECT_NEAR(gemm.at("gpu_over_cpu").get<double>(), 4, 1e-12);
  }
}

TEST_F(PurchaseCommands, ReportListsFilesWithoutQuote) {
  EXPECT_THAT(run_report(make_two_node_options("option,price,results\ngpu,5,gpu.json\n")),
              AllOf(HasSubstr("No quote names"), HasSubstr("Every quoted node has GPUs")));
  EXPECT_THAT([&] { run_report(make_two_node_options("option,price\ngpu,5\n")); },
              throws_input_error("'results'"));
}

}  // namespace
}  // namespace flopworth
