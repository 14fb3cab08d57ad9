// The identity of a measurement: what two rows must have in common to measure the same thing.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "results/results.hpp"

namespace flopworth::results {

// The host and the device are not part of the key, nor is the size of a single-host problem, which
// follows from a device's free memory. Callers that need them pair the key with those fields.
struct MeasurementKey {
  std::string benchmark;
  std::string case_name;
  std::string precision;
  std::string variant;

  // Set only for a distributed row, which is comparable only at the same scale.
  std::string backend;  // empty for messages in host memory
  std::uint64_t n = 0;
  std::uint64_t message_bytes = 0;
  unsigned rank_count = 0;
  unsigned host_count = 0;

  auto operator<=>(const MeasurementKey&) const = default;
};

inline MeasurementKey get_measurement_key(const MeasurementResult& row) {
  MeasurementKey key{row.benchmark, row.case_name, row.precision, row.variant};
  if (is_distributed(row)) {
    if (row.case_name != "host" && !is_link(row)) {
      key.backend = get_backend_name(row.device);
    }
    key.n = row.n;
    key.message_bytes = row.message_bytes;
    key.rank_count = row.rank_count;
    key.host_count = row.host_count;
  }
  return key;
}

}  // namespace flopworth::results
