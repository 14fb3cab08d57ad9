// The "cluster" object of a results file.

#include <algorithm>
#include <iterator>

#include "results/cluster_summary.hpp"
#include "results/formatting.hpp"
#include "results/json_values.hpp"

namespace flopworth::results {
namespace {

Json serialize_row_identity(const MeasurementResult& row) {
  return {{"backend", get_backend_name(row.device)},
          {"benchmark", row.benchmark},
          {"case", row.case_name},
          {"precision", row.precision},
          {"variant", row.variant},
          {"n", row.n}};
}

Json serialize_statistics(const ClusterStatistics& statistics) {
  Json json = serialize_row_identity(*statistics.first_row);
  json.update({{"unit", statistics.first_row->unit},
               {"count", statistics.ok_count},
               {"failed", statistics.failed_count}});
  if (const MeasurementResult* worst = statistics.worst; worst != nullptr && worst->resident) {
    json.update({{"worst", worst->resident->metric.median},
                 {"median", statistics.median},
                 {"best", statistics.best},
                 {"sum", to_json_or_null(statistics.sum)},
                 {"median_slowdown", to_json_or_null(statistics.median_slowdown)},
                 {"worst_slowdown", to_json_or_null(statistics.worst_slowdown)},
                 {"worst_host", worst->host},
                 {"worst_device", worst->device},
                 {"worst_peer", to_json_or_null(worst->peer)}});
  }
  return json;
}

Json serialize_scaling(const ProjectedScaling& scaling) {
  Json json = serialize_row_identity(*scaling.source_row);
  json.update({{"kind", get_kind_name(scaling.kind)},
               {"ranks", scaling.source_row->rank_count},
               {"hosts", scaling.source_row->host_count},
               {"weak", scaling.weak},
               {"strong", scaling.strong}});
  return json;
}

Json serialize_model_check(const ModelCheck& check) {
  Json json = serialize_row_identity(*check.row);
  json.update({{"ranks", check.row->rank_count},
               {"measured_seconds", check.measured_seconds},
               {"modelled_seconds", check.modelled_seconds}});
  return json;
}

Json serialize_each(const auto& items, const auto& convert) {
  Json list = Json::array();
  std::ranges::transform(items, std::back_inserter(list), convert);
  return list;
}

}  // namespace

Json serialize_cluster_summary(const ClusterSummary& summary) {
  const auto serialize_fit = [](const NetworkFit& fit) -> Json {
    return {{"latency_microseconds", fit.network.latency_seconds * 1e6},
            {"gigabytes_per_second", fit.network.bytes_per_second / 1e9},
            {"between_hosts", fit.between_hosts}};
  };
  return {{"devices", serialize_each(summary.devices, serialize_statistics)},
          {"links", serialize_each(summary.links, serialize_statistics)},
          {"network", to_json_or_null(summary.fit, serialize_fit)},
          {"model_checks", serialize_each(summary.model_checks, serialize_model_check)},
          {"projection",
           {{"basis", "projected"},
            {"latency_microseconds", summary.projected_latency_seconds * 1e6},
            {"nodes", projected_nodes},
            {"gigabits", projected_gigabits},
            {"kernels", serialize_each(summary.projections, serialize_scaling)}}}};
}

}  // namespace flopworth::results
