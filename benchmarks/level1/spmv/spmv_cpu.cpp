// SpMV on the CPU. GATHER selects gather instructions or scalar loads, since either can be faster.
#include <algorithm>

#include "benchmarks/level1/spmv/spmv.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/level1/spmv/spmv_cpu.cpp"
#include <hwy/foreach_target.h>

#include "benchmarks/framework/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {
namespace {

using spmv::slice_rows;

template <typename T, bool UsesGather>
struct SparseMultiplier {
  using Lanes = std::conditional_t<UsesGather, Tag<T>, hn::CappedTag<T, 8>>;
  static constexpr std::size_t width = hn::MaxLanes(Lanes());
  static constexpr std::size_t prefetch_distance = 512;

  const std::uint32_t *offsets, *columns, *row_permutation;
  const T *values, *x;
  T* y;

  explicit SparseMultiplier(const spmv::Job& job)
      : offsets(job.row_offsets.as<std::uint32_t>()),
        columns(job.column_indices.as<std::uint32_t>()),
        row_permutation(job.row_permutation.as<std::uint32_t>()),
        values(job.values.as<T>()),
        x(job.x.as<T>()),
        y(job.y.as<T>()) {}

  HWY_INLINE hn::Vec<Lanes> gather_x(std::uint64_t entry) const {
    if constexpr (UsesGather) {
      return gather_elements(Lanes(), x, columns + entry);
    } else {
      std::array<T, width> gathered;
      FLOPWORTH_UNROLL
      for (std::size_t lane = 0; lane < width; ++lane) {
        gathered[lane] = x[columns[entry + lane]];
      }
      return hn::LoadU(Lanes(), gathered.data());
    }
  }

  HWY_INLINE hn::Vec<Lanes> add_products(std::uint64_t entry, hn::Vec<Lanes> sums) const {
    return hn::MulAdd(hn::LoadU(Lanes(), values + entry), gather_x(entry), sums);
  }

  // A row's last vector is masked and may read into the next row, which avoids a scalar tail loop
  // with an unpredictable trip count.
  void multiply_rows(backends::IndexRange rows) const {
    const Lanes tag;
    for (std::uint64_t row = rows.begin; row < rows.end; ++row) {
      const std::uint64_t end = offsets[row + 1];
      std::uint64_t entry = offsets[row];
      if (end - entry < width / 2 || end + width > offsets[rows.end]) {
        T sum = 0;
        for (; entry < end; ++entry) {
          sum += values[entry] * x[columns[entry]];
        }
        y[row] = sum;
        continue;
      }
      auto sums = hn::Zero(tag);
      for (; entry + width < end; entry += width) {
        prefetch_to_level2(values + entry + prefetch_distance);
        prefetch_to_level2(columns + entry + prefetch_distance);
        sums = add_products(entry, sums);
      }
      sums += hn::IfThenElseZero(hn::FirstN(tag, end - entry),
                                 hn::LoadU(tag, values + entry) * gather_x(entry));
      y[row] = hn::GetLane(hn::SumOfLanes(tag, sums));
    }
  }

  void multiply_slices(backends::IndexRange slices) const {
    for (std::uint64_t slice = slices.begin; slice < slices.end; ++slice) {
      std::array<hn::Vec<Lanes>, slice_rows / width> sums;
      sums.fill(hn::Zero(Lanes()));
      for (std::uint64_t entry = offsets[slice] * slice_rows;
           entry < offsets[slice + 1] * slice_rows; entry += slice_rows) {
        FLOPWORTH_UNROLL
        for (std::size_t i = 0; i < sums.size(); ++i) {
          if (i * width * sizeof(T) % cache_line_bytes == 0) {
            prefetch_to_level2(values + entry + i * width + prefetch_distance);
            prefetch_to_level2(columns + entry + i * width + prefetch_distance);
          }
          sums[i] = add_products(entry + i * width, sums[i]);
        }
      }
      std::array<T, slice_rows> results;
      FLOPWORTH_UNROLL
      for (std::size_t i = 0; i < sums.size(); ++i) {
        hn::StoreU(sums[i], Lanes(), &results[i * width]);
      }
      for (std::size_t lane = 0; lane < slice_rows; ++lane) {
        y[row_permutation[slice * slice_rows + lane]] = results[lane];
      }
    }
  }

  // Merge-based load balancing: each thread gets an equal share of entries plus units, where a unit
  // is a row or a slice.
  void multiply(std::uint64_t rows) const {
    const std::uint64_t unit_count =
        row_permutation != nullptr ? divide_round_up(rows, slice_rows) : rows;
    const auto find_unit = [&](std::uint64_t cost) -> std::uint64_t {
      const auto is_before = [&](const std::uint32_t& start) {
        return start + static_cast<std::uint64_t>(&start - offsets) < cost;
      };
      return std::partition_point(offsets, offsets + unit_count, is_before) - offsets;
    };
    backends::parallel_for_balanced(
        offsets[unit_count] + unit_count, row_permutation != nullptr ? 64 : 2048,
        row_permutation != nullptr ? 2048 : 65536, [&](backends::IndexRange range, unsigned) {
          const backends::IndexRange units{find_unit(range.begin), find_unit(range.end)};
          row_permutation != nullptr ? multiply_slices(units) : multiply_rows(units);
        });
  }
};

backends::LaunchFunction bind_spmv(const spmv::Job& job, const KernelConfig& config) {
  return backends::dispatch_precision(
      job.precision, [&]<typename T>(T) -> backends::LaunchFunction {
        if (config["GATHER"] == 1) {
          return [job] { SparseMultiplier<T, true>(job).multiply(job.row_count); };
        }
        return [job] { SparseMultiplier<T, false>(job).multiply(job.row_count); };
      });
}

}  // namespace
}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flopworth::benchmarks {
HWY_EXPORT(bind_spmv);
backends::LaunchFunction spmv::bind_cpu(const Job& job, const KernelConfig& config) {
  return HWY_DYNAMIC_DISPATCH(bind_spmv)(job, config);
}
}  // namespace flopworth::benchmarks
#endif
