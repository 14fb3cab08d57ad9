#include "reports/json/hardware_json.hpp"

#include "analysis/hardware/projection.hpp"
#include "reports/json/estimate_json.hpp"
#include "results/formatting.hpp"

namespace flopworth::reports {

results::Json serialize_part(const analysis::Part& part) {
  results::Json json{
      {"name", part.name}, {"kind", results::get_kind_name(part.kind)}, {"aliases", part.aliases}};
  for (const analysis::PartField& field : analysis::part_fields) {
    json[std::string(field.key)] = results::to_json_or_null(part.*field.member);
  }
  json["link"] = results::to_json_or_null(part.link);
  json["note"] = results::to_json_or_null(part.note);
  json["user_file"] = results::to_json_or_null(part.user_file);
  json["sources"] = results::Json::array();
  for (const auto& [url, access_date] : part.sources) {
    json["sources"].push_back({{"url", url}, {"opened", results::to_json_or_null(access_date)}});
  }
  return json;
}

std::string render_parts_json(std::span<const analysis::Part* const> parts,
                              std::span<const ProxyBenchmark> proxies) {
  results::Json list = results::Json::array();
  for (const analysis::Part* part : parts) {
    results::Json projected = results::Json::array();
    for (const auto& [problem, unit, rate] : analysis::project_rates(*part, proxies)) {
      projected.push_back({{"benchmark", problem.benchmark},
                           {"case", results::to_json_or_null(problem.case_name)},
                           {"precision", results::to_json_or_null(problem.precision)},
                           {"n", problem.n > 0 ? results::Json(problem.n) : results::Json()},
                           {"unit", unit},
                           {"rate", rate.value},
                           {"range", serialize_range(rate)}});
    }
    list.push_back(serialize_part(*part));
    list.back()["projected"] = projected;
  }
  return results::format_json({{"schema", "flopworth.hardware/1"}, {"parts", list}});
}

}  // namespace flopworth::reports
