#include <limits>

#include "reports/text/results_text.hpp"
#include "reports/text/text_table.hpp"
#include "results/derived_metrics.hpp"
#include "results/formatting.hpp"
#include "results/measurement_key.hpp"
#include "results/results_json.hpp"
#include "tests/support/results_fixtures.hpp"
#include "tests/support/schema_check.hpp"

namespace flopworth {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr const char* minimal_results = R"({
  "schema": "flopworth.results/1", "complete": true, "hosts": [{"name": "n001"}],
  "devices": [{"host": "n001", "id": "opencl:0", "backend": "opencl", "kind": "gpu", "name": "X"}],
  "results": [{
    "host": "n001", "device": "opencl:0",
    "benchmark": "gemm", "case": "nn", "precision": "fp32", "variant": "portable", "n": 4096,
    "status": "ok", "reason": null, "unit": "GFLOP/s", "median": 211.1, "ci95": [205.4, 214.7],
    "seconds": [0.651, 0.647, 0.669, 0.640, 0.651, 0.655],
    "work": {"flops": 137438953472, "bytes": 201326592},
    "with_transfers": {"median": 188.3, "ci95": [181.0, 190.4]}, "fraction_of_limit": 0.69
  }]})";

results::Results load_text(const std::string& text) {
  return results::load_results(TemporaryDirectory().write_file("r.json", text));
}

results::Results make_mixed_results() {
  results::Results node = make_cpu_node(500);
  add_gpu(node, "cuda:0", 9000, 4000);
  node.devices[0].libraries = {{"openblas", "gemm", true, "0.3.21"}};
  node.devices[0].nominal_fp64_gigaflops = 2000;
  node.backends = {{"n1", "opencl", false, "no driver"}};
  node.environment = {{"OMP_NUM_THREADS", "4"}};
  node.rows.push_back(make_test_row("cuda:0", "stencil", 777));
  node.rows.back().status = results::Status::crashed;
  node.rows.back().reason = "signal 11";
  return node;
}

TEST(ResultsFile, IsValidAndRoundTrips) {
  const std::string text =
      results::serialize_results(results::derive_metrics(make_mixed_results()));
  EXPECT_EQ(find_schema_errors(text), "");
  EXPECT_EQ(results::serialize_results(load_text(text)), text);
  EXPECT_THAT(text, AllOf(HasSubstr(R"("uuid": null)"), HasSubstr(R"("reason": null)")));
}

TEST(ResultsFile, OmitsAFailedRowsMetricsAndNonFiniteNumbers) {
  results::Results node = make_mixed_results();
  node.rows[0].fraction_of_limit = std::numeric_limits<double>::infinity();
  node.devices[0].name = "bad \xff byte";
  EXPECT_EQ(find_schema_errors(results::serialize_results(node)), "");
  EXPECT_THAT(results::serialize_results(node), Not(HasSubstr("777")));
}

TEST(ResultsFile, RequiredFieldsSufficeAndUnknownOnesAreIgnored) {
  EXPECT_EQ(find_schema_errors(minimal_results), "");
  const results::MeasurementResult row =
      load_text(replace_first(minimal_results, R"("n":)", R"("later": [{}], "n":)")).rows.at(0);
  EXPECT_THAT(row.resident.value_or(results::Timing{}).metric,
              testing::FieldsAre(211.1, 205.4, 214.7));
  EXPECT_EQ(row.with_transfers.value_or(results::Timing{}).metric.median, 188.3);
  EXPECT_EQ(row.work.flops, 137438953472U);
}

TEST(ResultsFile, TheSchemaRequiresMetricsToMatchTheStatus) {
  EXPECT_NE(find_schema_errors(replace_first(minimal_results, R"("ok")", R"("crashed")")), "");
  EXPECT_NE(find_schema_errors(replace_first(minimal_results, "211.1", "null")), "");
  EXPECT_NE(find_schema_errors(replace_first(minimal_results, "0.651, ", "")), "");
  EXPECT_NE(find_schema_errors("{"), "");
}

TEST(ResultsFile, AnImportedRowNeverHasATiming) {
  const std::string text =
      replace_first(minimal_results, R"("n":)", R"("basis": "imported", "source": "S", "n":)");
  EXPECT_NE(find_schema_errors(text), "");
  const results::Results results = load_text(text);
  EXPECT_EQ(results.rows.at(0).imported_value, 211.1);
  EXPECT_FALSE(results.rows.at(0).resident);
  EXPECT_FALSE(results.rows.at(0).with_transfers);
  EXPECT_EQ(find_schema_errors(results::serialize_results(results)), "");
}

TEST(ResultsFile, InvalidInputIsReportedWithItsLocation) {
  struct Fault {
    std::string from, to, message;
  };
  std::string many_keys;
  for (int key = 0; key < 1001; ++key) {
    many_keys += '"' + std::to_string(key) + "\": 0, ";
  }
  std::string many_values = "[";
  for (int value = 0; value < 4'000'000; ++value) {
    many_values += "0,";
  }
  for (const Fault& fault : std::vector<Fault>{
           {"results/1", "results/2", "reads only"},
           {"211.1", R"("fast")", "results[0].median: expected a number, found string"},
           {"211.1", "null", "results[0].median"},
           {"211.1", "-1", "results[0].median"},
           {"211.1", "NaN", "not valid JSON"},
           {"211.1", "1e999", "not valid JSON"},
           {"211.1", "300", "results[0].ci95"},
           {"188.3", "0", "with_transfers.median"},
           {"0.640", "0", "seconds"},
           {"4096", "-4096", "results[0].n"},
           {"4096", "1e30", "results[0].n"},
           {R"("ok")", R"("fine")", "results[0].status"},
           {R"("gpu")", "3", "devices[0].kind"},
           {R"("id": "opencl:0")", R"("id": "cuda:0")", "not among the file's devices"},
           {R"("complete": true,)", "", "complete is missing"},
           {R"("n":)", R"("median": 5, "n":)", "twice"},
           {R"("n":)", many_keys + R"("n":)", "limit of 1000 keys"},
           {R"({"name": "n001"})", R"({"name": "n001"}, {"name": "n001"})",
            "hosts[1]: 'n001' is listed twice"},
           {R"("X")", '"' + std::string(1001, 'X') + '"', "devices[0].name: longer than the limit"},
           {"0.69", "-0.69", "results[0]: a fraction"},
           {"0.640", "[]", "results[0].seconds[3]: expected a number, found array"},
           {R"("n":)", R"("basis": "guessed", "n":)", "results[0].basis"},
           {"null", many_values + "0]", "limit of 4,000,000 values"},
           {"null", std::string(100'000, '['), "nested deeper"}}) {
    EXPECT_THAT([&] { load_text(replace_first(minimal_results, fault.from, fault.to)); },
                throws_input_error("r.json: ", fault.message));
  }
  EXPECT_THAT([] { load_text("[]"); }, throws_input_error("expected an object"));
  EXPECT_THAT([] { results::load_results("/dev/zero"); }, throws_input_error("not valid JSON"));
  const TemporaryDirectory directory;
  std::filesystem::resize_file(directory.write_file("huge.json", "{"), std::uint64_t{3} << 30);
  EXPECT_THAT([&] { results::load_results(directory.get_path("huge.json")); },
              throws_input_error("limit of 2 GiB"));
  EXPECT_THAT([&] { results::load_results(directory.get_path()); },
              throws_input_error("cannot read", "directory"));
}

TEST(MeasurementKey, HasTheScaleOfADistributedRowButNoHostDeviceOrSingleHostSize) {
  const results::MeasurementResult row = make_test_row("cpu:0", "gemm", 100);
  results::MeasurementResult other = make_test_row("cuda:1", "gemm", 900);
  other.host = "n2";
  other.n /= 2;
  EXPECT_EQ(results::get_measurement_key(row), results::get_measurement_key(other));
  other.variant = "cublas";
  EXPECT_NE(results::get_measurement_key(row), results::get_measurement_key(other));

  const auto get_link_key = [](const char* peer, std::uint64_t bytes) {
    return results::get_measurement_key(
        make_message_row("mpi-bandwidth", "pairs", "n1", peer, bytes, 1));
  };
  EXPECT_EQ(get_link_key("n2", 64), get_link_key("n3", 64));
  EXPECT_LT(get_link_key("n2", 64), get_link_key("n2", 128));
}

TEST(ResultsTable, ShowsMetricsFailuresAndEveryCaveat) {
  results::Results node = make_mixed_results();
  node.complete = false;
  node.hosts[0].usable_cores = 4;
  node.rows.push_back(make_test_row("cpu:0", "reduction", 900));
  node.rows.back().in_cache = true;
  EXPECT_THAT(
      reports::render_results_text(results::derive_metrics(node)),
      AllOf(ContainsRegex("gemm +nn +fp64 +portable +4096 +500 GFLOP/s +500-500 +500 +50%"),
            ContainsRegex("reduction [^\n]* cache"), ContainsRegex("stencil [^\n]* crashed"),
            HasSubstr("signal 11"), HasSubstr("4 of the host's 64 cores"),
            HasSubstr("50% of the nominal 2000 GFLOP/s"), HasSubstr("incomplete"),
            Not(HasSubstr("777"))));
}

TEST(TextTable, AlignsByCharactersAndReplacesControlCharacters) {
  reports::TextTable table({{"name"}, {"n", true}});
  table.add_row({"Zoë", "10"});
  table.add_row({"\x1b[2J\xc2\x9b\xff", "7"});
  table.add_row({"short"});
  EXPECT_EQ(table.render(1), " name     n\n Zoë     10\n ?[2J??   7\n short\n");
}

TEST(Formatting, FormatsSizesNumbersAndPercentages) {
  EXPECT_EQ(format_binary_size(3ULL << 29), "1.5 GiB");
  EXPECT_EQ(format_binary_size(1023), "1023 B");
  EXPECT_EQ(format_binary_size((1 << 20) - 1), "1 MiB");
  EXPECT_EQ(format_binary_size(~0ULL), "16 EiB");
  EXPECT_EQ(format_significant(0.012345), "0.0123");
  EXPECT_EQ(format_significant(9.996), "10.0");
  EXPECT_EQ(format_significant(45678.9), "45679");
  EXPECT_EQ(format_integer(1234567.6), "1,234,568");
  EXPECT_EQ(format_percent(0.004), "0.4%");
}

}  // namespace
}  // namespace flopworth
