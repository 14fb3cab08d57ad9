// Aborts a job in which a rank hangs, dies or is interrupted, and identifies that rank if possible.
//
// Every rank runs one on its own thread. The deadline is reset whenever all ranks synchronize.
// After it expires, the ranks that wait for others send a heartbeat, and rank 0 reports those that
// send none.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "backends/communicator.hpp"
#include "harness/common/clock.hpp"
#include "results/results.hpp"

namespace flopworth::harness {

struct AbortInfo {
  results::Status status = results::Status::error;
  std::string reason;
  std::vector<int> failed_ranks;
};

class Watchdog {
 public:
  // `on_abort` is called on rank 0 before the process ends, from any thread.
  Watchdog(Seconds timeout, std::function<void(const AbortInfo&)> on_abort);

  struct JobLayout {
    backends::Mpi* mpi = nullptr;
    int rank = 0;
    std::vector<std::string> hosts;        // by rank
    std::map<int, pid_t> local_processes;  // the other ranks of this host
  };
  void attach(JobLayout job_layout);

  // Resets the deadline to `timeout_factor` times the timeout. Messages name `activity`.
  void begin_activity(const std::string& activity, double timeout_factor = 1);
  void reset_deadline();

  // For a failure of this rank that cannot be communicated to the others.
  [[noreturn]] void abort_with_error(const std::string& cause);

 private:
  Seconds get_overdue_time() const;
  void exchange_heartbeats();
  void check_progress();
  AbortInfo diagnose_timeout() const;
  std::vector<int> find_local_ranks_in_state(std::string_view states) const;
  std::string format_ranks(const std::vector<int>& ranks) const;
  [[noreturn]] void abort_job(const AbortInfo& abort_info);

  Seconds timeout_;
  std::function<void(const AbortInfo&)> on_abort_;
  std::atomic<Clock::time_point> last_progress_ = Clock::now();
  std::atomic<double> timeout_factor_ = 1;
  std::mutex mutex_;  // guards the members below
  JobLayout job_layout_;
  std::string activity_ = "MPI initialization";
  std::set<int> heartbeat_ranks_;
  bool has_logged_diagnosis_ = false;
  std::jthread thread_;
};

}  // namespace flopworth::harness
