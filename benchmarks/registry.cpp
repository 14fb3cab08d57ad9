#include "benchmarks/registry.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "benchmarks/cluster/declarations.hpp"
#include "benchmarks/level0/divergence/divergence.hpp"
#include "benchmarks/level0/kernel_compile/kernel_compile.hpp"
#include "benchmarks/level0/launch_latency/launch_latency.hpp"
#include "benchmarks/level0/memory_bandwidth/caches.hpp"
#include "benchmarks/level0/memory_bandwidth/memory_bandwidth.hpp"
#include "benchmarks/level0/memory_bandwidth/numa.hpp"
#include "benchmarks/level0/memory_bandwidth/scattered.hpp"
#include "benchmarks/level0/memory_latency/memory_latency.hpp"
#include "benchmarks/level0/peak_flops/peak_flops.hpp"
#include "benchmarks/level0/roofline/roofline.hpp"
#include "benchmarks/level0/transfer/between_devices.hpp"
#include "benchmarks/level0/transfer/transfer.hpp"
#include "benchmarks/level1/bfs/bfs.hpp"
#include "benchmarks/level1/colour_convert/colour_convert.hpp"
#include "benchmarks/level1/fft/fft.hpp"
#include "benchmarks/level1/gemm/gemm.hpp"
#include "benchmarks/level1/gemm/matrix_units.hpp"
#include "benchmarks/level1/md/md.hpp"
#include "benchmarks/level1/md5/md5.hpp"
#include "benchmarks/level1/monte_carlo/monte_carlo.hpp"
#include "benchmarks/level1/neural_net/neural_net.hpp"
#include "benchmarks/level1/reduction/reduction.hpp"
#include "benchmarks/level1/scan/scan.hpp"
#include "benchmarks/level1/sort/sort.hpp"
#include "benchmarks/level1/spmv/spmv.hpp"
#include "benchmarks/level1/stencil/stencil.hpp"
#include "benchmarks/level1/stream_offload/stream_offload.hpp"
#include "benchmarks/level2/attention/attention.hpp"
#include "benchmarks/level2/chemistry/chemistry.hpp"
#include "benchmarks/level2/co_execution/co_execution.hpp"
#include "benchmarks/level2/qt_cluster/qt_cluster.hpp"
#include "common/names.hpp"

namespace flopworth::benchmarks {

std::span<const Benchmark> get_benchmarks() {
  static const std::vector<Benchmark> benchmarks = {
      peak_flops::declare_benchmark(),        //
      memory_bandwidth::declare_benchmark(),  //
      scattered::declare_benchmark(),         //
      caches::declare_benchmark(),            //
      numa::declare_benchmark(),              //
      memory_latency::declare_benchmark(),    //
      transfer::declare_benchmark(),          //
      between_devices::declare_benchmark(),   //
      launch_latency::declare_benchmark(),    //
      kernel_compile::declare_benchmark(),    //
      roofline::declare_benchmark(),          //
      divergence::declare_benchmark(),        //
      gemm::declare_benchmark(),              //
      matrix_units::declare_benchmark(),      //
      matrix_units::declare_low_precision(),  //
      reduction::declare_benchmark(),         //
      fft::declare_benchmark(),               //
      stencil::declare_benchmark(),           //
      scan::declare_benchmark(),              //
      sort::declare_benchmark(),              //
      spmv::declare_benchmark(),              //
      bfs::declare_benchmark(),               //
      md::declare_benchmark(),                //
      md5::declare_benchmark(),               //
      neural_net::declare_benchmark(),        //
      monte_carlo::declare_benchmark(),       //
      colour_convert::declare_benchmark(),    //
      stream_offload::declare_benchmark(),    //
      chemistry::declare_benchmark(),         //
      qt_cluster::declare_benchmark(),        //
      attention::declare_prefill(),           //
      attention::declare_decode(),            //
      co_execution::declare_benchmark(),      //
  };
  return benchmarks;
}

std::span<const ClusterBenchmark> get_cluster_benchmarks() {
  static const std::vector<ClusterBenchmark> benchmarks = {
      declare_mpi_latency(),     //
      declare_mpi_bandwidth(),   //
      declare_mpi_allreduce(),   //
      declare_mpi_alltoall(),    //
      declare_mpi_contention(),  //
      declare_mpi_stencil(),     //
      declare_mpi_reduction(),   //
      declare_mpi_scan(),        //
      declare_mpi_gemm(),        //
      declare_mpi_fft(),         //
  };
  return benchmarks;
}

std::vector<const Benchmark*> list_all_benchmarks() {
  const auto get_address = [](const Benchmark& benchmark) { return &benchmark; };
  auto all = get_benchmarks() | std::views::transform(get_address) | std::ranges::to<std::vector>();
  all.append_range(get_cluster_benchmarks() | std::views::transform(get_address));
  return all;
}

const Benchmark& find_benchmark(const std::string& name) {
  const std::vector<const Benchmark*> all = list_all_benchmarks();
  const auto names = all | std::views::transform(&Benchmark::name) | std::ranges::to<std::vector>();
  return **std::ranges::find(all, resolve_name("benchmark", name, names), &Benchmark::name);
}

const Benchmark& find_declaration(const std::string& name) {
  const auto found = std::ranges::find(get_benchmarks(), name, &Benchmark::get_full_name);
  return found != get_benchmarks().end() ? *found : find_benchmark(name);
}

const Benchmark& find_benchmark(const std::string& name, const std::string& case_name,
                                const std::string& precision) {
  const auto found = std::ranges::find_if(get_benchmarks(), [&](const Benchmark& benchmark) {
    return benchmark.name == name &&
           std::ranges::contains(benchmark.cases, get_base_case(case_name)) &&
           std::ranges::contains(benchmark.precisions, precision);
  });
  if (found == get_benchmarks().end()) {
    throw BadInput(name + " has no case " + case_name + " in " + precision);
  }
  return *found;
}

const std::vector<std::string>& get_precision_names() {
  static const std::vector<std::string> names = {"fp32", "fp64", "tf32", "fp16",
                                                 "bf16", "int8", "fp8",  "fp4"};
  return names;
}

backends::Precision parse_precision(const std::string& name) {
  return resolve_name("precision", name, get_precision_names()) == "fp64"
             ? backends::Precision::fp64
             : backends::Precision::fp32;
}

Problem make_problem(const std::string& case_name, const std::string& precision) {
  static const std::map<std::string, backends::ReducedPrecision> reduced_precisions = {
      {"tf32", backends::ReducedPrecision::tf32}, {"fp16", backends::ReducedPrecision::fp16},
      {"bf16", backends::ReducedPrecision::bf16}, {"int8", backends::ReducedPrecision::int8},
      {"fp8", backends::ReducedPrecision::fp8},   {"fp4", backends::ReducedPrecision::fp4}};
  return {.case_name = get_base_case(case_name),
          .precision = parse_precision(precision),
          .subject = get_case_parameter(case_name),
          .reduced_precision = reduced_precisions.contains(precision)
                                   ? std::optional(reduced_precisions.at(precision))
                                   : std::nullopt};
}

std::string format_case_name(const Problem& problem) {
  return problem.subject.empty() ? problem.case_name : problem.case_name + ":" + problem.subject;
}

std::string get_precision_name(const Problem& problem) {
  return get_precision_names().at(problem.reduced_precision
                                      ? 2 + std::to_underlying(*problem.reduced_precision)
                                      : std::to_underlying(problem.precision));
}

const Benchmark& get_burn_benchmark() { return find_benchmark("gemm"); }

std::vector<ProxyBenchmark> list_proxy_benchmarks() {
  std::vector<ProxyBenchmark> proxies;
  for (const Benchmark& benchmark : get_benchmarks()) {
    if (benchmark.study_n == 0) {
      continue;
    }
    if (!benchmark.part.empty()) {
      proxies.back().reduced_precisions.append_range(benchmark.precisions);
      continue;
    }
    const auto get_work = [&benchmark](const std::string& case_name, std::string precision,
                                       std::uint64_t n) {
      precision = precision.empty() ? benchmark.precisions.back() : precision;
      Problem problem = make_problem(get_base_case(case_name), precision);
      problem.n = n;
      return find_benchmark(benchmark.name, case_name, precision).get_requirements(problem).work;
    };
    proxies.push_back({.benchmark = benchmark.name,
                       .cases = benchmark.cases,
                       .default_n = benchmark.study_n,
                       .n_must_match = benchmark.is_batched,
                       .count_work = get_work,
                       .has_precision = benchmark.depends_on_precision});
  }
  return proxies;
}

}  // namespace flopworth::benchmarks
