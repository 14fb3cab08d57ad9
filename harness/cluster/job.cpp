#include "harness/cluster/job.hpp"

#include <unistd.h>

#include <cstdio>
#include <format>
#include <map>

#include "backends/host/topology.hpp"
#include "backends/modules.hpp"
#include "harness/cluster/single_rank_communicator.hpp"
#include "harness/common/interrupt.hpp"
#include "harness/common/launcher.hpp"
#include "harness/common/logging.hpp"
#include "harness/output/provenance.hpp"
#include "results/formatting.hpp"

namespace flopworth::harness {
namespace {

// An input error that all ranks have received.
struct CollectiveInputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Each of `machines` is "name<newline>boot id". Distinct machines with one name, such as
// "localhost", get a numeric suffix.
std::vector<std::string> make_distinct_host_names(const std::vector<std::string>& machines) {
  std::map<std::string, std::string> names;
  std::map<std::string, int> name_counts;
  std::vector<std::string> rank_names;
  for (const std::string& machine : machines) {
    std::string& name = names[machine];
    if (name.empty()) {
      name = machine.substr(0, machine.find('\n'));
      const int name_count = ++name_counts[name];
      name += name_count > 1 ? std::format("#{}", name_count) : "";
    }
    rank_names.push_back(name);
  }
  return rank_names;
}

}  // namespace

ClusterJob::ClusterJob(const RunOptions& options, const OutputCallbacks& callbacks)
    : options_(options),
      recorder_(options, callbacks),
      watchdog_(Seconds(options.timeout_seconds),
                [this](const AbortInfo& abort_info) { handle_abort(abort_info); }) {
  ::dup2(STDERR_FILENO, STDOUT_FILENO);  // keeps driver output out of the JSON
}

ExitCode ClusterJob::finalize() {
  std::fflush(stdout);
  ::dup2(standard_output_, STDOUT_FILENO);
  is_finalized_ = true;
  return recorder_.finalize();
}

ExitCode ClusterJob::run(const RunOptions& options, Scope scope, bool with_mpi,
                         const OutputCallbacks& callbacks,
                         const std::function<void(ClusterJob&)>& work) {
  ClusterJob job(options, callbacks);
  ExitCode code = ExitCode::success;
  try {
    const std::string early_error = job.prepare_before_mpi(scope);
    job.initialize_communicators(with_mpi);
    job.validate_on_all_ranks([&] {
      if (!early_error.empty()) {
        throw BadInput(early_error);
      }

      job.update_results(&Recorder::lock_output);
    });
    work(job);
    job.watchdog_.begin_activity("the saving of the results", 10);
    if (job.get_rank() == 0) {
      const std::scoped_lock lock(job.mutex_);
      job.recorder_.results.complete = true;
      code = job.finalize();
    }
  } catch (const CollectiveInputError& input_error) {
    if (job.get_rank() == 0) {
      log_message(input_error.what());
      job.recorder_.restore_output();
    }
    code = ExitCode::bad_input;
  } catch (const Interrupted&) {
    std::this_thread::sleep_for(std::chrono::hours(1));  // the watchdog's thread aborts the job
  } catch (const std::exception& error) {
    if (job.world_ == nullptr) {
      log_message(std::string("MPI is unavailable: ") + error.what());
      return ExitCode::nothing_measured;
    }
    job.watchdog_.abort_with_error(error.what());
  }
  job.get_world().broadcast_text("");  // no rank exits before rank 0 is done
  job.watchdog_.attach({.rank = 0});
  job.watchdog_.begin_activity("MPI finalization", 1 + 30 / options.timeout_seconds);
  return code;
}

// Resolves the selection and, on the launcher's rank 0, locks the output: MPI initialization can
// fail or hang, and an earlier passing file must not survive that. Returns the message of an input
// error, which all ranks learn once MPI is running.
std::string ClusterJob::prepare_before_mpi(Scope scope) {
  try {
    selection_ = resolve_selection(options_.selection, scope);
    if (const std::optional<Launcher> launcher = detect_launcher();
        launcher && launcher->rank == 0) {
      const std::scoped_lock lock(mutex_);
      recorder_.lock_output();
    }
  } catch (const BadInput& error) {
    return error.what();
  }
  return {};
}

void ClusterJob::initialize_communicators(bool with_mpi) {
  watchdog_.begin_activity("MPI initialization", 1 + 60 / options_.timeout_seconds);
  mpi_ = with_mpi ? backends::open_mpi() : nullptr;
  world_ = with_mpi ? mpi_->get_world().split(0) : std::make_unique<SingleRankCommunicator>();
  if (world_->get_rank_count() == 1 && detect_launcher().value_or(Launcher{}).has_other_ranks()) {
    throw CollectiveInputError(
        std::format("the launcher started several ranks, but MPI reports one. Use the launcher of "
                    "{}, or give srun --mpi=pmix",
                    mpi_->get_version()));
  }
  host_names_ = make_distinct_host_names(
      world_->all_gather(get_host_name() + "\n" + backends::read_boot_id()));
  host_communicator_ = world_->split(static_cast<int>(
      std::ranges::find(host_names_, host_names_[get_rank()]) - host_names_.begin()));

  Watchdog::JobLayout job_layout{mpi_.get(), get_rank(), host_names_};
  const std::vector<std::string> processes =
      host_communicator_->all_gather(std::to_string(::getpid()));
  for (int other = 0, local = 0; other < world_->get_rank_count(); ++other) {
    if (host_names_[other] == host_names_[get_rank()]) {
      job_layout.local_processes[other] = std::stoi(processes[local++]);
    }
  }
  job_layout.local_processes.erase(get_rank());
  watchdog_.attach(std::move(job_layout));
  recorder_.results.mpi_library = mpi_ ? mpi_->get_version() : "";
}

void ClusterJob::validate_on_all_ranks(const std::function<void()>& check) {
  std::string message;
  try {
    check();
  } catch (const BadInput& error) {
    message = error.what();
  }
  const std::vector<std::string> all = world_->gather(message);
  const auto first = std::ranges::find_if(all, [](const auto& text) { return !text.empty(); });
  if (first != all.end() && first != all.begin()) {
    message = std::format("host {}: {}", host_names_[first - all.begin()], *first);
  }
  if (message = world_->broadcast_text(message); !message.empty()) {
    throw CollectiveInputError(message);
  }
}

void ClusterJob::begin_measurement(const results::MeasurementResult& row) {
  watchdog_.begin_activity(std::format("{} on {}", results::format_case_label(row), row.device));
  const std::scoped_lock lock(mutex_);
  current_row_ = row;
}

void ClusterJob::update_results(const std::function<void(Recorder&)>& change) {
  if (get_rank() == 0) {
    const std::scoped_lock lock(mutex_);
    change(recorder_);
    recorder_.save();
  }
}

void ClusterJob::handle_abort(const AbortInfo& abort_info) {
  // The lock is never released if the file system hangs.
  const std::unique_lock lock(mutex_, std::chrono::seconds(5));
  if (!lock || is_finalized_) {
    return;
  }
  results::Results& results = recorder_.results;
  results.reason = strip_directories(abort_info.reason);
  for (const int failed_rank : abort_info.failed_ranks) {
    if (current_row_.benchmark.empty()) {
      break;
    }
    const RankInfo& rank = results.ranks.at(failed_rank);
    if (const auto device = std::ranges::find(rank.devices, current_row_.device, get_backend_name);
        device != rank.devices.end()) {
      results::MeasurementResult& row = results.rows.emplace_back(current_row_);
      row.host = rank.host;
      row.device = *device;
      row.status = abort_info.status;
      row.reason = results.reason;
    }
  }
  finalize();
}

}  // namespace flopworth::harness
