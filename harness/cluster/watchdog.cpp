#include "harness/cluster/watchdog.hpp"

#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <format>
#include <utility>

#include "common/errors.hpp"
#include "common/files.hpp"
#include "harness/common/interrupt.hpp"
#include "harness/common/logging.hpp"
#include "harness/output/provenance.hpp"

namespace flopworth::harness {
namespace {

// After the deadline, the heartbeats have this long to reach rank 0, which then saves the file.
constexpr Seconds heartbeat_timeout{2};
constexpr Seconds save_timeout{10};

std::array<char, 512> crash_message{};
std::array<struct sigaction, NSIG> previous_signal_actions{};

void install_crash_handlers() {
  struct sigaction action{};
  action.sa_handler = [](int signal_number) {
    [[maybe_unused]] const auto written =
        ::write(STDERR_FILENO, crash_message.data(), std::strlen(crash_message.data()));
    ::sigaction(signal_number, &previous_signal_actions[signal_number], nullptr);
    std::raise(signal_number);
  };
  for (const int signal_number : {SIGSEGV, SIGBUS, SIGILL, SIGABRT}) {
    ::sigaction(signal_number, &action, &previous_signal_actions[signal_number]);
  }
}

// Returns the state letter of /proc/PID/stat, or 'X' if the process does not exist.
char read_process_state(pid_t process) {
  const std::string text = read_if_present(std::format("/proc/{}/stat", process));
  const std::size_t name_end = text.rfind(") ");
  return name_end == std::string::npos ? 'X' : text[name_end + 2];
}

}  // namespace

Watchdog::Watchdog(Seconds timeout, std::function<void(const AbortInfo&)> on_abort)
    : timeout_(timeout), on_abort_(std::move(on_abort)) {
  install_interrupt_handlers();
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      check_progress();
    }
  });
}

void Watchdog::attach(JobLayout job_layout) {
  // A rank in another PID namespace cannot be monitored.
  std::erase_if(job_layout.local_processes,
                [](const auto& rank) { return read_process_state(rank.second) == 'X'; });
  const std::scoped_lock lock(mutex_);
  job_layout_ = std::move(job_layout);
  if (job_layout_.mpi != nullptr) {
    job_layout_.mpi->set_poll_callback([this] { exchange_heartbeats(); });
    install_crash_handlers();
  }
}

void Watchdog::begin_activity(const std::string& activity, double timeout_factor) {
  reset_deadline();
  timeout_factor_ = timeout_factor;
  const std::scoped_lock lock(mutex_);
  activity_ = activity;
  const std::string text = make_printable(
      std::format("flopworth: {} crashed during {}", format_ranks({job_layout_.rank}), activity));
  *std::format_to_n(crash_message.data(), crash_message.size() - 1, "{}\n", text).out = '\0';
}

void Watchdog::reset_deadline() {
  last_progress_ = Clock::now();
  const std::scoped_lock lock(mutex_);
  heartbeat_ranks_.clear();
  has_logged_diagnosis_ = false;
}

void Watchdog::abort_with_error(const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  abort_job(
      {results::Status::error,
       std::format("{} failed during {}: {}", format_ranks({job_layout_.rank}), activity_, cause),
       {job_layout_.rank}});
}

Seconds Watchdog::get_overdue_time() const {
  return Clock::now() - last_progress_.load() - timeout_factor_.load() * timeout_;
}

void Watchdog::exchange_heartbeats() {
  if (get_overdue_time() < Seconds(0)) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  if (job_layout_.rank == 0) {
    const std::vector<int> heartbeats = job_layout_.mpi->receive_heartbeats();
    heartbeat_ranks_.insert(heartbeats.begin(), heartbeats.end());
  } else if (heartbeat_ranks_.insert(job_layout_.rank).second) {
    job_layout_.mpi->send_heartbeat();
  }
}

void Watchdog::check_progress() {
  const std::scoped_lock lock(mutex_);
  const bool is_root = job_layout_.rank == 0;
  if (was_interrupted() && is_root) {
    // A launcher stops all ranks when one has died.
    const std::vector<int> dead = find_local_ranks_in_state("XZ");
    abort_job({results::Status::crashed,
               dead.empty() ? "interrupted during " + activity_
                            : std::format("{} died during {}", format_ranks(dead), activity_),
               dead});
  }
  if (was_interrupted()) {
    std::this_thread::sleep_for(heartbeat_timeout);  // lets rank 0 save the results first
    abort_job({.reason = format_ranks({job_layout_.rank}) + " was interrupted"});
  }
  if (is_root && get_overdue_time() > heartbeat_timeout) {
    abort_job(diagnose_timeout());
  }
  if (!is_root && get_overdue_time() > heartbeat_timeout / 2 &&
      !std::exchange(has_logged_diagnosis_, true)) {
    // This rank may know a cause that rank 0 cannot observe.
    if (job_layout_.mpi->get_awaited_rank() == backends::Mpi::not_waiting ||
        !find_local_ranks_in_state("TtXZ").empty()) {
      log_message(diagnose_timeout().reason);
    }
  }
  if (get_overdue_time() > heartbeat_timeout + save_timeout) {
    abort_job({.reason = job_layout_.rank == 1
                             ? format_ranks({0}) +
                                   " did not abort the job after the timeout, so it is unresponsive"
                             : ""});
  }
}

AbortInfo Watchdog::diagnose_timeout() const {
  const std::string context = std::format("during {} (timeout {:g} s; see --timeout)", activity_,
                                          timeout_factor_ * timeout_.count());
  const auto make_timeout_info = [&](const std::vector<int>& ranks, const char* symptom) {
    return AbortInfo{results::Status::timeout,
                     std::format("{} {} {}", format_ranks(ranks), symptom, context), ranks};
  };
  if (const std::vector<int> dead = find_local_ranks_in_state("XZ"); !dead.empty()) {
    return {results::Status::crashed,
            std::format("{} died during {}", format_ranks(dead), activity_), dead};
  }
  if (const std::vector<int> stopped = find_local_ranks_in_state("Tt"); !stopped.empty()) {
    return make_timeout_info(stopped, "was stopped by a signal or a debugger");
  }
  const int awaited =
      job_layout_.mpi != nullptr ? job_layout_.mpi->get_awaited_rank() : backends::Mpi::not_waiting;
  if (awaited == backends::Mpi::not_waiting) {
    return make_timeout_info({job_layout_.rank}, "made no progress");
  }
  if (awaited >= 0) {
    return make_timeout_info({awaited}, "did not respond");
  }
  std::vector<int> unresponsive_ranks;
  for (int rank = 1; awaited == backends::Mpi::polling && rank < std::ssize(job_layout_.hosts);
       ++rank) {
    if (!heartbeat_ranks_.contains(rank)) {
      unresponsive_ranks.push_back(rank);
    }
  }
  if (unresponsive_ranks.empty()) {
    return {results::Status::timeout,
            "an MPI call did not complete " + context + ". The responsible rank is unknown"};
  }
  return make_timeout_info(unresponsive_ranks, "did not respond");
}

std::vector<int> Watchdog::find_local_ranks_in_state(std::string_view states) const {
  std::vector<int> ranks;
  for (const auto& [rank, process] : job_layout_.local_processes) {
    if (states.contains(read_process_state(process))) {
      ranks.push_back(rank);
    }
  }
  return ranks;
}

std::string Watchdog::format_ranks(const std::vector<int>& ranks) const {
  constexpr std::size_t max_listed_count = 8;
  if (job_layout_.hosts.empty()) {
    return "a rank on host " + get_host_name();
  }
  std::string text;
  for (std::size_t i = 0; i < std::min(ranks.size(), max_listed_count); ++i) {
    text += std::format("{}rank {} on host {}", i > 0 ? ", " : "", ranks[i],
                        job_layout_.hosts[ranks[i]]);
  }
  return ranks.size() > max_listed_count
             ? std::format("{} and {} more", text, ranks.size() - max_listed_count)
             : text;
}

// Only the thread that initialized MPI may call MPI_Abort, so this exits instead. A launcher then
// kills the job; if it does not, the other ranks' watchdogs exit too.
void Watchdog::abort_job(const AbortInfo& abort_info) {
  if (!abort_info.reason.empty()) {
    log_message(abort_info.reason);
  }
  if (job_layout_.rank == 0) {
    on_abort_(abort_info);
  }
  ::_exit(static_cast<int>(ExitCode::check_failed));
}

}  // namespace flopworth::harness
