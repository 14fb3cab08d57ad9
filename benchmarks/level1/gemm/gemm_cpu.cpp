// GEMM on the CPU, with the blocking and packing of Goto and van de Geijn, as in BLIS. Each thread
// computes one rectangle of c and packs its own operands, so threads never synchronize and the
// packed blocks are on the thread's NUMA node.
#include <algorithm>
#include <array>
#include <utility>

#include "backends/host/threads.hpp"
#include "backends/host/topology.hpp"
#include "benchmarks/level1/gemm/gemm.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/level1/gemm/gemm_cpu.cpp"
#include <hwy/foreach_target.h>

#include "benchmarks/framework/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {
namespace {

using gemm::Job;

// The microtile (MR x NR in BLIS). Its accumulators occupy three quarters of the vector registers.
constexpr std::size_t tile_rows = vector_register_count == 32 ? 8 : 6;
constexpr std::size_t tile_vectors = vector_register_count == 32 ? 3 : 2;
template <typename T>
constexpr std::size_t tile_columns = tile_vectors * lanes<T>;

struct Blocking {
  std::size_t thread_rows, thread_columns;
  std::size_t depth;    // KC: a micropanel of a stays in the L1 cache
  std::size_t columns;  // NC: the packed block of b stays in the L2 cache
  std::size_t rows;     // MC: the packed block of a stays in the last-level cache
};

// Returns a multiple of `unit`, at most about `limit`, that divides `count` into equal blocks.
std::size_t choose_block_size(std::size_t count, std::size_t limit, std::size_t unit) {
  return round_up(divide_round_up(count, divide_round_up(count, std::max(limit, unit))), unit);
}

template <typename T>
Blocking choose_blocking(const Job& job) {
  // Chooses the thread grid that minimizes the cost of the largest rectangle: its area for the
  // arithmetic, plus its perimeter for the packing.
  Blocking best{};
  std::size_t min_cost = ~std::size_t{0};
  for (std::size_t grid_rows = backends::get_thread_count(); grid_rows > 0; --grid_rows) {
    const std::size_t grid_columns = backends::get_thread_count() / grid_rows;
    const std::size_t rows = backends::get_subrange(job.row_count, tile_rows, grid_rows, 0).size();
    const std::size_t columns =
        backends::get_subrange(job.column_count, lanes<T>, grid_columns, 0).size();
    if (const std::size_t cost = rows * columns + 32 * (rows + columns); cost < min_cost) {
      min_cost = cost;
      best = {.thread_rows = grid_rows,
              .thread_columns = grid_columns,
              .columns = columns,
              .rows = rows};
    }
  }
  const std::size_t cache_bytes =
      std::max(backends::get_host_topology().core_cache_bytes, 256 * kibibyte);
  best.depth = choose_block_size(
      job.depth, std::min<std::size_t>(512, cache_bytes / kibibyte * 3 / sizeof(T)), 1);
  best.columns =
      choose_block_size(best.columns, cache_bytes / 2 / sizeof(T) / best.depth, tile_columns<T>);
  best.rows = choose_block_size(best.rows, 2048, tile_rows);
  return best;
}

// Packs the full micropanels for pack_block if lines are contiguous, by transposing square blocks
// in registers. Returns the depth that it packed.
template <std::size_t Width, typename T>
std::size_t pack_transposed(const T* source, std::size_t pitch, std::size_t full_lines,
                            std::size_t depth, T* destination) {
  constexpr std::size_t side = std::min(lanes<T>, Width & -Width);
  const hn::CappedTag<T, side> tag;
  const std::size_t packed_depth = depth / side * side;
  for (std::size_t line = 0; line < full_lines; line += side) {
    T* const strip = destination + line / Width * Width * depth + line % Width;
    for (std::size_t k = 0; k < packed_depth; k += side) {
      std::array<hn::Vec<decltype(tag)>, side> square;
      FLOPWORTH_UNROLL
      for (std::size_t i = 0; i < side; ++i) {
        square[i] = hn::LoadU(tag, source + (line + i) * pitch + k);
        prefetch_to_level2(source + (line + i + side) * pitch + k);
      }
      transpose_square(tag, square);
      FLOPWORTH_UNROLL
      for (std::size_t i = 0; i < side; ++i) {
        hn::StoreU(square[i], tag, strip + (k + i) * Width);
      }
    }
  }
  return packed_depth;
}

// Packs `count` lines of `depth` values into zero-padded micropanels of Width lines, with k as the
// major index. In `source`, k has unit stride if IsLineContiguous, and the line index otherwise.
template <std::size_t Width, bool IsLineContiguous, typename T>
void pack_block(const T* source, std::size_t pitch, std::size_t count, std::size_t depth,
                T* destination) {
  const std::size_t full_lines = count / Width * Width;
  std::size_t packed_depth = depth;
  if constexpr (IsLineContiguous) {
    packed_depth = pack_transposed<Width>(source, pitch, full_lines, depth, destination);
  } else {
    for (std::size_t k = 0; k < depth; ++k) {
      for (std::size_t line = 0; line < full_lines; line += Width) {
        FLOPWORTH_UNROLL
        for (std::size_t i = 0; i < Width; i += lanes<T>) {
          prefetch_to_level2(source + (k + 4) * pitch + line + i);
          hn::Store(hn::LoadU(Tag<T>(), source + k * pitch + line + i), Tag<T>(),
                    destination + line * depth + k * Width + i);
        }
      }
    }
  }
  for (std::size_t first = 0; first < count; first += Width) {
    for (std::size_t k = first < full_lines ? packed_depth : 0; k < depth; ++k) {
      for (std::size_t line = first; line < first + Width; ++line) {
        const std::size_t index = IsLineContiguous ? line * pitch + k : k * pitch + line;
        destination[first * depth + k * Width + line - first] = line < count ? source[index] : 0;
      }
    }
  }
}

// The number of microtiles in a row that share the prefetching of the next micropanel of a.
constexpr std::size_t prefetching_tiles = tile_rows / 2;

template <typename T>
struct Tile {
  const T* a;
  const T* b;
  std::size_t depth;
  T* c;
  std::size_t pitch, rows, columns;
  bool accumulate;
  const T* prefetch_pointer = nullptr;  // this tile's part of the next micropanel of a
};

template <typename T, std::size_t Vectors>
HWY_NOINLINE void multiply_tile(const Tile<T>& tile) {
  const Tag<T> tag;
  std::array<Vector<T>, tile_rows * Vectors> sums;
  FLOPWORTH_UNROLL
  for (std::size_t i = 0; i < sums.size(); ++i) {
    sums[i] = hn::Zero(tag);
    prefetch_to_level2(tile.c + i / Vectors * tile.pitch + i % Vectors * lanes<T>);
  }
  const T* a = tile.a;
  const T* b = tile.b;
  const T* prefetch_pointer = tile.prefetch_pointer;
#pragma GCC unroll 4
  for (std::size_t k = tile.depth; k > 0; --k, a += tile_rows, b += tile_columns<T>) {
    prefetch_to_level2(prefetch_pointer);
    prefetch_pointer += tile_rows / prefetching_tiles;
    std::array<Vector<T>, Vectors> b_values;
    FLOPWORTH_UNROLL
    for (std::size_t v = 0; v < Vectors; ++v) {
      b_values[v] = hn::Load(tag, b + v * lanes<T>);
      if (v * lanes<T> * sizeof(T) % cache_line_bytes == 0) {
        hwy::Prefetch(b + 8 * tile_columns<T> + v * lanes<T>);
      }
    }
    FLOPWORTH_UNROLL
    for (std::size_t i = 0; i < sums.size(); ++i) {
      sums[i] = hn::MulAdd(hn::Set(tag, a[i / Vectors]), b_values[i % Vectors], sums[i]);
    }
  }

  // A partial tile is stored to `edge` first, and copied from there.
  const bool is_full_tile = tile.rows == tile_rows && tile.columns == Vectors * lanes<T>;
  std::array<T, tile_rows * tile_columns<T>> edge;
  T* const destination = is_full_tile ? tile.c : edge.data();
  const std::size_t pitch = is_full_tile ? tile.pitch : tile_columns<T>;
  const bool add = is_full_tile && tile.accumulate;
  FLOPWORTH_UNROLL
  for (std::size_t i = 0; i < sums.size(); ++i) {
    T* const address = destination + i / Vectors * pitch + i % Vectors * lanes<T>;
    hn::StoreU(add ? sums[i] + hn::LoadU(tag, address) : sums[i], tag, address);
  }
  for (std::size_t row = 0; !is_full_tile && row < tile.rows; ++row) {
    for (std::size_t column = 0; column < tile.columns; ++column) {
      T& value = tile.c[row * tile.pitch + column];
      value = edge[row * pitch + column] + (tile.accumulate ? value : 0);
    }
  }
}

// The macrokernel. `block` describes the packed blocks in the same form as a tile.
template <typename T>
void multiply_block(const Tile<T>& block) {
  constexpr std::array microkernels = {multiply_tile<T, 1>, multiply_tile<T, 2>,
                                       multiply_tile<T, tile_vectors>};
  for (std::size_t row = 0; row < block.rows; row += tile_rows) {
    for (std::size_t column = 0; column < block.columns; column += tile_columns<T>) {
      Tile<T> tile = block;
      tile.a += row * block.depth;
      const std::size_t part = std::min(column / tile_columns<T>, prefetching_tiles - 1);
      tile.prefetch_pointer =
          tile.a + (tile_rows + part * (tile_rows / prefetching_tiles)) * block.depth;
      tile.b += column * block.depth;
      tile.c += row * block.pitch + column;
      tile.rows = std::min(tile_rows, block.rows - row);
      tile.columns = std::min(tile_columns<T>, block.columns - column);
      microkernels[(tile.columns - 1) / lanes<T>](tile);
    }
  }
}

template <typename T>
void multiply_rectangle(const Job& job, const Blocking& blocking, backends::IndexRange rows,
                        backends::IndexRange columns, T* packed_b) {
  const std::size_t pitch = job.get_b_pitch();
  const T* const b = job.b.as<T>();
  T* const packed_a = packed_b + blocking.columns * blocking.depth;
  for (std::size_t top = rows.begin; top < rows.end; top += blocking.rows) {
    const std::size_t height = std::min(blocking.rows, rows.end - top);
    for (std::size_t k = 0; k < job.depth; k += blocking.depth) {
      const std::size_t depth = std::min(blocking.depth, job.depth - k);
      pack_block<tile_rows, true>(job.a.as<T>() + top * job.depth + k, job.depth, height, depth,
                                  packed_a);
      for (std::size_t left = columns.begin; left < columns.end; left += blocking.columns) {
        const std::size_t width = std::min(blocking.columns, columns.end - left);
        if (job.transpose_b) {
          pack_block<tile_columns<T>, true>(b + left * pitch + k, pitch, width, depth, packed_b);
        } else {
          pack_block<tile_columns<T>, false>(b + k * pitch + left, pitch, width, depth, packed_b);
        }
        multiply_block<T>({packed_a, packed_b, depth, job.c.as<T>() + top * job.column_count + left,
                           job.column_count, height, width, k > 0 || job.accumulate});
      }
    }
  }
}

template <typename T>
backends::LaunchFunction bind_typed(const Job& job,
                                    std::optional<backends::ThreadScratch>& shared_scratch) {
  const Blocking blocking = choose_blocking<T>(job);
  const std::size_t bytes = (blocking.rows + blocking.columns) * blocking.depth * sizeof(T);
  if (!shared_scratch || shared_scratch->get_block_bytes() < bytes) {
    shared_scratch.emplace(bytes);
  }
  return [=, scratch = *shared_scratch] {
    backends::run_on_each_thread([&](unsigned thread) {
      const backends::IndexRange rows = backends::get_subrange(
          job.row_count, tile_rows, blocking.thread_rows, thread / blocking.thread_columns);
      const backends::IndexRange columns = backends::get_subrange(
          job.column_count, lanes<T>, blocking.thread_columns, thread % blocking.thread_columns);
      if (columns.size() > 0) {
        multiply_rectangle(job, blocking, rows, columns, scratch.get_block<T>(thread));
      }
    });
  };
}

backends::LaunchFunction bind(const Job& job,
                              std::optional<backends::ThreadScratch>& shared_scratch) {
  return job.precision == backends::Precision::fp32 ? bind_typed<float>(job, shared_scratch)
                                                    : bind_typed<double>(job, shared_scratch);
}

}  // namespace
}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flopworth::benchmarks {
HWY_EXPORT(bind);
backends::LaunchFunction gemm::bind_cpu(const Job& job,
                                        std::optional<backends::ThreadScratch>& shared_scratch) {
  return HWY_DYNAMIC_DISPATCH(bind)(job, shared_scratch);
}
backends::LaunchFunction gemm::bind_cpu(const Job& job) {
  std::optional<backends::ThreadScratch> scratch;
  return bind_cpu(job, scratch);
}
}  // namespace flopworth::benchmarks
#endif
