#include "harness/measurement/contention.hpp"

#include <algorithm>
#include <filesystem>
#include <sstream>
#include <vector>

#include "common/files.hpp"

namespace flopworth::harness {
namespace {

// The first two numbers of schedstat are the nanoseconds spent running and spent in a run queue.
std::map<std::string, ThreadTimes> read_thread_times() {
  std::map<std::string, ThreadTimes> times;
  std::error_code error;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", error)) {
    double running_nanoseconds = 0;
    double waiting_nanoseconds = 0;
    std::istringstream(read_if_present(thread.path() / "schedstat")) >> running_nanoseconds >>
        waiting_nanoseconds;
    times[thread.path()] = {1e-9 * running_nanoseconds, 1e-9 * waiting_nanoseconds};
  }
  return times;
}

}  // namespace

// A helper runs for under a tenth of the busiest thread's time. So does a starved compute thread,
// but that one waits for most of the interval.
bool has_contention(std::span<const ThreadTimes> threads, double elapsed_seconds) {
  double max_running_seconds = 0;
  for (const ThreadTimes& thread : threads) {
    max_running_seconds = std::max(max_running_seconds, thread.running_seconds);
  }
  return std::ranges::any_of(threads, [&](const ThreadTimes& thread) {
    const bool is_helper = thread.running_seconds < max_running_seconds / 10 &&
                           thread.waiting_seconds < elapsed_seconds / 2;
    return !is_helper && thread.waiting_seconds > max_wait_fraction * elapsed_seconds;
  });
}

ContentionMonitor::ContentionMonitor()
    : start_(Clock::now()), initial_times_(read_thread_times()) {}

bool ContentionMonitor::is_significant() const {
  std::vector<ThreadTimes> threads;
  for (const auto& [thread, times] : read_thread_times()) {
    const auto found = initial_times_.find(thread);
    const ThreadTimes initial = found == initial_times_.end() ? ThreadTimes{} : found->second;
    threads.push_back({times.running_seconds - initial.running_seconds,
                       times.waiting_seconds - initial.waiting_seconds});
  }
  return has_contention(threads, get_seconds_since(start_));
}

}  // namespace flopworth::harness
