// The JSON form of a results file, as docs/results.schema.json defines it.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "results/results.hpp"

namespace flopworth::results {

using Json = nlohmann::ordered_json;

void to_json(Json& json, const MeasurementResult& result);
void from_json(const Json& json, MeasurementResult& result);
void to_json(Json& json, const BurnRecord& burn);
void from_json(const Json& json, BurnRecord& burn);

// Indented JSON with a final newline. Invalid UTF-8, which drivers may report, is replaced.
// Non-ASCII characters are escaped, so that no name can inject terminal control codes.
std::string format_json(const Json& json);

// The same without any line break.
std::string format_json_line(const Json& json);

std::string serialize_results(const Results& results);

// Throws BadInput, naming the file, the location and the cause.
Results load_results(const std::filesystem::path& path);

}  // namespace flopworth::results

// These types are declared in common/, and nlohmann::json finds their conversions by
// argument-dependent lookup.
namespace flopworth {

void to_json(results::Json& json, const HostInfo& host);
void from_json(const results::Json& json, HostInfo& host);
void to_json(results::Json& json, const LibraryInfo& library);
void from_json(const results::Json& json, LibraryInfo& library);
void to_json(results::Json& json, const DeviceInfo& device);
void from_json(const results::Json& json, DeviceInfo& device);
void to_json(results::Json& json, const BackendInfo& backend);
void from_json(const results::Json& json, BackendInfo& backend);
void to_json(results::Json& json, const RankInfo& rank);
void from_json(const results::Json& json, RankInfo& rank);

}  // namespace flopworth
