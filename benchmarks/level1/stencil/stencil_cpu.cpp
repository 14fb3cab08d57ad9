// The nine-point stencil on the CPU.
#include <array>
#include <bit>

#include "backends/host/threads.hpp"
#include "backends/host/topology.hpp"
#include "benchmarks/level1/stencil/stencil.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/level1/stencil/stencil_cpu.cpp"
#include <hwy/foreach_target.h>

#include "benchmarks/framework/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {
namespace {

using stencil::Job;

// Computes one vector of `Rows` rows. Each input row is loaded once for three output rows.
template <typename T, std::size_t Rows, bool Streaming>
HWY_INLINE void compute_column(const T* input, T* output, std::size_t pitch) {
  const Tag<T> tag;
  std::array<Vector<T>, Rows + 2> middle;
  std::array<Vector<T>, Rows + 2> sides;
  FLOPWORTH_UNROLL
  for (std::size_t row = 0; row < Rows + 2; ++row) {
    const T* const source = input - pitch + row * pitch;
    middle[row] = hn::Load(tag, source);
    sides[row] = hn::LoadU(tag, source - 1) + hn::LoadU(tag, source + 1);
  }
  FLOPWORTH_UNROLL
  for (std::size_t row = 0; row < Rows; ++row) {
    const auto edges = sides[row + 1] + (middle[row] + middle[row + 2]);
    const auto corners = sides[row] + sides[row + 2];
    auto value = hn::Set(tag, T{stencil::centre_weight}) * middle[row + 1];
    value = hn::MulAdd(hn::Set(tag, T{stencil::edge_weight}), edges, value);
    value = hn::MulAdd(hn::Set(tag, T{stencil::corner_weight}), corners, value);
    store_vector<Streaming>(value, tag, output + row * pitch);
  }
}

template <typename T, std::size_t Rows, bool Streaming>
void compute_rows(const Job& job, backends::IndexRange rows) {
  constexpr std::size_t line_elements = cache_line_bytes / sizeof(T);
  // Cache blocking: the rows of a strip this wide are still cached when the next rows need them.
  constexpr std::size_t strip_width = 64 * kibibyte / sizeof(T);
  const std::size_t pitch = job.layout.pitch;
  const T* const input = job.input.as<T>() + job.layout.get_origin();
  T* const output = job.output.as<T>();
  for (std::size_t left = 0; left < job.layout.columns; left += strip_width) {
    const std::size_t width = std::min(strip_width, job.layout.columns - left);
    for (std::size_t row = rows.begin; row < rows.end; row += Rows) {
      const std::size_t first = row * pitch + left;
      for (std::size_t index = first; index < first + width; index += line_elements) {
        // The hardware prefetcher falls behind, because most loads hit rows that are already
        // cached.
        FLOPWORTH_UNROLL
        for (std::size_t row_offset = 1; Streaming && row_offset <= Rows; ++row_offset) {
          prefetch_to_level2(input + index + row_offset * pitch + 2 * kibibyte / sizeof(T));
        }
        FLOPWORTH_UNROLL
        for (std::size_t lane = 0; lane < line_elements; lane += lanes<T>) {
          compute_column<T, Rows, Streaming>(input + index + lane, output + index + lane, pitch);
        }
      }
    }
  }
  hwy::FlushStream();
}

template <typename T, bool Streaming>
constexpr std::array kernels_by_log_rows = {
    compute_rows<T, 1, Streaming>, compute_rows<T, 2, Streaming>, compute_rows<T, 4, Streaming>};

backends::LaunchFunction bind(const Job& job, const KernelConfig& config) {
  const bool streaming = backends::exceeds_host_cache(job.input.size_bytes + job.output.size_bytes);
  const auto run = backends::dispatch_precision(job.precision, [&]<typename T>(T) {
    return (streaming ? kernels_by_log_rows<T, true> : kernels_by_log_rows<T, false>)
        .at(std::countr_zero(config["ROWS"]));
  });
  if (!job.progress_callback) {
    return [=] {
      backends::parallel_for_balanced(job.layout.rows, stencil::Layout::tile_rows,
                                      divide_round_up(1 << 18, job.layout.pitch),
                                      [&](backends::IndexRange rows, unsigned) { run(job, rows); });
    };
  }
  return [=] {
    backends::parallel_for(
        job.layout.rows, stencil::Layout::tile_rows, [&](backends::IndexRange rows) {
          const bool is_calling_thread = rows.begin == 0;
          const std::uint64_t slice_count = is_calling_thread ? 16 : 1;
          for (std::uint64_t slice = 0; slice < slice_count; ++slice) {
            const backends::IndexRange subrange =
                backends::get_subrange(rows.size(), stencil::Layout::tile_rows, slice_count, slice);
            run(job, {rows.begin + subrange.begin, rows.begin + subrange.end});
            if (is_calling_thread) {
              job.progress_callback();
            }
          }
        });
  };
}

}  // namespace
}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flopworth::benchmarks {
HWY_EXPORT(bind);
backends::LaunchFunction stencil::bind_cpu(const Job& job, const KernelConfig& config) {
  return HWY_DYNAMIC_DISPATCH(bind)(job, config);
}
}  // namespace flopworth::benchmarks
#endif
