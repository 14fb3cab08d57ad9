#include "harness/burn/controller.hpp"

#include <format>
#include <utility>

#include "harness/common/interrupt.hpp"
#include "harness/common/logging.hpp"
#include "harness/output/provenance.hpp"
#include "results/statistics.hpp"

namespace flopworth::harness {
namespace {

// Messaging and sensor reads between two ticks take less than this.
constexpr double min_stall_seconds = 0.5;

// The setup and the last tick each sweep all of the memory, which may be terabytes.
constexpr double memory_sweep_timeout_factor = 5;

}  // namespace

BurnController::BurnController(const DeviceLocation& location, std::vector<unsigned> processors,
                               std::vector<results::MeasurementResult> planned, Seconds duration,
                               Seconds timeout)
    : state_{planned, {.host = planned.front().host, .device = planned.front().device}},
      thread_([=, this, processors = std::move(processors)](const std::stop_token& stop) {
        try {
          WorkerClient worker(location.drivers, timeout, processors);
          run(stop, worker, location.index, duration, timeout);
        } catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch): the watchdog ends the job
        } catch (const std::exception& error) {
          apply_response(std::unexpected(WorkerError{results::Status::error, error.what()}),
                         Stage::done);
        }
      }) {}

void BurnController::run(const std::stop_token& stop, WorkerClient& worker,
                         std::size_t device_index, Seconds duration, Seconds timeout) {
  if (!apply_response(worker.send_request(StartBurnRequest{device_index, get_state().rows},
                                          memory_sweep_timeout_factor),
                      Stage::ready)) {
    return;
  }
  if (std::unique_lock lock(mutex_);
      !start_condition_.wait(lock, stop, [this] { return is_started_; })) {
    return;
  }
  const Seconds tick = std::min(duration / 12, Seconds(1));
  Clock::time_point tick_start = Clock::now();
  for (std::size_t tick_count = 1; !stop.stop_requested(); ++tick_count) {
    const results::BurnRecord earlier = get_state().record;
    const bool is_last =
        tick_count >= results::min_sample_count && Seconds(earlier.seconds) + tick >= duration;
    WorkerResult<BurnState> response =
        worker.send_request(BurnTickRequest{tick.count(), is_last},
                            (is_last ? memory_sweep_timeout_factor : 1) + tick / timeout);
    if (!response) {
      apply_response(response, Stage::done);
      return;
    }

    // This covers a stall within an iteration and a suspension between ticks.
    results::BurnRecord& record = response->record;
    const Clock::time_point previous_start = std::exchange(tick_start, Clock::now());
    const double idle_seconds =
        Seconds(tick_start - previous_start).count() - (record.seconds - earlier.seconds);
    record.stalled_seconds =
        earlier.stalled_seconds + (idle_seconds > min_stall_seconds ? idle_seconds : 0);
    if (Seconds(record.stalled_seconds) > duration + timeout) {
      apply_response(std::unexpected(WorkerError{
                         results::Status::timeout,
                         std::format("stalled for {:.0f} s in total", record.stalled_seconds)}),
                     Stage::done);
      return;
    }
    const bool is_done = is_last && Seconds(record.seconds) >= duration;
    apply_response(response, is_done ? Stage::done : Stage::running);
    if (is_done) {
      return;
    }
  }
}

// Returns false if `response` is an error, which ends this device's burn.
bool BurnController::apply_response(const WorkerResult<BurnState>& response, Stage next) {
  const std::scoped_lock lock(mutex_);
  if (response) {
    state_ = *response;
    stage_ = next;
    return true;
  }
  const results::BurnRecord& record = state_.record;
  const std::string reason =
      strip_directories(std::format("after {:.0f} s: {}", record.seconds, response.error().reason));
  for (results::MeasurementResult& row : state_.rows) {
    // A discovered device that cannot run its load fails, even if the error is `unsupported`.
    row.status = results::is_failure(response.error().status) ? response.error().status
                                                              : results::Status::error;
    row.reason = reason;
  }
  log_message(std::format("{} {} failed {}", record.host, record.device, reason));
  stage_ = Stage::done;
  return false;
}

void BurnController::start_load() {
  const std::scoped_lock lock(mutex_);
  is_started_ = true;
  start_condition_.notify_all();
}

BurnController::Stage BurnController::get_stage() const {
  const std::scoped_lock lock(mutex_);
  return stage_;
}

bool BurnController::has_failed() const {
  const std::scoped_lock lock(mutex_);
  return state_.rows.front().status != results::Status::ok;
}

BurnState BurnController::get_state() const {
  const std::scoped_lock lock(mutex_);
  return state_;
}

}  // namespace flopworth::harness
