// This process as one rank of a job: its communicators, its watchdog and, on rank 0, the results
// file.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "backends/communicator.hpp"
#include "harness/cluster/watchdog.hpp"
#include "harness/output/recorder.hpp"

namespace flopworth::harness {

class ClusterJob {
 public:
  // Runs `work`. Only rank 0 returns the job's exit code. The other ranks return 0 unless they fail
  // themselves, because a launcher would otherwise kill rank 0 before it has written the file.
  static ExitCode run(const RunOptions& options, Scope scope, bool with_mpi,
                      const OutputCallbacks& callbacks,
                      const std::function<void(ClusterJob&)>& work);

  const RunOptions& get_options() const { return options_; }
  const Selection& get_selection() const { return selection_; }  // resolved
  Watchdog& get_watchdog() { return watchdog_; }

  backends::Communicator& get_world() { return *world_; }
  // The ranks on this rank's host.
  backends::Communicator& get_host_communicator() { return *host_communicator_; }
  const backends::Mpi* get_mpi() const { return mpi_.get(); }
  int get_rank() const { return world_->get_rank(); }
  const std::string& get_rank_host(int rank) const { return host_names_[rank]; }

  // Collective. If `check` throws BadInput on any rank, the job ends with that message.
  void validate_on_all_ranks(const std::function<void()>& check);

  // `row` describes the measurement, with the backend's name as its device. If a rank hangs, a copy
  // of it records the failure.
  void begin_measurement(const results::MeasurementResult& row);

  // On rank 0, applies `change` and saves the results. Does nothing on other ranks.
  void update_results(const std::function<void(Recorder&)>& change);

 private:
  ClusterJob(const RunOptions& options, const OutputCallbacks& callbacks);
  std::string prepare_before_mpi(Scope scope);
  void initialize_communicators(bool with_mpi);
  ExitCode finalize();
  void handle_abort(const AbortInfo& abort_info);

  const RunOptions& options_;
  Selection selection_;

  int standard_output_ = ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  std::recursive_timed_mutex mutex_;  // guards the next three from the watchdog's thread
  Recorder recorder_;
  results::MeasurementResult current_row_;
  bool is_finalized_ = false;
  Watchdog watchdog_;
  std::unique_ptr<backends::Mpi> mpi_;
  std::unique_ptr<backends::Communicator> world_;
  std::unique_ptr<backends::Communicator> host_communicator_;
  std::vector<std::string> host_names_;  // by rank
};

}  // namespace flopworth::harness
