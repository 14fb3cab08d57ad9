#include "harness/cluster/mpi_synchronizer.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <map>

namespace flopworth::harness {

MpiSynchronizer::MpiSynchronizer(ClusterJob& job, int group, TimeSlot time_slot)
    : job_(job), time_slot_(time_slot) {
  // split() blocks without polling, so a hung rank must be detected before it.
  synchronize_ranks(0, backends::WaitPolicy::sleep);
  group_ = job.get_world().split(group);
}

// The group synchronizes first, to stop the clock, and again last, so that its ranks continue
// together however long the other ranks sleep.
MpiSynchronizer::Reduction MpiSynchronizer::synchronize_ranks(double value,
                                                              backends::WaitPolicy wait_policy,
                                                              const std::string& config_vote) {
  std::array group_values{value};
  if (group_) {
    group_->all_reduce_max(group_values, wait_policy);
  }
  Reduction reduction{.group_maximum = group_values[0], .group_arrival_time = Clock::now()};
  std::array world_values{value, -static_cast<double>(stage_), config_vote.empty() ? 0.0 : 1.0};
  job_.get_world().all_reduce_max(world_values, wait_policy);
  job_.get_watchdog().reset_deadline();
  reduction.world_maximum = world_values[0];
  reduction.min_stage = -world_values[1];
  if (world_values[2] > 0) {
    reduction.config_votes = job_.get_world().all_gather(config_vote);
  }
  if (group_) {
    group_->all_reduce_max(group_values, wait_policy);
  }
  return reduction;
}

void MpiSynchronizer::wait_for_stage(int stage) {
  stage_ = stage;
  while (synchronize_ranks(0, backends::WaitPolicy::sleep).min_stage < stage) {
  }
}

// Ranks that share a core or a GPU may run sequentially, and each would time only itself. So each
// clock runs until the group's last rank is done, and the longest time counts.
double MpiSynchronizer::get_elapsed_seconds(Clock::time_point start) {
  return synchronize_ranks(Seconds(synchronize_ranks(0).group_arrival_time - start).count())
      .group_maximum;
}

std::string MpiSynchronizer::vote_on_config(const std::string& model,
                                            const std::string& own_config) {
  const std::string prefix = model + "\n";
  std::map<std::string, int> votes;
  for (const std::string& config_vote :
       synchronize_ranks(0, backends::WaitPolicy::sleep, prefix + own_config).config_votes) {
    if (config_vote.starts_with(prefix)) {
      ++votes[config_vote.substr(prefix.size())];
    }
  }
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

void MpiSynchronizer::run_exclusively(const std::function<void()>& work) {
  if (time_slot_.count > 1) {
    wait_for_stage(1 + time_slot_.index);
    work();
    wait_for_stage(1 + time_slot_.count);
  }
}

void MpiSynchronizer::finish() { wait_for_stage(std::numeric_limits<int>::max()); }

}  // namespace flopworth::harness
