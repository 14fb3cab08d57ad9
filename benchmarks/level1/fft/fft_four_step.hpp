// The CPU's plan for a transform whose length has two factors of at least one vector's width.
#if defined(FLOPWORTH_FFT_FOUR_STEP_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef FLOPWORTH_FFT_FOUR_STEP_HPP
#undef FLOPWORTH_FFT_FOUR_STEP_HPP
#else
#define FLOPWORTH_FFT_FOUR_STEP_HPP
#endif

#include "backends/host/threads.hpp"
#include "backends/host/topology.hpp"
#include "benchmarks/level1/fft/fft_columns.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {

// The inverse transform is the forward transform with real and imaginary parts swapped.
template <typename D>
HWY_INLINE Point<D> swap_if_inverse(Point<D> point, bool inverse) {
  return inverse ? Point<D>{point.im, point.re} : point;
}

// Returns the length of the first step's transforms, which is also the output's row length, or 0 if
// `length` has no two factors of at least one vector's width. It minimizes the idle lanes, and then
// prefers factors of similar size.
template <typename D>
std::size_t choose_first_length(std::size_t length) {
  constexpr std::size_t width = hn::MaxLanes(D());
  std::size_t best = 0;
  double min_cost = 0;
  for (std::size_t low = width; low * low <= length; ++low) {
    for (const std::size_t side : {low, length / low}) {
      const std::size_t other = length / side;
      const double cost =
          static_cast<double>(round_up(side, width) * other + round_up(other, width) * side) *
          (2 * side % width == 0 ? 1 : 1.3) *  // unaligned rows cannot use streaming stores
          (1 + 0.05 * std::abs(std::log2(side) - std::log2(other)));
      if (length % low == 0 && (best == 0 || cost < min_cost)) {
        best = side;
        min_cost = cost;
      }
    }
  }
  return best;
}

// Loads adjacent columns of interleaved complex numbers.
template <typename D>
struct InterleavedInput {
  const hn::TFromD<D>* first;
  std::size_t pitch;
  bool inverse;

  HWY_INLINE Point<D> load(std::size_t row) const {
    Point<D> point;
    hn::LoadInterleaved2(D(), first + row * pitch, point.re, point.im);
    return swap_if_inverse(point, inverse);
  }
};

// Returns the column that `lane` must hold for InterleavedOutput, which interleaves only within
// each 16-byte block of a vector because that is cheapest.
template <typename D>
constexpr std::size_t get_lane_column(std::size_t lane) {
  constexpr std::size_t width = hn::MaxLanes(D());
  constexpr std::size_t half_block = 8 / sizeof(hn::TFromD<D>);
  return lane / (2 * half_block) * half_block + lane % half_block +
         lane / half_block % 2 * (width / 2);
}

template <typename D, bool Streaming>
struct InterleavedOutput {
  hn::TFromD<D>* first;
  std::size_t pitch;
  const std::uint32_t* bin_by_index;
  bool inverse;

  HWY_INLINE void store(std::size_t index, Point<D> point) const {
    auto [low, high] = swap_if_inverse(point, inverse);
#if HWY_TARGET != HWY_SCALAR
    if constexpr (hn::MaxLanes(D()) > 1) {
      const auto re = low;
      low = hn::InterleaveLower(D(), re, high);
      high = hn::InterleaveUpper(D(), re, high);
    }
#endif
    auto* const destination = first + bin_by_index[index] * pitch;
    store_vector<Streaming>(low, D(), destination);
    store_vector<Streaming>(high, D(), destination + hn::MaxLanes(D()));
  }
};

// Bailey's four-step FFT. It views a transform as a matrix, transforms the columns, multiplies by
// twiddle factors, transposes, and transforms the columns again.
template <typename D>
class FourStepPlan {
 public:
  using T = hn::TFromD<D>;
  static constexpr std::size_t width = hn::MaxLanes(D());

  explicit FourStepPlan(const fft::Job& job)
      : length_(job.length),
        inverse_(job.is_inverse),
        first_fft_(choose_first_length<D>(length_)),
        second_fft_(length_ / first_fft_.length()),
        streaming_(2 * sizeof(hn::Vec<D>) >= cache_line_bytes &&
                   2 * first_fft_.length() * sizeof(T) % cache_line_bytes == 0 &&
                   backends::exceeds_host_cache(2 * job.output.size_bytes)) {
    // The twiddle factor for bin k of column c + lane is the product of one entry of each table.
    for (std::size_t group = 0; group < count_groups(second_fft_); ++group) {
      const std::size_t column = get_group_start(group, width, second_fft_.length());
      for (std::size_t bin = 0; bin < first_fft_.length(); ++bin) {
        column_twiddles_.emplace_back(fft::compute_unit_root(bin * column, length_));
      }
    }
    lane_twiddles_.resize(2 * width * first_fft_.length());
    for (std::size_t i = 0; i < width * first_fft_.length(); ++i) {
      const std::complex<T> root(fft::compute_unit_root(i / width * (i % width), length_));
      lane_twiddles_[i / width * width + i] = root.real();
      lane_twiddles_[i / width * width + i + width] = root.imag();
    }
  }

  std::size_t get_scratch_bytes() const { return get_work_bytes() + get_transposed_bytes(); }

  bool is_short() const { return is_short_; }

  void run(const T* input, T* output, std::size_t count, void* scratch) const {
    auto* const work = static_cast<Point<D>*>(scratch);
    Point<D>* const transposed = work + first_fft_.length();
    for (; count > 0; --count, input += 2 * length_, output += 2 * length_) {
      Prefetcher prefetcher(input + 2 * length_, is_short_ && count > 1 ? 1 : 0,
                            2 * length_ * sizeof(T), 0);
      run_first_step(input, {0, count_groups(second_fft_)}, work, transposed, prefetcher);
      run_second_step(transposed, {0, count_groups(first_fft_)}, output, prefetcher);
    }
    hwy::FlushStream();
  }

  // All threads cooperate on each transform.
  static backends::LaunchFunction bind_cooperative(const std::shared_ptr<const FourStepPlan>& plan,
                                                   const fft::Job& job) {
    const backends::ThreadScratch work(plan->get_work_bytes());
    const backends::HostMemory transposed = backends::allocate_host(plan->get_transposed_bytes());
    return [=] {
      for (std::size_t offset = 0; offset < 2 * job.length * job.batch_size;
           offset += 2 * job.length) {
        backends::run_on_each_thread([&](unsigned thread) {
          Prefetcher prefetcher;
          plan->run_first_step(
              job.input.as<T>() + offset, get_thread_groups(thread, plan->second_fft_),
              work.get_block<Point<D>>(thread), transposed.as<Point<D>>(), prefetcher);
        });
        backends::run_on_each_thread([&](unsigned thread) {
          Prefetcher prefetcher;
          plan->run_second_step(transposed.as<Point<D>>(),
                                get_thread_groups(thread, plan->first_fft_),
                                job.output.as<T>() + offset, prefetcher);
          hwy::FlushStream();
        });
      }
    };
  }

 private:
  static std::size_t count_groups(const ColumnFft<D>& side) {
    return divide_round_up(side.length(), width);
  }

  // An overlapping last group goes to the same thread as the previous one, to avoid a data race.
  static backends::IndexRange get_thread_groups(unsigned thread, const ColumnFft<D>& side) {
    const std::size_t full_groups = side.length() / width;
    const backends::IndexRange range =
        backends::get_subrange(full_groups, 1, backends::get_thread_count(), thread);
    return {range.begin,
            range.size() > 0 && range.end == full_groups ? count_groups(side) : range.end};
  }

  // Padded, so that the blocks map to different cache sets.
  std::size_t get_block_pitch() const { return second_fft_.length() + width; }

  std::size_t get_work_bytes() const { return first_fft_.length() * sizeof(Point<D>); }
  std::size_t get_transposed_bytes() const {
    return get_block_pitch() * count_groups(first_fft_) * sizeof(Point<D>);
  }

  HWY_INLINE void run_first_step(const T* input, backends::IndexRange groups, Point<D>* work,
                                 Point<D>* transposed, Prefetcher& prefetcher) const {
    const std::size_t pitch = 2 * second_fft_.length();
    for (std::size_t group = groups.begin; group < groups.end; ++group) {
      const std::size_t column = get_group_start(group, width, second_fft_.length());
      if (!is_short_) {
        prefetcher = {input + 2 * (column + width), first_fft_.length(), sizeof(Point<D>),
                      pitch * sizeof(T)};
      }
      first_fft_.run(InterleavedInput<D>{input + 2 * column, pitch, inverse_}, {work},
                     InPlace<D>{work}, prefetcher);
      twiddle_and_transpose(work, group, transposed);
    }
  }

  HWY_INLINE void run_second_step(Point<D>* transposed, backends::IndexRange groups, T* output,
                                  Prefetcher& prefetcher) const {
    for (std::size_t group = groups.begin; group < groups.end; ++group) {
      const InPlace<D> block{transposed + group * get_block_pitch()};
      if (!is_short_) {
        prefetcher = {block.points + get_block_pitch(), 1, get_block_pitch() * sizeof(Point<D>), 0};
      }
      (streaming_ ? transform_block<true>
                  : transform_block<false>)(*this, block,
                                            output + 2 * get_group_start(group, width,
                                                                         first_fft_.length()),
                                            prefetcher);
    }
  }

  HWY_NOINLINE void twiddle_and_transpose(Point<D>* work, std::size_t group,
                                          Point<D>* transposed) const {
    const D tag;
    const std::complex<T>* const column_twiddles = &column_twiddles_[group * first_fft_.length()];
    const std::size_t column = get_group_start(group, width, second_fft_.length());
    const T* const lane_twiddles = lane_twiddles_.data();
    const std::uint32_t* const index_by_bin = first_fft_.get_indices();
    for (std::size_t block = 0; block < count_groups(first_fft_); ++block) {
      const std::size_t first_bin = get_group_start(block, width, first_fft_.length());
      std::array<hn::Vec<D>, width> re;
      std::array<hn::Vec<D>, width> im;
      FLOPWORTH_UNROLL
      for (std::size_t lane = 0; lane < width; ++lane) {
        const std::size_t bin = first_bin + get_lane_column<D>(lane);
        const Point<D> twiddle{hn::LoadU(tag, lane_twiddles + 2 * bin * width),
                               hn::LoadU(tag, lane_twiddles + (2 * bin + 1) * width)};
        const Point<D> point =
            multiply_points(work[index_by_bin[bin]],
                            multiply_points(twiddle, broadcast(tag, column_twiddles[bin])));
        re[lane] = point.re;
        im[lane] = point.im;
      }
      Point<D>* const destination = transposed + block * get_block_pitch() + column;
      transpose_square(tag, re);
      FLOPWORTH_UNROLL
      for (std::size_t lane = 0; lane < width; ++lane) {
        destination[lane].re = re[lane];
      }
      transpose_square(tag, im);
      FLOPWORTH_UNROLL
      for (std::size_t lane = 0; lane < width; ++lane) {
        destination[lane].im = im[lane];
      }
    }
  }

  template <bool Streaming>
  static void transform_block(const FourStepPlan& plan, InPlace<D> block, T* output,
                              Prefetcher& prefetcher) {
    const InterleavedOutput<D, Streaming && (width > 1)> sink{
        output, 2 * plan.first_fft_.length(), plan.second_fft_.get_bins(), plan.inverse_};
    plan.second_fft_.run(block, block, sink, prefetcher);
  }

  std::size_t length_;
  bool inverse_;
  ColumnFft<D> first_fft_;
  ColumnFft<D> second_fft_;
  bool streaming_;
  // A short transform is prefetched entirely during the previous one, and a long one by columns.
  bool is_short_ = 8 * length_ * sizeof(T) <= backends::get_host_topology().core_cache_bytes;
  std::vector<std::complex<T>> column_twiddles_;
  std::vector<T> lane_twiddles_;
};

}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
