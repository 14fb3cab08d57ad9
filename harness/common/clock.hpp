// The monotonic clock and the duration type of all timing and timeouts.
#pragma once

#include <chrono>

namespace flopworth::harness {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

inline double get_seconds_since(Clock::time_point start) {
  return Seconds(Clock::now() - start).count();
}

}  // namespace flopworth::harness
