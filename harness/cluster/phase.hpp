// A phase of a cluster job: each rank has at most one device, all of one backend and kind.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backends/interface/device.hpp"
#include "harness/cluster/mpi_synchronizer.hpp"
#include "harness/cluster/rank_inventory.hpp"

namespace flopworth::harness {

struct Phase {
  std::string backend;
  bool is_first_round = true;  // later rounds take the devices that had no rank
  std::optional<DeviceAssignment> assignment;
  std::vector<std::string> devices;  // ids by rank; empty for a rank without a device
};

// Collective. A backend's CPUs and GPUs get separate phases.
std::vector<Phase> plan_phases(ClusterJob& job, RankInventory& rank_inventory,
                               const Selection& selection);

// Keeps one device open at a time.
class DeviceCache {
 public:
  backends::Device& open_device(const DeviceAssignment& assignment);

 private:
  std::map<std::string, std::pair<DriverSelection, std::unique_ptr<backends::Backend>>> backends_;
  std::unique_ptr<backends::Device> device_;
  std::string id_;
};

// `measure` is collective, and returns this rank's result if it has one. Rank 0 merges the results.
struct ClusterMeasurement {
  results::MeasurementResult
      common_row;  // the fields that all its rows share; `device` is the backend
  std::function<std::optional<results::MeasurementResult>()> measure;
};

// The state that the planners of one phase share.
struct PhaseContext {
  ClusterJob& job;
  const RankInventory& rank_inventory;
  const Selection& selection;
  const Phase& phase;
  DeviceCache& device_cache;
};

// The single-host benchmarks, on all the phase's devices concurrently.
std::vector<ClusterMeasurement> plan_concurrent_benchmarks(const PhaseContext& context);

// The benchmarks that span ranks. Only one phase needs the cases that use host memory alone.
std::vector<ClusterMeasurement> plan_distributed_benchmarks(const PhaseContext& context,
                                                            bool with_host_cases);

}  // namespace flopworth::harness
