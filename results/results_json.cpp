#include "results/results_json.hpp"

#include <array>
#include <exception>
#include <format>
#include <nlohmann/json.hpp>

#include "common/errors.hpp"
#include "results/bounded_json.hpp"
#include "results/cluster_summary.hpp"
#include "results/formatting.hpp"
#include "results/json_fields.hpp"
#include "results/validation.hpp"

namespace flopworth::results {
namespace {

constexpr std::string_view schema_name = "flopworth.results/1";

// A cluster's file has hundreds of thousands of rows, so these arrays are streamed.
constexpr const char* rows_key = "results";
constexpr const char* burns_key = "burns";
constexpr std::size_t max_rows = 2'000'000;

}  // namespace

void visit_fields(auto& io, MaybeConst<HostInfo> auto& host) {
  io.visit_required("name", host.name);
  io.visit_nullable("cpu", host.cpu);
  io.visit_nullable("sockets", host.sockets);
  io.visit_nullable("numa_nodes", host.numa_nodes);
  io.visit_nullable("cores", host.cores);
  io.visit_nullable("hardware_threads", host.hardware_threads);
  io.visit_nullable("usable_cores", host.usable_cores);
  io.visit_nullable("affinity", host.affinity);
  io.visit_nullable("cpu_quota", host.cpu_quota);
  io.visit_nullable("cache_bytes", host.cache_bytes);
  io.visit_nullable("memory_bytes", host.memory_bytes);
  io.visit_nullable("usable_memory_bytes", host.usable_memory_bytes);
  io.visit_nullable("operating_system", host.operating_system);
  io.visit_nullable("kernel", host.kernel);
  io.visit_omittable("boot_id", host.boot_id);
  io.visit_nullable("huge_pages", host.huge_pages);
  io.visit_nullable("governor", host.governor);
  io.visit_omittable("virtual", host.is_virtual);
  io.visit_omittable("idle_watts", host.idle_watts);
  io.visit_omittable("load_watts", host.load_watts);
}

void visit_fields(auto& io, MaybeConst<RankInfo> auto& rank) {
  io.visit_required("rank", rank.rank);
  io.visit_required("host", rank.host);
  io.visit_optional("local_rank", rank.local_rank);
  io.visit_nullable("affinity", rank.affinity);
  io.visit_nullable("threads", rank.threads);
  io.visit_optional("devices", rank.devices);
  io.visit_optional("shares_device", rank.shares_device);
  io.visit_optional("oversubscribed", rank.oversubscribed);
  io.visit_optional("bound_to_one_core", rank.bound_to_one_core);
}

void visit_fields(auto& io, MaybeConst<LibraryInfo> auto& library) {
  io.visit_required("variant", library.variant);
  io.visit_nullable("operation", library.operation);
  io.visit_optional("available", library.available);
  io.visit_nullable("version", library.version);
  io.visit_nullable("reason", library.reason);
}

void visit_fields(auto& io, MaybeConst<DeviceInfo> auto& device) {
  io.visit_required("host", device.host);
  io.visit_required("id", device.id);
  io.visit_required("backend", device.backend);
  io.visit_omittable("part_of", device.part_of);
  io.visit_enum("kind", device.kind, kind_names);
  io.visit_optional("name", device.name);
  io.visit_nullable("vendor", device.vendor);
  io.visit_nullable("driver", device.driver);
  io.visit_nullable("architecture", device.architecture);
  io.visit_nullable("uuid", device.uuid);
  io.visit_nullable("pci_address", device.pci_address);
  io.visit_nullable("link_width", device.link_width);
  io.visit_nullable("link_gigatransfers", device.link_gigatransfers);
  io.visit_nullable("compute_units", device.compute_units);
  io.visit_nullable("clock_mhz", device.clock_mhz);
  io.visit_nullable("memory_bytes", device.memory_bytes);
  io.visit_nullable("usable_memory_bytes", device.usable_memory_bytes);
  io.visit_nullable("max_allocation_bytes", device.max_allocation_bytes);
  io.visit_nullable("cache_bytes", device.cache_bytes);
  io.visit_nullable("local_memory_bytes", device.local_memory_bytes);
  io.visit_nullable("max_group_size", device.max_group_size);
  io.visit_nullable("vector_bytes", device.vector_bytes);
  io.visit_optional("has_fp64", device.has_fp64);
  io.visit_optional("shares_host_memory", device.shares_host_memory);
  io.visit_nullable("nominal_fp32_gigaflops", device.nominal_fp32_gigaflops);
  io.visit_nullable("nominal_fp64_gigaflops", device.nominal_fp64_gigaflops);
  io.visit_nullable("nominal_memory_gigabytes", device.nominal_memory_gigabytes);
  io.visit_optional("libraries", device.libraries);
}

void visit_fields(auto& io, MaybeConst<BackendInfo> auto& backend) {
  io.visit_optional("host", backend.host);
  io.visit_required("name", backend.name);
  io.visit_optional("available", backend.available);
  io.visit_nullable("reason", backend.reason);
}

void visit_fields(auto& io, MaybeConst<Work> auto& work) {
  io.visit_optional("flops", work.flops);
  io.visit_optional("bytes", work.bytes);
  io.visit_omittable("items", work.items);
}

void visit_fields(FieldWriter& io, const Timing& timing) {
  io.visit_required("median", timing.metric.median);
  io.visit_required("ci95", std::array{timing.metric.low, timing.metric.high});
  io.visit_required("seconds", timing.seconds);
}

void visit_fields(const FieldReader& io, Timing& timing) {
  std::array<double, 2> interval{};
  io.visit_optional("median", timing.metric.median);
  io.visit_optional("ci95", interval);
  io.visit_optional("seconds", timing.seconds);
  timing.metric.low = interval[0];
  timing.metric.high = interval[1];
}

void visit_fields(auto& io, MaybeConst<TimeBreakdown> auto& parts) {
  io.visit_required("compute", parts.compute);
  io.visit_required("transfer", parts.transfer);
  io.visit_required("communication", parts.communication);
}

void visit_fields(auto& io, MaybeConst<Energy> auto& energy) {
  io.visit_required("watts", energy.watts);
  io.visit_required("work_per_joule", energy.work_per_joule);
  io.visit_nullable("clock_mhz", energy.clock_mhz);
}

void visit_optional_metric_fields(auto& io, MaybeConst<MeasurementResult> auto& result) {
  io.visit_omittable("alone", result.isolated);
  io.visit_omittable("slowdown", result.slowdown);
  io.visit_omittable("parts", result.time_breakdown);
  io.visit_omittable("efficiency", result.efficiency);
  io.visit_omittable("sag", result.sag);
  io.visit_omittable("energy", result.energy);
}

// Only a result that is ok has metrics, whatever the struct or the file contains.
void visit_metric_fields(FieldWriter& io, const MeasurementResult& result) {
  const bool ok = result.status == Status::ok;
  const std::optional<double> none;
  if (ok && result.resident) {
    visit_fields(io, *result.resident);
  } else {
    io.visit_required("median", ok ? result.imported_value : none);
    io.visit_required("ci95", none);
    io.visit_required("seconds", std::vector<double>());
  }
  io.visit_optional("with_transfers", ok ? result.with_transfers : std::nullopt);
  io.visit_optional("fraction_of_limit", ok ? result.fraction_of_limit : none);
  io.visit_optional("fraction_of_nominal", ok ? result.fraction_of_nominal : none);
  if (ok) {
    visit_optional_metric_fields(io, result);
  }
}

void visit_metric_fields(const FieldReader& io, MeasurementResult& result) {
  if (result.status == Status::ok && is_imported(result)) {
    io.visit_optional("median", result.imported_value);
  } else if (result.status == Status::ok) {
    io.read(result.resident);
    io.visit_optional("with_transfers", result.with_transfers);
    io.visit_optional("fraction_of_limit", result.fraction_of_limit);
    io.visit_optional("fraction_of_nominal", result.fraction_of_nominal);
    visit_optional_metric_fields(io, result);
  }
}

void visit_fields(auto& io, MaybeConst<MeasurementResult> auto& result) {
  io.visit_required("host", result.host);
  io.visit_required("device", result.device);
  io.visit_required("benchmark", result.benchmark);
  io.visit_optional("case", result.case_name);
  io.visit_optional("precision", result.precision);
  io.visit_optional("variant", result.variant);
  io.visit_nullable("n", result.n);
  io.visit_optional("batch", result.batch);
  io.visit_omittable("ranks", result.rank_count);
  io.visit_omittable("hosts", result.host_count);
  io.visit_omittable("together", result.concurrent_devices);
  io.visit_omittable("peer", result.peer);
  io.visit_omittable("message_bytes", result.message_bytes);
  io.visit_enum("status", result.status, status_names);
  io.visit_nullable("reason", result.reason);
  io.visit_optional_enum("basis", result.origin, origin_names);
  io.visit_omittable("source", result.source);
  io.visit_optional("unit", result.unit);
  io.visit_optional("work", result.work);
  visit_metric_fields(io, result);
  io.visit_optional("in_cache", result.in_cache);
  io.visit_omittable("swept", result.is_swept);
  io.visit_nullable("shape", result.kernel_config);
  io.visit_nullable("clock", result.clock_source);
  io.visit_optional("notes", result.notes);
  io.visit_omittable("rounds_left", result.remaining_rounds);
}

void visit_fields(auto& io, MaybeConst<TransferFit> auto& fit) {
  io.visit_required("case", fit.case_name);
  io.visit_required("latency_microseconds", fit.latency_microseconds);
  io.visit_required("gigabytes_per_second", fit.gigabytes_per_second);
}

void visit_fields(auto& io, MaybeConst<Ridge> auto& ridge) {
  io.visit_required("precision", ridge.precision);
  io.visit_required("flops_per_byte", ridge.intensity);
  io.visit_optional("offload_flops_per_byte", ridge.offload_intensity);
}

void visit_fields(auto& io, MaybeConst<Crossover> auto& crossover) {
  io.visit_required("benchmark", crossover.benchmark);
  io.visit_required("case", crossover.case_name);
  io.visit_required("precision", crossover.precision);
  io.visit_required("resident_n", crossover.resident_n);
  io.visit_optional("with_transfers_n", crossover.with_transfers_n);
  io.visit_required("largest_n", crossover.largest_n);
}

void visit_fields(auto& io, MaybeConst<DeviceSummary> auto& summary) {
  io.visit_required("host", summary.host);
  io.visit_required("device", summary.device);
  io.visit_optional("fp64_to_fp32", summary.fp64_to_fp32);
  io.visit_optional("transfers", summary.transfers);
  io.visit_omittable("ridges", summary.ridges);
  io.visit_omittable("crossovers", summary.crossovers);
}

void visit_fields(auto& io, MaybeConst<BurnPoint> auto& point) {
  io.visit_required("seconds", point.seconds);
  io.visit_required("rates", point.rates);
  io.visit_omittable("watts", point.watts);
  io.visit_omittable("celsius", point.celsius);
  io.visit_omittable("clock_mhz", point.clock_mhz);
  io.visit_omittable("memory_clock_mhz", point.memory_clock_mhz);
}

void visit_fields(auto& io, MaybeConst<BurnRecord> auto& burn) {
  io.visit_required("host", burn.host);
  io.visit_required("device", burn.device);
  io.visit_optional("seconds", burn.seconds);
  io.visit_omittable("stalled_seconds", burn.stalled_seconds);
  io.visit_optional("memory_bytes", burn.memory_bytes);
  io.visit_optional("passes", burn.iteration_count);
  io.visit_optional("memory_sweeps", burn.memory_sweeps);
  io.visit_nullable("joules", burn.joules);
  io.visit_nullable("watts", burn.watts);
  io.visit_nullable("peak_celsius", burn.peak_celsius);
  io.visit_nullable("link_width", burn.link_width);
  io.visit_omittable("link_gigatransfers", burn.link_gigatransfers);
  io.visit_optional("throttled", burn.throttled_seconds);
  io.visit_optional("corrected_errors", burn.corrected_errors);
  io.visit_optional("uncorrected_errors", burn.uncorrected_errors);
  io.visit_optional("timeline", burn.timeline);
}

// Everything except the rows and the burns.
void visit_fields(auto& io, MaybeConst<Results> auto& results) {
  std::string schema(schema_name);
  io.visit_required("schema", schema);
  if (schema != schema_name) {
    throw BadInput(std::format("the schema is '{}', but this version of flopworth reads only '{}'",
                               make_printable(schema), schema_name));
  }
  io.visit_required("complete", results.complete);
  io.visit_omittable("reason", results.reason);
  io.visit_nullable("version", results.version);
  io.visit_optional("command_line", results.command_line);
  io.visit_omittable("resumed", results.resume_command_lines);
  io.visit_nullable("started", results.start_time);
  io.visit_optional("elapsed_seconds", results.elapsed_seconds);
  io.visit_optional("environment", results.environment);
  io.visit_required("hosts", results.hosts);
  io.visit_optional("backends", results.backends);
  io.visit_required("devices", results.devices);
  io.visit_optional("summaries", results.summaries);
  io.visit_omittable("mpi", results.mpi_library);
  io.visit_omittable("ranks", results.ranks);
}

void to_json(Json& json, const MeasurementResult& result) { json = FieldWriter::write(result); }
void from_json(const Json& json, MeasurementResult& result) { FieldReader(json).read(result = {}); }
void to_json(Json& json, const BurnRecord& burn) { json = FieldWriter::write(burn); }
void from_json(const Json& json, BurnRecord& burn) { FieldReader(json).read(burn = {}); }

std::string format_json(const Json& json) {
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}

std::string format_json_line(const Json& json) {
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

std::string serialize_results(const Results& results) {
  Json header = FieldWriter::write(results);
  if (const ClusterSummary summary = summarize_cluster(results); !summary.empty()) {
    header["cluster"] = serialize_cluster_summary(summary);
  }
  std::string text = format_json(header);
  text.resize(text.rfind("\n}"));
  const auto append_array = [&](const char* key, const auto& items) {
    text += std::format(",\n  \"{}\": [", key);
    for (const auto& item : items) {
      text.append(&item == items.data() ? "\n    " : ",\n    ").append(format_json_line(item));
    }
    text += "\n  ]";
  };
  if (!results.burns.empty()) {
    append_array(burns_key, results.burns);
  }
  append_array(rows_key, results.rows);
  return text + "\n}\n";
}

Results load_results(const std::filesystem::path& path) {
  BoundedFileBuffer file(path);
  try {
    Results results;
    std::exception_ptr item_error;  // deferred, so that a wrong schema is reported first
    const auto make_item_reader = [&](const char* key, auto& items) {
      return [&, key](const Json& item) {
        if (items.size() == max_rows) {
          throw BadInput(
              std::format("{}: more than the limit of {}", key, format_integer(max_rows)));
        }
        try {
          if (const std::size_t index = items.size(); !item_error) {
            FieldReader::read_item(item, key, index, items.emplace_back());
          }
        } catch (const BadInput&) {
          item_error = std::current_exception();
        }
      };
    };
    const Json header =
        parse_bounded_json(file, {{rows_key, make_item_reader(rows_key, results.rows)},
                                  {burns_key, make_item_reader(burns_key, results.burns)}});
    const FieldReader reader(header);
    reader.read(results);
    std::vector<MeasurementResult> empty_rows;
    reader.visit_required(rows_key, empty_rows);
    reader.visit_optional(burns_key, empty_rows);
    if (item_error) {
      std::rethrow_exception(item_error);
    }
    validate_results(results);
    return results;
  } catch (const BadInput& error) {
    throw BadInput(std::format("{}: {}", make_printable(path.string()), error.what()));
  }
}

}  // namespace flopworth::results

namespace flopworth {

void to_json(results::Json& json, const HostInfo& host) {
  json = results::FieldWriter::write(host);
}
void from_json(const results::Json& json, HostInfo& host) {
  results::FieldReader(json).read(host = {});
}
void to_json(results::Json& json, const LibraryInfo& library) {
  json = results::FieldWriter::write(library);
}
void from_json(const results::Json& json, LibraryInfo& library) {
  results::FieldReader(json).read(library = {});
}
void to_json(results::Json& json, const DeviceInfo& device) {
  json = results::FieldWriter::write(device);
}
void from_json(const results::Json& json, DeviceInfo& device) {
  results::FieldReader(json).read(device = {});
}
void to_json(results::Json& json, const BackendInfo& backend) {
  json = results::FieldWriter::write(backend);
}
void from_json(const results::Json& json, BackendInfo& backend) {
  results::FieldReader(json).read(backend = {});
}
void to_json(results::Json& json, const RankInfo& rank) {
  json = results::FieldWriter::write(rank);
}
void from_json(const results::Json& json, RankInfo& rank) {
  results::FieldReader(json).read(rank = {});
}

}  // namespace flopworth
