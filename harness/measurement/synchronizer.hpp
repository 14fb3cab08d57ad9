// Synchronizes the processes that sample one measurement. The base class is for a single process,
// and MpiSynchronizer for the ranks of a job. All processes must make the same calls in the same
// order.
#pragma once

#include <functional>
#include <string>

#include "harness/common/clock.hpp"

namespace flopworth::harness {

class SampleSynchronizer {
 public:
  virtual ~SampleSynchronizer() = default;

  // Called before each sample.
  virtual void wait_at_barrier() {}
  // Called after each sample. Returns its time until all processes that share the row have
  // finished.
  virtual double get_elapsed_seconds(Clock::time_point start) { return get_seconds_since(start); }
  virtual bool is_measurement_shared() const { return false; }

  virtual bool reduce_logical_or(bool value) { return value; }

  // Returns the kernel configuration that most devices of this model chose, so that their results
  // differ only by hardware.
  virtual std::string vote_on_config(const std::string& /*model*/, const std::string& own_config) {
    return own_config;
  }

  // Runs `work` while the host's other devices are idle. Skips it if the job has no other device.
  virtual void run_exclusively(const std::function<void()>& /*work*/) {}
};

inline SampleSynchronizer& get_local_synchronizer() {
  static SampleSynchronizer synchronizer;
  return synchronizer;
}

}  // namespace flopworth::harness
