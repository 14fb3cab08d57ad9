#include "harness/worker/server.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>
#include <array>
#include <csignal>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "backends/modules.hpp"
#include "harness/measurement/burn_worker.hpp"
#include "harness/measurement/measure.hpp"
#include "harness/worker/protocol.hpp"

namespace flopworth::harness {
namespace {

// Keeps one device open at a time.
class WorkerServer {
 public:
  explicit WorkerServer(std::string backend_name) : backend_name_(std::move(backend_name)) {}

  // Returns the encoded response. An exception becomes an error response.
  std::string handle_line(std::string_view line) {
    try {
      const auto handle_typed = [this]<typename Request>(const Request& request) {
        const typename Request::Response response = handle_request(request);
        return encode_response(WorkerResult<results::Json>(std::in_place, response));
      };
      return std::visit(handle_typed, decode_request(line));
    } catch (const std::exception& error) {
      return encode_response(
          WorkerResult<results::Json>(std::unexpect, classify_exception(error), error.what()));
    }
  }

 private:
  backends::Backend& get_backend() {
    if (!backend_) {
      backend_ = backends::open_backend(backend_name_);
    }
    return *backend_;
  }

  backends::Device& get_device(std::size_t index) {
    if (!device_ || index != device_index_) {
      device_.reset();
      device_ = get_backend().open(index);
      device_index_ = index;
    }
    return *device_;
  }

  std::size_t handle_request(const DeviceCountRequest& /*request*/) {
    return get_backend().get_device_count();
  }

  std::vector<std::size_t> handle_request(const PartitionParentsRequest& /*request*/) {
    return get_backend().list_partition_parents();
  }

  DeviceInfo handle_request(const DeviceInfoRequest& request) {
    return get_device(request.device_index).get_info();
  }

  std::string handle_request(const LibraryVersionRequest& request) {
    return backends::open_library(get_device(request.device_index), request.variant,
                                  request.operation)
        ->get_version();
  }

  results::MeasurementResult handle_request(const MeasureRequest& request) {
    backends::Device& device = get_device(request.device_index);
    return measure_benchmark(device, request.measurement, get_local_synchronizer(),
                             request.measurement.energy_seconds > 0
                                 ? backends::open_sensors(device.get_info())
                                 : backends::SensorReader());
  }

  BurnState handle_request(const StartBurnRequest& request) {
    backends::Device& device = get_device(request.device_index);
    burn_worker_ = std::make_unique<BurnWorker>(device, request.loads,
                                                backends::open_sensors(device.get_info()));
    return burn_worker_->get_state();
  }

  BurnState handle_request(const BurnTickRequest& request) {
    burn_worker_->run_tick(request.seconds, request.is_last);
    return burn_worker_->get_state();
  }

  std::string backend_name_;
  std::unique_ptr<backends::Backend> backend_;
  std::unique_ptr<backends::Device> device_;
  std::size_t device_index_ = 0;
  std::unique_ptr<BurnWorker> burn_worker_;
};

}  // namespace

void run_worker_server(const std::string& backend) {
  // The worker dies with the thread that started it. If that has already died, the socket is
  // closed.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (pollfd descriptor{.fd = ChildProcess::socket_descriptor};
      ::poll(&descriptor, 1, 0) > 0 && descriptor.revents == POLLHUP) {
    return;
  }
  // A batch system signals every process of a job. The supervisor stops the worker itself, and
  // would otherwise record a crash.
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP}) {
    std::signal(signal_number, SIG_IGN);
  }
  // A program that a driver starts must not keep the socket open after the worker has died.
  ::fcntl(ChildProcess::socket_descriptor, F_SETFD, FD_CLOEXEC);
  std::FILE* const requests = ::fdopen(ChildProcess::socket_descriptor, "r");
  if (requests == nullptr) {
    throw BadInput("`worker` is an internal command; see --help");
  }
  WorkerServer server(backend);
  std::array<char, 65536> line{};
  while (std::fgets(line.data(), line.size(), requests) != nullptr) {
    ::dprintf(ChildProcess::socket_descriptor, "%s\n", server.handle_line(line.data()).c_str());
  }
}

}  // namespace flopworth::harness
