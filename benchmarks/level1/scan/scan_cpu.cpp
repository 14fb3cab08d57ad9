// The scan on the CPU: the decoupled look-back of scan.kernel, or reduce-then-scan.
#include <atomic>
#include <numeric>
#include <thread>

#include "backends/host/threads.hpp"
#include "backends/host/topology.hpp"
#include "benchmarks/level1/scan/scan.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/level1/scan/scan_cpu.cpp"
#include <hwy/foreach_target.h>

#include "benchmarks/framework/streams.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {
namespace {

// Writes the prefix sums of `scan_range` plus `initial_value`, and returns the sum of `sum_range`.
// One loop does both, so that the loads of the second overlap the arithmetic of the first.
template <typename T, bool Streaming>
T scan_and_sum(const scan::Job& job, backends::IndexRange scan_range, T initial_value,
               backends::IndexRange sum_range) {
  const Tag<T> tag;
  const hn::RebindToSigned<Tag<T>> index_tag;
  const T* const values = job.values.as<T>() + scan_range.begin;
  const T* const next_values = job.values.as<T>() + sum_range.begin;
  T* const sums = job.sums.as<T>() + scan_range.begin;
  const auto last_lane = hn::IndicesFromVec(tag, hn::Set(index_tag, lanes<T> - 1));
  Vector<T> prefix = hn::Set(tag, initial_value);
  Vector<T> next_sum = hn::Zero(tag);
  for (std::uint64_t i = 0; i < std::max(scan_range.size(), sum_range.size()); i += lanes<T>) {
    if (i < sum_range.size()) {
      prefetch_to_level2(next_values + i + 8192 / sizeof(T));
      next_sum += hn::Load(tag, next_values + i);
    }
    if (i < scan_range.size()) {
      __builtin_prefetch(values + i + 512 / sizeof(T));
      Vector<T> local_scan = hn::Load(tag, values + i);
      FLOPWORTH_UNROLL
      for (int shift = 1; shift < static_cast<int>(lanes<T>); shift *= 2) {
        const auto source_lanes = hn::Max(hn::Iota(index_tag, -shift), hn::Zero(index_tag));
        local_scan += hn::IfThenZeroElse(
            hn::FirstN(tag, shift),
            hn::TableLookupLanes(local_scan, hn::IndicesFromVec(tag, source_lanes)));
      }
      store_vector<Streaming>(prefix + local_scan, tag, sums + i);
      prefix += hn::TableLookupLanes(local_scan, last_lane);
    }
  }
  hwy::FlushStream();
  return hn::GetLane(hn::SumOfLanes(tag, next_sum));
}

template <typename T>
class TileStates {
 public:
  explicit TileStates(std::size_t tile_count) : states_(tile_count) {}

  void begin_launch() {
    ticket_ = 0;
    aggregate_status_ += 2;
  }
  std::uint64_t take_ticket() { return ticket_++; }

  T compute_tile_prefix(std::size_t tile, T aggregate, T initial_value) {
    states_[tile].aggregate = aggregate;
    states_[tile].status.store(aggregate_status_, std::memory_order_release);
    T sum = 0;
    std::size_t predecessor_count = tile;
    for (; predecessor_count > 0 &&
           wait_for_status(states_[predecessor_count - 1]) == aggregate_status_;
         --predecessor_count) {
      sum += states_[predecessor_count - 1].aggregate;
    }
    sum += predecessor_count > 0 ? states_[predecessor_count - 1].inclusive_prefix : initial_value;
    states_[tile].inclusive_prefix = sum + aggregate;
    states_[tile].status.store(aggregate_status_ + 1, std::memory_order_release);
    return sum;
  }

 private:
  struct alignas(cache_line_bytes) TileState {
    std::atomic<std::uint64_t> status = 0;
    T aggregate = 0, inclusive_prefix = 0;
  };

  std::uint64_t wait_for_status(const TileState& state) const {
    for (int spins = 0;; ++spins) {
      if (const std::uint64_t status = state.status.load(std::memory_order_acquire);
          status >= aggregate_status_) {
        return status;
      }
      spins < 1000 ? hwy::Pause() : std::this_thread::yield();
    }
  }

  std::vector<TileState> states_;
  std::uint64_t aggregate_status_ = 0;  // rises each launch, so states need no reset
  alignas(cache_line_bytes) std::atomic<std::uint64_t> ticket_ = 0;
};

template <typename T>
using ScanFunction = decltype(&scan_and_sum<T, true>);

template <typename T>
backends::LaunchFunction bind_look_back(const scan::Job& job, ScanFunction<T> scan_function,
                                        std::uint64_t tile_size) {
  return [=, tile_states = std::make_shared<TileStates<T>>(divide_round_up(job.n, tile_size))] {
    tile_states->begin_launch();
    backends::run_on_each_thread([&](unsigned) {
      backends::IndexRange current;
      T prefix = 0;
      do {
        const std::uint64_t tile = tile_states->take_ticket();
        const backends::IndexRange next{std::min(job.n, tile * tile_size),
                                        std::min(job.n, (tile + 1) * tile_size)};
        const T aggregate = scan_function(job, current, prefix, next);
        current = next;
        prefix = current.size() > 0
                     ? tile_states->compute_tile_prefix(tile, aggregate, *job.initial_value.as<T>())
                     : 0;
      } while (current.size() > 0);
    });
  };
}

template <typename T>
backends::LaunchFunction bind_reduce_then_scan(const scan::Job& job,
                                               ScanFunction<T> scan_function) {
  return [=] {
    const auto get_range = [&](unsigned thread) {
      return backends::get_subrange(job.n, stream_grain, backends::get_thread_count(), thread);
    };
    std::vector<T> prefix(backends::get_thread_count());
    backends::run_on_each_thread(
        [&](unsigned thread) { prefix[thread] = scan_function(job, {}, 0, get_range(thread)); });
    std::exclusive_scan(prefix.begin(), prefix.end(), prefix.begin(), *job.initial_value.as<T>());
    backends::run_on_each_thread(
        [&](unsigned thread) { scan_function(job, get_range(thread), prefix[thread], {}); });
  };
}

backends::LaunchFunction bind_scan(const scan::Job& job, const KernelConfig& config) {
  return backends::dispatch_precision(job.precision, [&]<typename T>(T) {
    const ScanFunction<T> scan_function = backends::exceeds_host_cache(2 * job.sums.size_bytes)
                                              ? scan_and_sum<T, true>
                                              : scan_and_sum<T, false>;
    const std::uint64_t tile_size = config["TILE_KIB"] * kibibyte / sizeof(T);
    return tile_size > 0 ? bind_look_back<T>(job, scan_function, tile_size)
                         : bind_reduce_then_scan<T>(job, scan_function);
  });
}

}  // namespace
}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flopworth::benchmarks {
HWY_EXPORT(bind_scan);
backends::LaunchFunction scan::bind_cpu(const Job& job, const KernelConfig& config) {
  return HWY_DYNAMIC_DISPATCH(bind_scan)(job, config);
}
}  // namespace flopworth::benchmarks
#endif
