#include "reports/json/report_json.hpp"

#include <algorithm>
#include <utility>

#include "common/join_and_release.hpp"
#include "common/parallel_map.hpp"
#include "reports/json/estimate_json.hpp"
#include "results/cluster_summary.hpp"
#include "results/formatting.hpp"

namespace flopworth::reports {
namespace {

results::Json serialize_rate_per_cost(const analysis::RatePerCost& rates) {
  return {{"rate", rates.rate.value},
          {"per_price", rates.per_price.value},
          {"per_price_range", serialize_range(rates.per_price)},
          {"per_quoted_watt", results::to_json_or_null(rates.per_watt)},
          {"basis", analysis::get_basis_name(rates.rate.basis)}};
}

results::Json serialize_benchmark_value(const analysis::BenchmarkValue& benchmark) {
  results::Json rows = results::Json::array();
  for (const analysis::ValueRow& row : benchmark.rows) {
    rows.push_back({{"option", row.option},
                    {"side", results::get_kind_name(row.device_kind)},
                    {"source", row.source},
                    {"price", row.price},
                    {"resident", serialize_rate_per_cost(row.resident)},
                    {"with_transfers",
                     results::to_json_or_null(row.with_transfers, serialize_rate_per_cost)}});
  }
  const analysis::KernelProblem& problem = benchmark.problem;
  return {{"benchmark", problem.benchmark},
          {"case", results::to_json_or_null(problem.case_name)},
          {"precision", results::to_json_or_null(problem.precision)},
          {"n", problem.n > 0 ? results::Json(problem.n) : results::Json()},
          {"unit", benchmark.unit},
          {"gpu_over_cpu", results::to_json_or_null(benchmark.gpu_over_cpu)},
          {"gpu_over_cpu_with_transfers",
           results::to_json_or_null(benchmark.gpu_over_cpu_with_transfers)},
          {"gpu_over_cpu_basis", benchmark.gpu_over_cpu ? results::Json(analysis::get_basis_name(
                                                              benchmark.gpu_over_cpu_basis))
                                                        : results::Json()},
          {"rows", std::move(rows)}};
}

// The largest member comes last, because an ordered object copies its members when it grows.
results::Json serialize_value_for_money(const analysis::ValueForMoney& value) {
  return {{"currency", results::to_json_or_null(value.currency)},
          {"notes", value.notes},
          {"benchmarks", map_in_parallel(value.benchmarks, serialize_benchmark_value)}};
}

// Serializes row by row, one per line, so that no JSON tree holds all rows at once.
std::string serialize_results_file(const results::NamedResults& file) {
  const results::Results& results = *file.results;
  std::string text = "{\"path\":" + results::format_json_line(file.name) +
                     ",\"complete\":" + results::format_json_line(results.complete) +
                     ",\"hosts\":" + results::format_json_line(results.hosts) +
                     ",\"devices\":" + results::format_json_line(results.devices);
  if (const results::ClusterSummary summary = results::summarize_cluster(results);
      !summary.empty()) {
    text +=
        ",\"cluster\":" + results::format_json_line(results::serialize_cluster_summary(summary));
  }
  text += results.burns.empty() ? "" : ",\"burns\":" + results::format_json_line(results.burns);
  text += ",\"results\":[\n";
  std::vector<std::string> rows(results.rows.size());
  std::ranges::transform(results.rows, rows.begin(), results::format_json_line);
  return join_and_release(std::move(text), std::move(rows), ",\n", "]}");
}

}  // namespace

std::string render_report_json(const analysis::Report& report) {
  return join_and_release("{\"schema\":\"flopworth.report/1\",\n\"value\":" +
                              results::format_json_line(results::to_json_or_null(
                                  report.value, serialize_value_for_money)) +
                              ",\n\"files\":[\n",
                          map_in_parallel(report.files, serialize_results_file), ",\n", "]}\n");
}

}  // namespace flopworth::reports
