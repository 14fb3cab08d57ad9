// The building block of the CPU's FFT: one independent transform in each vector lane.
#if defined(FLOPWORTH_FFT_COLUMNS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef FLOPWORTH_FFT_COLUMNS_HPP
#undef FLOPWORTH_FFT_COLUMNS_HPP
#else
#define FLOPWORTH_FFT_COLUMNS_HPP
#endif

#include "benchmarks/framework/simd.hpp"
#include "benchmarks/level1/fft/fft.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {

template <typename D>
struct Point {
  hn::Vec<D> re, im;
};

template <typename D>
HWY_INLINE Point<D> add_points(Point<D> a, Point<D> b) {
  return {a.re + b.re, a.im + b.im};
}

template <typename D>
HWY_INLINE Point<D> subtract_points(Point<D> a, Point<D> b) {
  return {a.re - b.re, a.im - b.im};
}

template <typename D>
HWY_INLINE Point<D> multiply_points(Point<D> a, Point<D> b) {
  return {hn::NegMulAdd(a.im, b.im, a.re * b.re), hn::MulAdd(a.im, b.re, a.re * b.im)};
}

template <typename D>
HWY_INLINE Point<D> broadcast(D tag, const std::complex<hn::TFromD<D>>& value) {
  return {hn::Set(tag, value.real()), hn::Set(tag, value.imag())};
}

// The forward DFT of 3 or 5 points. Bins k and Radix - k share their cosine and sine sums.
template <typename D, std::size_t Radix>
HWY_INLINE void apply_odd_dft(std::array<Point<D>, Radix>& x) {
  constexpr std::size_t half = Radix / 2;
  const Point<D> first = x[0];
  std::array<Point<D>, half> sums;
  std::array<Point<D>, half> differences;
  FLOPWORTH_UNROLL
  for (std::size_t j = 0; j < half; ++j) {
    sums[j] = add_points(x[j + 1], x[Radix - 1 - j]);
    differences[j] = subtract_points(x[j + 1], x[Radix - 1 - j]);
    x[0] = add_points(x[0], sums[j]);
  }
  FLOPWORTH_UNROLL
  for (std::size_t k = 1; k <= half; ++k) {
    Point<D> even = first;
    Point<D> odd{hn::Zero(D()), hn::Zero(D())};
    FLOPWORTH_UNROLL
    for (std::size_t j = 0; j < half; ++j) {
      const double angle = 2 * std::numbers::pi * static_cast<double>((j + 1) * k % Radix) / Radix;
      const auto cosine = hn::Set(D(), static_cast<hn::TFromD<D>>(std::cos(angle)));
      const auto sine = hn::Set(D(), static_cast<hn::TFromD<D>>(std::sin(angle)));
      even = {hn::MulAdd(cosine, sums[j].re, even.re), hn::MulAdd(cosine, sums[j].im, even.im)};
      odd = {hn::MulAdd(sine, differences[j].re, odd.re),
             hn::MulAdd(sine, differences[j].im, odd.im)};
    }
    x[k] = {even.re + odd.im, even.im - odd.re};
    x[Radix - k] = {even.re - odd.im, even.im + odd.re};
  }
}

// The forward DFT of 2, 3, 4, 5 or 8 points, in natural order.
template <typename D, std::size_t Radix>
HWY_INLINE void apply_small_dft(std::array<Point<D>, Radix>& x) {
  if constexpr (Radix == 3 || Radix == 5) {
    apply_odd_dft(x);
  } else if constexpr (Radix > 1) {
    std::array<Point<D>, Radix / 2> even;
    std::array<Point<D>, Radix / 2> odd;
    FLOPWORTH_UNROLL
    for (std::size_t i = 0; i < Radix / 2; ++i) {
      even[i] = x[2 * i];
      odd[i] = x[2 * i + 1];
    }
    apply_small_dft(even);
    apply_small_dft(odd);
    const auto root_half = hn::Set(D(), std::numbers::sqrt2_v<hn::TFromD<D>> / 2);
    FLOPWORTH_UNROLL
    for (std::size_t k = 0; k < Radix / 2; ++k) {
      const std::size_t eighths = 8 * k / Radix;
      Point<D> rotated = odd[k];
      if (eighths % 2 == 1) {
        rotated = {(rotated.re + rotated.im) * root_half, (rotated.im - rotated.re) * root_half};
      }
      if (eighths >= 2) {  // multiplying by -i swaps the components
        x[k] = {even[k].re + rotated.im, even[k].im - rotated.re};
        x[k + Radix / 2] = {even[k].re - rotated.im, even[k].im + rotated.re};
      } else {
        x[k] = add_points(even[k], rotated);
        x[k + Radix / 2] = subtract_points(even[k], rotated);
      }
    }
  }
}

// If `width` does not divide `count`, the last group overlaps the previous one.
HWY_INLINE std::size_t get_group_start(std::size_t group, std::size_t width, std::size_t count) {
  return std::min(group * width, count - width);
}

// Issues a few prefetches per butterfly, so that memory traffic overlaps the arithmetic. It covers
// rows of `row_bytes` that are `pitch_bytes` apart.
class Prefetcher {
 public:
  Prefetcher() = default;
  Prefetcher(const void* first, std::size_t rows, std::size_t row_bytes, std::size_t pitch_bytes)
      : row_(static_cast<const char*>(first)),
        rows_(rows),
        row_bytes_(row_bytes),
        pitch_bytes_(pitch_bytes) {}

  template <std::size_t Bytes>
  HWY_INLINE void advance() {
    FLOPWORTH_UNROLL
    for (std::size_t byte_count = 0; byte_count < Bytes; byte_count += cache_line_bytes) {
      if (rows_ == 0) {
        return;
      }
      prefetch_to_level2(row_ + offset_);
      offset_ += cache_line_bytes;
      if (offset_ >= row_bytes_) {
        offset_ = 0;
        row_ += pitch_bytes_;
        --rows_;
      }
    }
  }

 private:
  const char* row_ = nullptr;
  std::size_t rows_ = 0;
  std::size_t row_bytes_ = 0;
  std::size_t pitch_bytes_ = 0;
  std::size_t offset_ = 0;
};

// A source and sink of points in scratch memory, for in-place passes.
template <typename D>
struct InPlace {
  Point<D>* points;

  HWY_INLINE Point<D> load(std::size_t index) const { return points[index]; }
  HWY_INLINE void store(std::size_t index, Point<D> point) const { points[index] = point; }
};

// A decimation-in-frequency FFT. The output is in digit-reversed order; reordering is free, since
// each point is an entire vector.
template <typename D>
class ColumnFft {
 public:
  using T = hn::TFromD<D>;

  explicit ColumnFft(std::size_t length)
      : length_(length), bin_by_index_(length), index_by_bin_(length) {
    std::size_t stride = 1;
    for (std::size_t block = length; block > 1; block /= radices_.back()) {
      const std::size_t radix = choose_radix(block);
      radices_.push_back(radix);
      for (std::size_t index = 0; index < length; ++index) {
        bin_by_index_[index] += index % block / (block / radix) * stride;
      }
      stride *= radix;
    }
    for (std::size_t i = 0; i < length; ++i) {
      index_by_bin_[bin_by_index_[i]] = i;
      roots_.emplace_back(fft::compute_unit_root(i, length));
    }
  }

  std::size_t length() const { return length_; }
  const std::uint32_t* get_bins() const { return bin_by_index_.data(); }
  const std::uint32_t* get_indices() const { return index_by_bin_.data(); }

  // The first pass loads from `source` and the last stores to `sink`; one of them must be `work`.
  template <typename Source, typename Sink>
  void run(const Source& source, InPlace<D> work, const Sink& sink, Prefetcher& prefetcher) const {
    std::size_t block = length_;
    for (const std::size_t radix : radices_) {
      if (block == length_ && !std::is_same_v<Source, InPlace<D>>) {
        run_pass(radix, block, source, work, prefetcher);
      } else if (block == radix) {
        run_pass(radix, block, work, sink, prefetcher);
      } else {
        run_pass(radix, block, work, work, prefetcher);
      }
      block /= radix;
    }
  }

 private:
  static std::size_t choose_radix(std::size_t block) {
    if (!std::has_single_bit(block)) {
      return block % 5 == 0 ? 5 : 3;
    }
    return block == 16 ? 4 : std::min<std::size_t>(block, 8);
  }

  template <typename Source, typename Sink>
  void run_pass(std::size_t radix, std::size_t block, const Source& source, const Sink& sink,
                Prefetcher& prefetcher) const {
    if (radix == 8) {
      run_radix_pass<8>(block, source, sink, prefetcher);
    } else if (radix == 5) {
      run_radix_pass<5>(block, source, sink, prefetcher);
    } else if (radix == 4) {
      run_radix_pass<4>(block, source, sink, prefetcher);
    } else if (radix == 3) {
      run_radix_pass<3>(block, source, sink, prefetcher);
    } else {
      run_radix_pass<2>(block, source, sink, prefetcher);
    }
  }

  // `source` and `sink` are passed by value, so the compiler knows that no store aliases them.
  template <std::size_t Radix, typename Source, typename Sink>
  HWY_NOINLINE void run_radix_pass(std::size_t block, Source source, Sink sink,
                                   Prefetcher& prefetcher) const {
    const std::size_t length = length_;
    const std::size_t span = block / Radix;
    const std::size_t root_step = length / block;
    const std::complex<T>* const roots = roots_.data();
    Prefetcher local_prefetcher = prefetcher;
    for (std::size_t first = 0; first < length; first += block) {
      for (std::size_t j = 0; j < span; ++j) {
        std::array<Point<D>, Radix> x;
        FLOPWORTH_UNROLL
        for (std::size_t i = 0; i < Radix; ++i) {
          x[i] = source.load(first + j + i * span);
        }
        local_prefetcher.advance<sizeof x / 4>();
        apply_small_dft(x);
        if (j > 0) {
          FLOPWORTH_UNROLL
          for (std::size_t i = 1; i < Radix; ++i) {
            x[i] = multiply_points(x[i], broadcast(D(), roots[i * j * root_step]));
          }
        }
        FLOPWORTH_UNROLL
        for (std::size_t i = 0; i < Radix; ++i) {
          sink.store(first + j + i * span, x[i]);
        }
      }
    }
    prefetcher = local_prefetcher;
  }

  std::size_t length_;
  std::vector<std::size_t> radices_;
  std::vector<std::uint32_t> bin_by_index_;
  std::vector<std::uint32_t> index_by_bin_;
  std::vector<std::complex<T>> roots_;
};

}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
