// Packs and unpacks the messages of a distributed transposition on the CPU. Square blocks are
// transposed in registers.
#include <array>
#include <bit>
#include <cstring>

#include "backends/host/topology.hpp"
#include "benchmarks/cluster/scaling/transpose.hpp"
#include "benchmarks/level1/fft/fft_probe.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/cluster/scaling/transpose_cpu.cpp"
#include <hwy/foreach_target.h>

#include "benchmarks/framework/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {
namespace {

using transposition::Job;

// Whether the rows are aligned to cache lines, and exceed the cache.
bool uses_streaming_stores(const Job& job) {
  return job.rows.per_rank % 16 == 0 && job.rows.total % 16 == 0 &&
         backends::exceeds_host_cache(2 * job.destination.size_bytes);
}

template <typename T>
HWY_INLINE void write_points(const T* source, T* destination, std::size_t count, bool streaming) {
  if (!streaming) {
    std::memcpy(destination, source, 2 * count * sizeof(T));
    return;
  }
  for (std::size_t i = 0; i < 2 * count; i += lanes<T>) {
    hn::Stream(hn::Load(Tag<T>(), source + i), Tag<T>(), destination + i);
  }
}

template <typename T>
class Packer {
 public:
  // The rows of a strip are read concurrently, and each column of it is written contiguously.
  static constexpr std::size_t strip_height = 16;
  static constexpr std::size_t width = lanes<T>;

  explicit Packer(const Job& job) : job_(job), streaming_(uses_streaming_stores(job)) {}

  void pack_strip(std::size_t top) {
    const std::size_t height = std::min(strip_height, job_.rows.local.size() - top);
    const std::size_t vector_columns =
        height == strip_height ? job_.columns.total / width * width : 0;
    for (std::size_t i = 0; vector_columns > 0 && job_.twiddles.handle && i < strip_height * width;
         ++i) {
      const fft::Complex factor = get_twiddle(top + i / width, i % width);
      lane_re_[i] = static_cast<T>(factor.real());
      lane_im_[i] = static_cast<T>(factor.imag());
    }
    for (std::size_t left = 0; left < vector_columns; left += width) {
      for (std::size_t first = 0; first < strip_height; first += width) {
        transpose_block(top, first, left);
      }
      for (std::size_t lane = 0; lane < width; ++lane) {
        write_points(&transposed_[2 * strip_height * lane], get_destination(top, left + lane),
                     strip_height, streaming_);
      }
    }
    for (std::size_t column = vector_columns; column < job_.columns.total; ++column) {
      for (std::size_t row = top; row < top + height; ++row) {
        fft::Complex point(get_source(row, column)[0], get_source(row, column)[1]);
        point =
            job_.twiddles.handle ? fft::multiply_complex(point, get_twiddle(row, column)) : point;
        get_destination(row, column)[0] = static_cast<T>(point.real());
        get_destination(row, column)[1] = static_cast<T>(point.imag());
      }
    }
  }

 private:
  const T* get_source(std::size_t row, std::size_t column) const {
    return job_.source.as<T>() + 2 * (row * job_.columns.total + column);
  }

  T* get_destination(std::size_t row, std::size_t column) const {
    const backends::IndexRange local = job_.columns.local;
    return column >= local.begin && column < local.end
               ? job_.destination.as<T>() +
                     2 * ((column - local.begin) * job_.rows.total + job_.rows.local.begin + row)
               : job_.outgoing.as<T>() + 2 * (column * job_.rows.per_rank + row);
  }

  HWY_INLINE fft::Complex get_twiddle(std::size_t row, std::size_t column) const {
    const std::size_t columns = job_.columns.total;
    const std::size_t root = (job_.rows.local.begin + row) * column;
    const T* const fine = job_.twiddles.as<T>() + 2 * (root & (columns - 1));
    const T* const coarse =
        job_.twiddles.as<T>() + 2 * (columns + (root >> std::countr_zero(columns)));
    return fft::multiply_complex({fine[0], fine[1]}, {coarse[0], coarse[1]});
  }

  HWY_INLINE void transpose_block(std::size_t top, std::size_t first, std::size_t left) {
    const Tag<T> tag;
    const auto multiply = [](Vector<T>& re, Vector<T>& im, Vector<T> by_re, Vector<T> by_im)
                              HWY_ATTR {
                                const Vector<T> real = hn::NegMulAdd(im, by_im, re * by_re);
                                im = hn::MulAdd(re, by_im, im * by_re);
                                re = real;
                              };
    std::array<Vector<T>, width> re;
    std::array<Vector<T>, width> im;
    FLOPWORTH_UNROLL
    for (std::size_t i = 0; i < width; ++i) {
      const T* const source = get_source(top + first + i, left);
      hn::LoadInterleaved2(tag, source, re[i], im[i]);
      prefetch_to_level2(source + 8 * cache_line_bytes / sizeof(T));
      prefetch_to_level2(source + 9 * cache_line_bytes / sizeof(T));
      if (job_.twiddles.handle) {
        const fft::Complex factor = get_twiddle(top + first + i, left);
        multiply(re[i], im[i], hn::LoadU(tag, &lane_re_[(first + i) * width]),
                 hn::LoadU(tag, &lane_im_[(first + i) * width]));
        multiply(re[i], im[i], hn::Set(tag, static_cast<T>(factor.real())),
                 hn::Set(tag, static_cast<T>(factor.imag())));
      }
    }
    transpose_square(tag, re);
    transpose_square(tag, im);
    FLOPWORTH_UNROLL
    for (std::size_t i = 0; i < width; ++i) {
      hn::StoreInterleaved2(re[i], im[i], tag, &transposed_[2 * (strip_height * i + first)]);
    }
  }

  const Job& job_;
  bool streaming_;
  // A point's twiddle factor is that of the block's first column times the entry for its lane.
  std::array<T, strip_height * width> lane_re_{}, lane_im_{};
  alignas(cache_line_bytes) std::array<T, 2 * strip_height * width> transposed_{};
};

template <typename T>
void pack_rows(const Job& job) {
  backends::parallel_for(
      job.rows.local.size(), Packer<T>::strip_height, [&](backends::IndexRange range) {
        Packer<T> packer(job);
        for (std::size_t top = range.begin; top < range.end; top += Packer<T>::strip_height) {
          packer.pack_strip(top);
        }
        hwy::FlushStream();
      });
}

template <typename T>
void unpack_columns(const Job& job, backends::IndexRange columns) {
  const transposition::LineDistribution& rows = job.rows;
  const bool streaming = uses_streaming_stores(job);
  for (std::size_t first = 0; first < rows.total; first += rows.per_rank) {
    const T* const block = job.incoming.as<T>() + 2 * first * job.columns.per_rank;
    for (std::size_t column = columns.begin; first != rows.local.begin && column < columns.end;
         ++column) {
      write_points(block + 2 * column * rows.per_rank,
                   job.destination.as<T>() + 2 * (column * rows.total + first),
                   std::min(rows.per_rank, rows.total - first), streaming);
    }
  }
  hwy::FlushStream();
}

backends::LaunchFunction bind_pack_rows(const Job& job) {
  const auto run =
      job.precision == backends::Precision::fp32 ? pack_rows<float> : pack_rows<double>;
  return [=] { run(job); };
}

backends::LaunchFunction bind_unpack_columns(const Job& job) {
  const auto run =
      job.precision == backends::Precision::fp32 ? unpack_columns<float> : unpack_columns<double>;
  return [=] {
    backends::parallel_for(job.columns.local.size(), 1,
                           [&](backends::IndexRange columns) { run(job, columns); });
  };
}

}  // namespace
}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flopworth::benchmarks {
HWY_EXPORT(bind_pack_rows);
HWY_EXPORT(bind_unpack_columns);
backends::LaunchFunction transposition::bind_cpu_pack(const Job& job) {
  return HWY_DYNAMIC_DISPATCH(bind_pack_rows)(job);
}
backends::LaunchFunction transposition::bind_cpu_unpack(const Job& job) {
  return HWY_DYNAMIC_DISPATCH(bind_unpack_columns)(job);
}
}  // namespace flopworth::benchmarks
#endif
