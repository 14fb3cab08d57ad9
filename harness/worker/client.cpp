#include "harness/worker/client.hpp"

#include <filesystem>

#include "backends/host/affinity.hpp"
#include "backends/modules.hpp"
#include "harness/common/environment.hpp"
#include "harness/common/interrupt.hpp"

namespace flopworth::harness {
namespace {

std::vector<std::string> make_worker_environment(const DriverSelection& drivers) {
  std::vector<std::string> environment = get_measurement_environment();
  if (backends::get_backend_capabilities(drivers.backend).may_use_host_cores) {
    // OpenMP threads would spin after generating the inputs, on cores that the driver needs.
    environment.emplace_back("OMP_WAIT_POLICY=passive");
  }
  if (!drivers.environment_setting.empty()) {
    // getenv() returns the first of two definitions.
    environment.insert(environment.begin(), drivers.environment_setting);
  }
  return environment;
}

}  // namespace

WorkerResult<results::Json> WorkerClient::exchange_messages(const WorkerRequest& request,
                                                            double timeout_factor) {
  if (!process_) {
    const backends::ScopedAffinity inherited(
        processors_.empty() ? backends::get_permitted_processors() : processors_);
    process_ = std::make_unique<ChildProcess>(
        std::vector<std::string>{std::filesystem::read_symlink("/proc/self/exe"), "worker",
                                 drivers_.backend},
        make_worker_environment(drivers_));
  }
  WorkerResult<results::Json> response =
      process_->send_request(encode_request(request), timeout_factor * timeout_)
          .and_then(decode_response);
  if (!response && results::is_failure(response.error().status)) {
    process_.reset();
    throw_if_interrupted();  // the same signal may have killed a driver's compiler
  }
  return response;
}

}  // namespace flopworth::harness
