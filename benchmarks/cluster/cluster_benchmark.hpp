// Declares a benchmark that spans several ranks. Like a Benchmark, it never times or prints.
#pragma once

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "backends/communicator.hpp"
#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks {

// How a message gets from device memory to MPI.
enum class BufferPath {
  host,    // it is in host memory already
  staged,  // through pinned host memory
  direct,  // MPI is given the device's address
};

enum class Activity { compute, transfer, communication };

// An iteration is a list of steps, so that the harness can time each activity separately.
struct Step {
  Activity activity;
  backends::LaunchFunction run;  // may be empty
};

// What one rank needs to prepare its part of a problem. The workspace's seed stream is the rank.
struct RankContext {
  Workspace& workspace;
  backends::Communicator& communicator;
  Problem problem;  // n is the global size
  BufferPath path = BufferPath::host;
  KernelConfig config;                   // as tuned for ClusterBenchmark::kernel_benchmark
  backends::Library* library = nullptr;  // null for the portable variant

  backends::Device& get_device() const { return workspace.get_device(); }
  backends::CollectiveBackend& get_collectives() const { return communicator.get_collectives(); }
  bool is_on_cpu() const { return backends::is_native(get_device().get_info()); }
};

struct ClusterExperiment {
  std::vector<Step> steps;
  Work work;                     // of this rank, in one iteration
  unsigned iteration_count = 1;  // iterations in one execution of `steps`
  // A collective call. It throws WrongResult only after its own communication, so no rank is left
  // waiting.
  std::function<void()> check;
};

enum class CommunicationPattern {
  pair,     // two ranks; n is the message length in 8-byte elements
  all,      // all ranks; n is as for `pair`
  scaling,  // one problem on a growing number of ranks
};

// The inherited `list_sizes` and `get_requirements` describe a single rank.
struct ClusterBenchmark : Benchmark {
  // A collective call. It must finish all communication before anything can throw.
  using PrepareRankFunction = ClusterExperiment (*)(const RankContext&);
  // The n at which the arrays are `factor` times as large.
  using ScaleFunction = std::uint64_t (*)(std::uint64_t n, double factor);

  CommunicationPattern pattern = CommunicationPattern::all;
  PrepareRankFunction prepare_rank_fp32 = nullptr;
  PrepareRankFunction prepare_rank_fp64 = nullptr;
  std::string kernel_benchmark;  // the single-device benchmark whose kernel it runs
  bool uses_libraries = true;    // whether it has that benchmark's library variants
  ScaleFunction scale_n = nullptr;
  std::uint64_t link_n = 0;  // the size that is measured between all pairs of hosts

  ClusterExperiment prepare_rank(const RankContext& context) const {
    return (context.problem.precision == backends::Precision::fp32 ? prepare_rank_fp32
                                                                   : prepare_rank_fp64)(context);
  }
};

// Above the levels that --level accepts.
inline constexpr int cluster_level = 3;

// A benchmark of the network alone. Its elements are doubles, whatever the selected precision.
inline ClusterBenchmark make_network_benchmark(CommunicationPattern pattern,
                                               ClusterBenchmark::PrepareRankFunction prepare,
                                               Benchmark base, std::uint64_t link_n = 0) {
  ClusterBenchmark benchmark{std::move(base), pattern};
  benchmark.level = cluster_level;
  benchmark.prepare_rank_fp64 = prepare;
  benchmark.link_n = link_n;
  return benchmark;
}

// The distributed form of `single`, with the same sizes and work count.
inline ClusterBenchmark make_scaling_benchmark(const Benchmark& single, std::string summary,
                                               ClusterBenchmark::PrepareRankFunction prepare_fp32,
                                               ClusterBenchmark::PrepareRankFunction prepare_fp64,
                                               ClusterBenchmark::ScaleFunction scale_n) {
  ClusterBenchmark distributed{{.name = "mpi-" + single.name,
                                .level = cluster_level,
                                .summary = std::move(summary),
                                .work_description = single.work_description,
                                .unit = single.unit,
                                .cases = {"strong", "weak"},
                                .memory_bound = single.memory_bound,
                                .list_sizes = single.list_sizes,
                                .get_requirements = single.get_requirements},
                               CommunicationPattern::scaling};
  distributed.prepare_rank_fp32 = prepare_fp32;
  distributed.prepare_rank_fp64 = prepare_fp64;
  distributed.kernel_benchmark = single.name;
  distributed.scale_n = scale_n;
  return distributed;
}

inline std::uint64_t scale_element_count(std::uint64_t n, double factor) {
  return static_cast<std::uint64_t>(std::ceil(static_cast<double>(n) * factor));
}

// Scales a square's area by `factor`. A large side that is a multiple of the tile, 64, stays one.
inline std::uint64_t scale_square_side(std::uint64_t n, double factor) {
  const std::uint64_t unit = n % 64 == 0 && n >= 1024 && factor >= 1 ? 64 : 1;
  const double side = static_cast<double>(n / unit) * std::sqrt(factor);  // NOLINT: it divides
  return std::max<std::uint64_t>(1, static_cast<std::uint64_t>(side)) * unit;
}

}  // namespace flopworth::benchmarks
