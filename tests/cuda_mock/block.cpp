// A warp runs from one block barrier to the next before the following warp starts, so only a block
// barrier orders one warp's accesses with another's. Within a warp, the lanes run one after the
// other from one warp barrier to the next.
#include "tests/cuda_mock/block.hpp"

#include <algorithm>
#include <array>
#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>
#include <optional>
#include <vector>

namespace cuda_mock {
namespace {

using boost::context::fiber;

enum class StopReason { warp_barrier, block_barrier, exit };

constexpr unsigned warp_size = 32;

fiber scheduler;
StopReason stop_reason = StopReason::exit;

void suspend_thread(bool is_block_barrier) {
  stop_reason = is_block_barrier ? StopReason::block_barrier : StopReason::warp_barrier;
  scheduler = std::move(scheduler).resume();
}

class Block {
 public:
  Block(const KernelEntry& entry, void** arguments, unsigned thread_count)
      : entry_(entry), arguments_(arguments), threads_(thread_count) {}

  bool run() {
    for (std::optional<StopReason> reason; reason != StopReason::exit;) {
      reason = run_warp(0);
      for (unsigned first = warp_size; first < threads_.size(); first += warp_size) {
        has_diverged_ = run_warp(first) != reason || has_diverged_;
      }
      if (has_diverged_) {
        return false;
      }
    }
    return true;
  }

 private:
  // Runs a warp to its next block barrier or to its exit.
  StopReason run_warp(unsigned first) {
    const unsigned end = std::min<unsigned>(first + warp_size, threads_.size());
    StopReason reason = StopReason::warp_barrier;
    while (reason == StopReason::warp_barrier && !has_diverged_) {
      reason = resume_thread(first);
      for (unsigned thread = first + 1; thread < end; ++thread) {
        has_diverged_ = resume_thread(thread) != reason || has_diverged_;
      }
    }
    return reason;
  }

  StopReason resume_thread(unsigned index) {
    static boost::context::pooled_fixedsize_stack stacks(65536);
    fiber& thread = threads_[index];
    if (!thread) {
      thread = fiber(std::allocator_arg, stacks, [this](fiber&& caller) {
        scheduler = std::move(caller);
        entry_.run(arguments_);
        stop_reason = StopReason::exit;
        return std::move(scheduler);
      });
    }
    entry_.thread->index.x = index;
    thread = std::move(thread).resume();
    return stop_reason;
  }

  const KernelEntry& entry_;
  void** arguments_;
  std::vector<fiber> threads_;
  bool has_diverged_ = false;
};

}  // namespace

bool run_block(const KernelEntry& entry, void** arguments, unsigned thread_count) {
  entry.thread->barrier = suspend_thread;
  return Block(entry, arguments, thread_count).run();
}

}  // namespace cuda_mock
