// The supervisor's side of one device's burn: a thread that sends ticks to that device's worker.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "harness/measurement/burn_log.hpp"
#include "harness/worker/discovery.hpp"

namespace flopworth::harness {

class BurnController {
 public:
  enum class Stage { setting_up, ready, running, done };

  // Starts the setup immediately, and then waits for start_load().
  BurnController(const DeviceLocation& location, std::vector<unsigned> processors,
                 std::vector<results::MeasurementResult> planned, Seconds duration,
                 Seconds timeout);

  void start_load();

  Stage get_stage() const;
  bool has_failed() const;
  BurnState get_state() const;  // after a failure, the record up to that point

 private:
  void run(const std::stop_token& stop, WorkerClient& worker, std::size_t device_index,
           Seconds duration, Seconds timeout);
  bool apply_response(const WorkerResult<BurnState>& response, Stage next);

  mutable std::mutex mutex_;
  std::condition_variable_any start_condition_;
  bool is_started_ = false;
  Stage stage_ = Stage::setting_up;
  BurnState state_;
  std::jthread thread_;
};

}  // namespace flopworth::harness
