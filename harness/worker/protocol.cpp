#include "harness/worker/protocol.hpp"

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "benchmarks/registry.hpp"

namespace flopworth::harness {
namespace {

// The fields that JSON holds as they are. The benchmark and the reduced precision are added apart.
auto get_plain_fields(auto& request) {
  auto& problem = request.problem;
  return std::tie(problem.case_name, problem.precision, problem.n, problem.batch, problem.subject,
                  problem.file, request.variant, request.work.flops, request.work.bytes,
                  request.work.items, request.kernel_config, request.round, request.sample_seconds,
                  request.energy_seconds);
}

results::Json encode_fields(const auto& fields) {
  results::Json array = results::Json::array();
  std::apply([&](const auto&... field) { (array.push_back(field), ...); }, fields);
  return array;
}

void decode_fields(const results::Json& array, const auto& fields) {
  std::size_t index = 0;
  std::apply([&](auto&... field) { (array.at(index++).get_to(field), ...); }, fields);
}

// A default-constructed request of the alternative `type_index`.
template <std::size_t Index = 0>
WorkerRequest make_request(std::size_t type_index) {
  if constexpr (Index == std::variant_size_v<WorkerRequest>) {
    throw std::runtime_error("unknown worker request type " + std::to_string(type_index));
  } else {
    return type_index == Index ? WorkerRequest(std::in_place_index<Index>)
                               : make_request<Index + 1>(type_index);
  }
}

}  // namespace

void to_json(results::Json& json, const MeasurementRequest& request) {
  json = {{"benchmark", request.benchmark->get_full_name()},
          {"fields", encode_fields(get_plain_fields(request))}};
  if (request.problem.reduced_precision) {
    json["reduced_precision"] = *request.problem.reduced_precision;
  }
}

void from_json(const results::Json& json, MeasurementRequest& request) {
  request = {&benchmarks::find_declaration(json.at("benchmark").get<std::string>())};
  decode_fields(json.at("fields"), get_plain_fields(request));
  if (json.contains("reduced_precision")) {
    request.problem.reduced_precision =
        json.at("reduced_precision").get<backends::ReducedPrecision>();
  }
}

std::string encode_request(WorkerRequest request) {
  const results::Json fields =
      std::visit([](auto& typed) { return encode_fields(typed.get_fields()); }, request);
  return results::format_json_line({{"type", request.index()}, {"fields", fields}});
}

WorkerRequest decode_request(std::string_view line) {
  const results::Json json = results::Json::parse(line);
  WorkerRequest request = make_request(json.at("type").get<std::size_t>());
  std::visit([&](auto& typed) { decode_fields(json.at("fields"), typed.get_fields()); }, request);
  return request;
}

std::string encode_response(const WorkerResult<results::Json>& response) {
  if (!response) {
    return results::format_json_line(
        {{"status", response.error().status}, {"reason", response.error().reason}});
  }
  return results::format_json_line({{"status", results::Status::ok}, {"value", *response}});
}

WorkerResult<results::Json> decode_response(std::string_view line) {
  const results::Json json = results::Json::parse(line);
  if (const auto status = json.at("status").get<results::Status>(); status != results::Status::ok) {
    return WorkerResult<results::Json>(std::unexpect, status, json.at("reason").get<std::string>());
  }
  return WorkerResult<results::Json>(std::in_place, json.at("value"));
}

}  // namespace flopworth::harness
