// Collects the CUDA programs that `run`, `cluster` and `burn` compile, without a GPU.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth {

// Maps each program's text to the first call that uses it.
using GpuPrograms = std::map<std::string, backends::KernelCall>;

// Collects the programs of one problem, for each GPU kernel configuration.
GpuPrograms collect_gpu_programs(const benchmarks::Benchmark& benchmark,
                                 const benchmarks::Problem& problem);

// Collects the programs of every case and precision of a benchmark, or of "burn". A size affects
// the text only by whether it is a multiple of the tile size, but each FFT length is a separate
// program.
GpuPrograms collect_gpu_programs(const std::string& name, std::span<const std::uint64_t> lengths);

// Lists all benchmarks, and "burn".
std::vector<std::string> list_gpu_program_users();

// Lists the FFT lengths that the archive includes: those of `fft`, and the rows of `mpi-fft`.
std::vector<std::uint64_t> list_precompiled_lengths();

}  // namespace flopworth
