#include "results/importers/shoc/columns.hpp"

#include <algorithm>
#include <array>
#include <string>

namespace flopworth::results::shoc {
namespace {

using benchmark_name::memory_bandwidth;
using benchmark_name::peak_flops;
using benchmark_name::transfer;
using unit::gigabytes;
using unit::gigaflops;

constexpr std::string_view peak_caveat =
    "SHOC's peak is the best of several mixes of adds and multiplies. It is too high where the "
    "compiler removes work, and after a run on several devices it is their sum.";
constexpr std::string_view memory_caveat =
    "SHOC's memory test reuses 64 MiB, which a large cache holds.";
constexpr std::string_view transfer_caveat = "SHOC's transfer rate is the best over all its sizes.";
constexpr std::string_view gemm_caveat =
    "SHOC never checks GEMM. It uses cuBLAS under CUDA, but its own kernel under OpenCL.";
constexpr std::string_view reduction_caveat =
    "SHOC's reduction re-reads at most 64 MiB, which a large cache holds.";
constexpr std::string_view sort_caveat =
    "Under OpenCL, SHOC's sort re-sorts keys that are already sorted.";
constexpr std::string_view stencil_caveat =
    "SHOC's stencil times many steps and their transfers together.";
constexpr std::string_view triad_caveat =
    "SHOC's triad_bw measures the bus, not the device's memory.";
constexpr std::string_view queue_caveat =
    "SHOC's ocl_queue is the delay from a kernel's submission to its start, not a launch's time.";
constexpr std::string_view bfs_caveat = "SHOC's BFS runs on a tree.";
constexpr std::string_view pcie_caveat =
    "Most of SHOC's _pcie rates add up separate timings, so they are kept apart from flopworth's "
    "with_transfers.";

struct ColumnDefinition {
  std::string_view column;
  std::string_view unit;
  std::string_view precision;
  std::string_view caveat;
  // Only where flopworth counts the same work for the same operation.
  std::string_view benchmark;
  std::string_view case_name;
  std::uint64_t n = 0;  // only where every size class has the same
};

// A column that ends in _pcie takes the unit and the precision of the one without that ending.
constexpr auto column_definitions = std::to_array<ColumnDefinition>({
    {"maxspflops", gigaflops, "fp32", peak_caveat, peak_flops, "best-mix"},
    {"maxdpflops", gigaflops, "fp64", peak_caveat, peak_flops, "best-mix"},
    {"gmem_readbw", gigabytes, "fp32", memory_caveat, memory_bandwidth, "read"},
    {"gmem_writebw", gigabytes, "fp32", memory_caveat, memory_bandwidth, "write"},
    {"gmem_readbw_strided", gigabytes, "fp32", memory_caveat},
    {"gmem_writebw_strided", gigabytes, "fp32", memory_caveat},
    {"lmem_readbw", gigabytes, "fp32"},
    {"lmem_writebw", gigabytes, "fp32"},
    {"tex_readbw", gigabytes, "fp32"},
    {"bspeed_download", gigabytes, "fp32", transfer_caveat, transfer, "to-device-pinned"},
    {"bspeed_readback", gigabytes, "fp32", transfer_caveat, transfer, "from-device-pinned"},
    {"fft_sp", gigaflops, "fp32", "", "fft", "forward", 512},
    {"ifft_sp", gigaflops, "fp32", "", "fft", "inverse", 512},
    {"fft_dp", gigaflops, "fp64", "", "fft", "forward", 512},
    {"ifft_dp", gigaflops, "fp64", "", "fft", "inverse", 512},
    {"sgemm_n", gigaflops, "fp32", gemm_caveat, "gemm", "nn"},
    {"sgemm_t", gigaflops, "fp32", gemm_caveat, "gemm", "nt"},
    {"dgemm_n", gigaflops, "fp64", gemm_caveat, "gemm", "nn"},
    {"dgemm_t", gigaflops, "fp64", gemm_caveat, "gemm", "nt"},
    {"md_sp_flops", gigaflops, "fp32"},
    {"md_sp_bw", gigabytes, "fp32"},
    {"md_dp_flops", gigaflops, "fp64"},
    {"md_dp_bw", gigabytes, "fp64"},
    {"reduction", gigabytes, "fp32", reduction_caveat, "reduction", "sum"},
    {"reduction_dp", gigabytes, "fp64", reduction_caveat, "reduction", "sum"},
    {"scan", gigabytes, "fp32"},
    {"scan_dp", gigabytes, "fp64"},
    {"sort", gigabytes, "", sort_caveat},
    {"spmv_csr_scalar_sp", gigaflops, "fp32"},
    {"spmv_csr_vector_sp", gigaflops, "fp32"},
    {"spmv_ellpackr_sp", gigaflops, "fp32"},
    {"spmv_csr_scalar_dp", gigaflops, "fp64"},
    {"spmv_csr_vector_dp", gigaflops, "fp64"},
    {"spmv_ellpackr_dp", gigaflops, "fp64"},
    {"stencil", gigaflops, "fp32", stencil_caveat},
    {"stencil_dp", gigaflops, "fp64", stencil_caveat},
    {"s3d", gigaflops, "fp32"},
    {"s3d_dp", gigaflops, "fp64"},
    {"triad_bw", gigabytes, "fp32", triad_caveat},
    {"ocl_kernel", "s"},
    {"ocl_queue", "ms", "", queue_caveat},
    {"bfs", gigabytes, "", bfs_caveat},
    {"bfs_teps", "edges/s", "", bfs_caveat},
    {"md5hash", "GHash/s"},
    {"nn_learning", "training sets/s", "fp32"},
});

}  // namespace

std::optional<MeasurementResult> make_column_row(std::string_view column) {
  constexpr std::string_view suffix = "_pcie";
  const bool includes_transfers = column.ends_with(suffix);
  const std::string_view stem =
      column.substr(0, column.size() - (includes_transfers ? suffix.size() : 0));
  const auto* const definition =
      std::ranges::find(column_definitions, stem, &ColumnDefinition::column);
  if (definition == column_definitions.end()) {
    return std::nullopt;
  }
  const bool is_equivalent = !includes_transfers && !definition->benchmark.empty();
  MeasurementResult row{
      .benchmark = std::string(is_equivalent ? definition->benchmark : fallback_benchmark),
      .case_name = std::string(is_equivalent ? definition->case_name : column),
      .precision = std::string(definition->precision),
      .n = definition->n,
      .unit = std::string(definition->unit)};
  if (!definition->caveat.empty()) {
    row.notes.emplace_back(definition->caveat);
  }
  if (includes_transfers) {
    row.notes.emplace_back(pcie_caveat);
  }
  return row;
}

}  // namespace flopworth::results::shoc
