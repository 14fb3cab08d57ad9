// The FFT on the CPU. Each thread computes entire transforms, except that all threads cooperate on
// a small batch of long transforms.
#include <array>
#include <bit>
#include <memory>

#include "backends/host/threads.hpp"
#include "backends/host/topology.hpp"
#include "benchmarks/level1/fft/fft.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/level1/fft/fft_cpu.cpp"
#include <hwy/foreach_target.h>

#include "benchmarks/level1/fft/fft_four_step.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {
namespace {

using fft::Job;

// The plan for lengths that FourStepPlan cannot factor: one transform per lane, transposed on load
// and on store.
template <typename D>
class LanePerTransformPlan {
 public:
  using T = hn::TFromD<D>;
  static constexpr std::size_t width = hn::MaxLanes(D());

  explicit LanePerTransformPlan(const Job& job)
      : inverse_(job.is_inverse),
        streaming_(sizeof(hn::Vec<D>) >= cache_line_bytes && 2 * job.length % width == 0 &&
                   backends::exceeds_host_cache(2 * job.output.size_bytes)),
        columns_(job.length) {}

  std::size_t get_scratch_bytes() const { return columns_.length() * sizeof(Point<D>); }

  void run(const T* input, T* output, std::size_t count, void* scratch) const {
    const InPlace<D> work{static_cast<Point<D>*>(scratch)};
    const std::size_t pitch = 2 * columns_.length();
    for (std::size_t first = 0; first < count; first += width) {
      const std::size_t lane_count = std::min(width, count - first);
      Prefetcher prefetcher(input + (first + width) * pitch, 1, get_scratch_bytes(), 0);
      load_transposed(input + first * pitch, lane_count, work.points, prefetcher);
      columns_.run(work, work, work, prefetcher);
      (streaming_ ? store_transposed<true> : store_transposed<false>)(*this, work.points,
                                                                      lane_count,
                                                                      output + first * pitch);
    }
    hwy::FlushStream();
  }

 private:
  // Returns the component of `point` that corresponds to `index` in interleaved storage.
  HWY_INLINE hn::Vec<D>& get_component(Point<D>& point, std::size_t index) const {
    return (index % 2 == 1) == inverse_ ? point.re : point.im;
  }

  void load_transposed(const T* input, std::size_t lane_count, Point<D>* work,
                       Prefetcher& prefetcher) const {
    const std::size_t pitch = 2 * columns_.length();
    for (std::size_t group = 0; group * width < pitch; ++group) {
      const std::size_t offset = get_group_start(group, width, pitch);
      std::array<hn::Vec<D>, width> square;
      FLOPWORTH_UNROLL
      for (std::size_t lane = 0; lane < width; ++lane) {
        square[lane] = hn::LoadU(D(), input + (lane < lane_count ? lane : 0) * pitch + offset);
      }
      prefetcher.advance<sizeof square / 2>();
      transpose_square(D(), square);
      FLOPWORTH_UNROLL
      for (std::size_t i = 0; i < width; ++i) {
        get_component(work[(offset + i) / 2], offset + i) = square[i];
      }
    }
  }

  template <bool Streaming>
  static void store_transposed(const LanePerTransformPlan& plan, Point<D>* work,
                               std::size_t lane_count, T* output) {
    const std::size_t pitch = 2 * plan.columns_.length();
    for (std::size_t group = 0; group * width < pitch; ++group) {
      const std::size_t offset = get_group_start(group, width, pitch);
      std::array<hn::Vec<D>, width> square;
      FLOPWORTH_UNROLL
      for (std::size_t i = 0; i < width; ++i) {
        square[i] =
            plan.get_component(work[plan.columns_.get_indices()[(offset + i) / 2]], offset + i);
      }
      transpose_square(D(), square);
      FLOPWORTH_UNROLL
      for (std::size_t lane = 0; lane < width; ++lane) {
        if (lane < lane_count) {
          store_vector<Streaming && (width > 1)>(square[lane], D(), output + lane * pitch + offset);
        }
      }
    }
  }

  bool inverse_;
  bool streaming_;
  ColumnFft<D> columns_;
};

template <typename Plan>
backends::LaunchFunction bind_plan(const Job& job) {
  using T = Plan::T;
  const auto plan = std::make_shared<const Plan>(job);
  if constexpr (requires { plan->is_short(); }) {
    if (!plan->is_short() && 2 * job.batch_size <= backends::get_thread_count()) {
      return Plan::bind_cooperative(plan, job);
    }
  }
  const auto active_threads =
      static_cast<unsigned>(std::min<std::uint64_t>(backends::get_thread_count(), job.batch_size));
  const backends::ThreadScratch scratch(plan->get_scratch_bytes(), active_threads);
  return [=] {
    // With fewer transforms than threads, only the first `active_threads` threads receive a chunk.
    backends::parallel_for_balanced(job.batch_size, 1, divide_round_up(1 << 17, job.length),
                                    [&](backends::IndexRange chunk, unsigned thread) {
                                      const std::size_t first = 2 * job.length * chunk.begin;
                                      plan->run(job.input.as<T>() + first,
                                                job.output.as<T>() + first, chunk.size(),
                                                scratch.get_block<char>(thread));
                                    });
  };
}

template <typename T>
backends::LaunchFunction bind_typed(const Job& job) {
  if (job.length >= 64 && choose_first_length<Tag<T>>(job.length) > 0) {
    return bind_plan<FourStepPlan<Tag<T>>>(job);
  }
  if (2 * job.length >= lanes<T>) {
    return bind_plan<LanePerTransformPlan<Tag<T>>>(job);
  }
  return bind_plan<LanePerTransformPlan<hn::CappedTag<T, 4>>>(job);
}

backends::LaunchFunction bind(const Job& job) {
  return job.precision == backends::Precision::fp32 ? bind_typed<float>(job)
                                                    : bind_typed<double>(job);
}

}  // namespace
}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flopworth::benchmarks {
HWY_EXPORT(bind);
backends::LaunchFunction fft::bind_cpu(const Job& job) { return HWY_DYNAMIC_DISPATCH(bind)(job); }
}  // namespace flopworth::benchmarks
#endif
