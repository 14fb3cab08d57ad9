// Synchronizes all ranks of a job for one measurement.
//
// Every call is built from the same collective, synchronize_ranks(). A rank that has failed, does
// not take part or waits for its time slot therefore need not follow the others' control flow: it
// repeats that collective until all ranks have reached its stage.
#pragma once

#include <memory>

#include "harness/cluster/job.hpp"
#include "harness/measurement/synchronizer.hpp"

namespace flopworth::harness {

struct TimeSlot {
  int index = 0;
  int count = 1;
};

class MpiSynchronizer final : public SampleSynchronizer {
 public:
  // Collective. The ranks with the same `group` share one results row.
  MpiSynchronizer(ClusterJob& job, int group, TimeSlot time_slot = {});

  backends::Communicator& get_group() { return *group_; }

  void wait_at_barrier() override { synchronize_ranks(0); }
  double get_elapsed_seconds(Clock::time_point start) override;
  bool is_measurement_shared() const override { return group_->get_rank_count() > 1; }
  bool reduce_logical_or(bool value) override {
    return synchronize_ranks(value ? 1 : 0).world_maximum > 0;
  }
  std::string vote_on_config(const std::string& model, const std::string& own_config) override;
  void run_exclusively(const std::function<void()>& work) override;

  bool reduce_group_logical_or(bool value) {
    return synchronize_ranks(value ? 1 : 0).group_maximum > 0;
  }

  // Returns when all ranks have called it.
  void finish();

 private:
  struct Reduction {
    double group_maximum = 0, world_maximum = 0;
    double min_stage = 0;
    Clock::time_point group_arrival_time;
    std::vector<std::string> config_votes;
  };

  Reduction synchronize_ranks(double value,
                              backends::WaitPolicy wait_policy = backends::WaitPolicy::spin,
                              const std::string& config_vote = "");
  void wait_for_stage(int stage);

  ClusterJob& job_;
  std::unique_ptr<backends::Communicator> group_;
  TimeSlot time_slot_;
  int stage_ = 0;
};

}  // namespace flopworth::harness
