// The requests that a supervisor sends to a worker, their responses, and the encoding of both as
// one line of JSON each.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>
#include <vector>

#include "harness/measurement/burn_log.hpp"
#include "harness/planning/request.hpp"
#include "harness/worker/process.hpp"
#include "results/results_json.hpp"

namespace flopworth::harness {

// Each request declares its Response type and the fields to encode. A device_index counts the
// devices of the drivers that the worker loaded.

struct DeviceCountRequest {
  using Response = std::size_t;
  static auto get_fields() { return std::tie(); }
};

// See Backend::list_partition_parents().
struct PartitionParentsRequest {
  using Response = std::vector<std::size_t>;
  static auto get_fields() { return std::tie(); }
};

struct DeviceInfoRequest {
  using Response = DeviceInfo;
  std::size_t device_index = 0;
  auto get_fields() { return std::tie(device_index); }
};

struct LibraryVersionRequest {
  using Response = std::string;
  std::size_t device_index = 0;
  std::string variant, operation;
  auto get_fields() { return std::tie(device_index, variant, operation); }
};

struct MeasureRequest {
  using Response = results::MeasurementResult;
  std::size_t device_index = 0;
  MeasurementRequest measurement;
  auto get_fields() { return std::tie(device_index, measurement); }
};

struct StartBurnRequest {
  using Response = BurnState;
  std::size_t device_index = 0;
  std::vector<results::MeasurementResult> loads;
  auto get_fields() { return std::tie(device_index, loads); }
};

// Valid only after a StartBurnRequest.
struct BurnTickRequest {
  using Response = BurnState;
  double seconds = 0;
  bool is_last = false;
  auto get_fields() { return std::tie(seconds, is_last); }
};

using WorkerRequest =
    std::variant<DeviceCountRequest, PartitionParentsRequest, DeviceInfoRequest,
                 LibraryVersionRequest, MeasureRequest, StartBurnRequest, BurnTickRequest>;

void to_json(results::Json& json, const MeasurementRequest& request);
void from_json(const results::Json& json, MeasurementRequest& request);

std::string encode_request(WorkerRequest request);
WorkerRequest decode_request(std::string_view line);

std::string encode_response(const WorkerResult<results::Json>& response);
WorkerResult<results::Json> decode_response(std::string_view line);

}  // namespace flopworth::harness
