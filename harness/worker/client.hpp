// The supervisor's connection to a worker process.
#pragma once

#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "harness/worker/protocol.hpp"

namespace flopworth::harness {

// Which drivers a worker loads.
struct DriverSelection {
  std::string backend;
  // One of BackendCapabilities::list_driver_settings(), or "" for all of the backend's drivers.
  std::string environment_setting;

  bool operator==(const DriverSelection&) const = default;
};

// Starts its process at the first request, and again after any failure, because a driver that has
// failed may not recover.
class WorkerClient {
 public:
  // If `processors` is empty, the worker may use all of this process's.
  WorkerClient(DriverSelection drivers, Seconds timeout, std::vector<unsigned> processors = {})
      : drivers_(std::move(drivers)), timeout_(timeout), processors_(std::move(processors)) {}

  const DriverSelection& get_drivers() const { return drivers_; }

  // Waits up to `timeout_factor` times the timeout. Throws Interrupted.
  template <typename Request>
  WorkerResult<typename Request::Response> send_request(const Request& request,
                                                        double timeout_factor = 1) {
    const WorkerResult<results::Json> response = exchange_messages(request, timeout_factor);
    if (!response) {
      return std::unexpected(response.error());
    }
    return response->get<typename Request::Response>();
  }

 private:
  WorkerResult<results::Json> exchange_messages(const WorkerRequest& request,
                                                double timeout_factor);

  DriverSelection drivers_;
  Seconds timeout_;
  std::vector<unsigned> processors_;
  std::unique_ptr<ChildProcess> process_;
};

}  // namespace flopworth::harness
