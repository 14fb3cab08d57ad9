// stencil: one step of a nine-point stencil over a grid.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::stencil {

// The weights of the centre, of each edge neighbour and of each corner. All are exact in FP32.
inline constexpr double centre_weight = 0.4375;
inline constexpr double edge_weight = 0.109375;
inline constexpr double corner_weight = 0.03125;

// Rows are padded to start on 128-byte boundaries, and both dimensions so that kernels can compute
// full tiles. Padding is neither counted as work nor checked.
struct Layout {
  static constexpr std::uint64_t tile_rows = 8;
  static constexpr std::uint64_t alignment = 32;

  Layout(std::uint64_t row_count, std::uint64_t column_count)
      : rows(row_count), columns(column_count), pitch(round_up(column_count + 2, alignment)) {}

  // The offset of the input's first interior point. The halo is one point wide.
  std::uint64_t get_origin() const { return pitch + alignment; }
  std::uint64_t get_output_count() const {
    return multiply_checked({round_up(rows, tile_rows), pitch});
  }
  std::uint64_t get_input_count() const { return get_output_count() + 2 * get_origin(); }

  std::uint64_t rows, columns, pitch;
};

struct Job {
  backends::Precision precision;
  backends::Buffer input, output;
  Layout layout;
  // On the CPU, the calling thread invokes this periodically between rows, as MPI progress needs.
  std::function<void()> progress_callback;
};

Benchmark declare_benchmark();
backends::LaunchFunction bind_cpu(const Job& job, const KernelConfig& config);
backends::LaunchFunction bind_device(const Workspace& workspace, const Job& job,
                                     const KernelConfig& config);

// Checks every point, using the halo that `input` holds. Throws WrongResult.
template <typename T>
void check_output(const Layout& layout, std::span<T> input, std::span<T> output);

}  // namespace flopworth::benchmarks::stencil
