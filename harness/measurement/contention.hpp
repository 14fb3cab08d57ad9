// Detects whether other processes kept this process's compute threads from running.
#pragma once

#include <map>
#include <span>
#include <string>

#include "harness/common/clock.hpp"

namespace flopworth::harness {

// Less waiting than this affects too few samples to move their median.
inline constexpr double max_wait_fraction = 0.2;

struct ThreadTimes {
  double running_seconds = 0;
  double waiting_seconds = 0;  // runnable, but without a CPU
};

// Whether a compute thread waited for more than max_wait_fraction of `elapsed_seconds`. Helper
// threads, such as the watchdog's or MPI's, do not count: the busy compute threads delay them.
bool has_contention(std::span<const ThreadTimes> threads, double elapsed_seconds);

class ContentionMonitor {
 public:
  ContentionMonitor();

  // has_contention() since construction. False if the kernel keeps no scheduler statistics.
  bool is_significant() const;

 private:
  Clock::time_point start_;
  std::map<std::string, ThreadTimes> initial_times_;  // by thread
};

}  // namespace flopworth::harness
