// Separates the time in which a device worked from the time in which its worker was stalled.
#pragma once

#include <algorithm>

namespace flopworth::harness {

class StallDetector {
 public:
  explicit StallDetector(double first_iteration_seconds)
      : typical_seconds_(first_iteration_seconds) {}

  // Returns the stalled part of an iteration. The typical time adapts to a lasting slowdown within
  // a few iterations, so throttling counts as load.
  double add_iteration(double iteration_seconds) {
    const double limit_seconds = (4 * typical_seconds_) + 0.1;
    const double stalled_seconds =
        iteration_seconds > limit_seconds ? iteration_seconds - typical_seconds_ : 0;
    typical_seconds_ += (std::min(iteration_seconds, limit_seconds) - typical_seconds_) / 8;
    return stalled_seconds;
  }

 private:
  double typical_seconds_;
};

}  // namespace flopworth::harness
