// The data model of a results file. results_json.hpp reads and writes it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/inventory.hpp"
#include "common/work.hpp"

namespace flopworth::results {

// The benchmarks that the analysis and the reports treat specially.
namespace benchmark_name {
inline constexpr std::string_view peak_flops = "peak-flops";
inline constexpr std::string_view memory_bandwidth = "memory-bandwidth";
inline constexpr std::string_view transfer = "transfer";
inline constexpr std::string_view launch_latency = "launch-latency";
inline constexpr std::string_view roofline = "roofline";
inline constexpr std::string_view co_execution = "co-execution";
inline constexpr std::string_view burn = "burn";
inline constexpr std::string_view mpi_latency = "mpi-latency";
inline constexpr std::string_view mpi_bandwidth = "mpi-bandwidth";
inline constexpr std::string_view mpi_contention = "mpi-contention";
}  // namespace benchmark_name

enum class Status { ok, unsupported, wrong_result, error, crashed, timeout };

inline bool is_failure(Status status) {
  return status != Status::ok && status != Status::unsupported;
}

// The source of a row: a validated flopworth run, another suite, or a third party's estimate.
enum class Origin { measured, imported, estimated };

// A median and its 95% interval, in the result's unit. low <= median <= high.
struct MedianInterval {
  double median = 0;
  double low = 0;
  double high = 0;
};

struct Timing {
  std::vector<double> seconds;  // samples, each the time of one iteration
  MedianInterval metric;
};

// The seconds of one distributed iteration by activity, averaged over the ranks.
struct TimeBreakdown {
  double compute = 0;
  double transfer = 0;
  double communication = 0;
};

// The energy use of the device alone: a GPU board, or the CPU packages and, if metered, their
// memory.
struct Energy {
  double watts = 0;
  double work_per_joule = 0;  // in billions of what the result's unit counts
  double clock_mhz = 0;       // the median during the measurement; 0 if unknown
};

struct MeasurementResult {
  std::string host;
  std::string device;
  std::string benchmark;
  std::string case_name;
  std::string precision;
  std::string variant;
  std::uint64_t n = 0;
  std::uint64_t batch = 1;  // problems of size n in one iteration
  Status status = Status::ok;
  std::string reason;  // why the status is not ok
  std::string unit;
  Work work;
  bool in_cache = false;      // a memory-bound case on less than four times the last-level cache
  std::string kernel_config;  // the tuned configuration of a portable kernel
  std::string clock_source;   // which clock timed `resident`: "device" or "host"
  std::vector<std::string> notes;
  bool is_swept = false;          // part of a size sweep
  unsigned remaining_rounds = 0;  // nonzero only in an incomplete run

  // Set only in a cluster job.
  unsigned rank_count = 0;          // ranks that ran concurrently
  unsigned host_count = 0;          // hosts that a distributed benchmark spanned
  unsigned concurrent_devices = 0;  // of its host that ran a single-host benchmark together
  std::string peer;                 // the other host of a link
  std::uint64_t message_bytes = 0;

  // Set only if `status` is ok.
  std::optional<Timing> resident;
  std::optional<Timing> with_transfers;
  std::optional<double> fraction_of_limit;
  std::optional<double> fraction_of_nominal;
  std::optional<Timing> isolated;  // while the host's other devices were idle
  std::optional<double> slowdown;  // median time / median isolated time
  std::optional<TimeBreakdown> time_breakdown;
  std::optional<double> efficiency;  // rate per rank / rate of a single rank
  std::optional<double> sag;         // the fraction of the initial rate lost in a burn
  std::optional<Energy> energy;

  // An imported row has `imported_value` and no Timing, so that it cannot be mistaken for a
  // measurement.
  Origin origin = Origin::measured;
  std::string source;  // "SHOC, column sgemm_n"
  std::optional<double> imported_value;
};

inline bool is_imported(const MeasurementResult& result) {
  return result.origin != Origin::measured;
}

inline bool is_measured(const MeasurementResult& result) {
  return result.status == Status::ok && result.resident;
}

inline void add_note(MeasurementResult& result, const std::string& note) {
  if (!std::ranges::contains(result.notes, note)) {
    result.notes.push_back(note);
  }
}

// Stored files contain this text, so it must not change.
inline constexpr std::string_view contention_note_prefix = "other work competed for the cores";

// Whether other processes delayed the row's threads, which lowers its speed.
inline bool is_contended(const MeasurementResult& result) {
  return std::ranges::any_of(result.notes, [](const std::string& note) {
    return note.starts_with(contention_note_prefix);
  });
}

// Whether the row's metric is a time, for which lower is better.
inline bool is_time(const MeasurementResult& result) {
  return result.unit == unit::microseconds || result.unit == unit::nanoseconds;
}

// Converts `value`, in the row's unit, to a quantity for which higher is better.
inline double to_speed(const MeasurementResult& result, double value) {
  return is_time(result) ? 1 / value : value;
}

// Zero if the row is not measured.
inline double get_median_speed(const MeasurementResult& result) {
  return result.status == Status::ok && result.resident
             ? to_speed(result, result.resident->metric.median)
             : 0;
}

// A distributed row covers several ranks or a link; `host` and `device` are those of the first
// rank.
inline bool is_distributed(const MeasurementResult& result) {
  return result.benchmark.starts_with("mpi-");
}

// Whether the row measures the link between one pair of hosts.
inline bool is_link(const MeasurementResult& result) {
  return is_distributed(result) && result.case_name == "pairs";
}

// The means over one interval of a burn. Zero means unknown.
struct BurnPoint {
  double seconds = 0;         // at its end, since the start
  std::vector<double> rates;  // in the order and the units of the device's `burn` rows
  double watts = 0;
  double celsius = 0;
  double clock_mhz = 0;
  double memory_clock_mhz = 0;
};

// The totals and sensor readings of one device's burn, up to its end or its failure.
struct BurnRecord {
  std::string host;
  std::string device;
  double seconds = 0;                 // under load
  double stalled_seconds = 0;         // in addition, without progress
  std::uint64_t memory_bytes = 0;     // in use
  std::uint64_t iteration_count = 0;  // each one validated
  double memory_sweeps = 0;           // how often all that memory was written and read back
  double joules = 0;
  double watts = 0;
  double peak_celsius = 0;
  unsigned link_width = 0;                          // the narrowest under load
  double link_gigatransfers = 0;                    // the highest under load
  std::map<std::string, double> throttled_seconds;  // by reason
  std::optional<std::uint64_t> corrected_errors, uncorrected_errors;
  std::vector<BurnPoint> timeline;
};

// seconds = latency + bytes / bandwidth, for one case of a device's `transfer` sweep.
struct TransferFit {
  std::string case_name;
  double latency_microseconds = 0;
  double gigabytes_per_second = 0;
};

// From a device's `roofline` rows, in flops per byte.
struct Ridge {
  std::string precision;
  double intensity = 0;                     // above which the device is compute-bound
  std::optional<double> offload_intensity;  // above which it beats the CPU, with transfers
};

// The smallest n of a sweep from which a device stays faster than its host's CPU; 0 if there is
// none.
struct Crossover {
  std::string benchmark, case_name, precision;
  std::uint64_t resident_n = 0;
  std::optional<std::uint64_t> with_transfers_n;  // absent if transfers were not timed
  std::uint64_t largest_n = 0;                    // the largest n measured on both
};

// Metrics that are derived from several results of one device.
struct DeviceSummary {
  std::string host;
  std::string device;
  std::optional<double> fp64_to_fp32;  // the ratio of the measured peaks
  std::vector<TransferFit> transfers;
  std::vector<Ridge> ridges;
  std::vector<Crossover> crossovers;
};

struct Results {
  bool complete = false;
  std::string reason;  // why it is incomplete, if known
  std::string version;
  std::vector<std::string> command_line;
  std::vector<std::vector<std::string>> resume_command_lines;  // one for each `run --resume`
  std::string start_time;                                      // UTC, "2027-01-02T17:45:49Z"
  double elapsed_seconds = 0;
  std::map<std::string, std::string> environment;
  std::vector<HostInfo> hosts;
  std::vector<BackendInfo> backends;
  std::vector<DeviceInfo> devices;
  std::vector<MeasurementResult> rows;
  std::vector<DeviceSummary> summaries;
  std::string mpi_library;  // the library's name and version
  std::vector<RankInfo> ranks;
  std::vector<BurnRecord> burns;
};

}  // namespace flopworth::results
