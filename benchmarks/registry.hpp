// The registry of all benchmarks, in execution order.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "benchmarks/cluster/cluster_benchmark.hpp"
#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks {

std::span<const Benchmark> get_benchmarks();
std::span<const ClusterBenchmark> get_cluster_benchmarks();
std::vector<const Benchmark*> list_all_benchmarks();

// The first single-host or cluster declaration. Throws BadInput, with the nearest name.
[[gnu::no_dangling]] const Benchmark& find_benchmark(const std::string& name);
// Looks `name` up as Benchmark::get_full_name() gives it.
[[gnu::no_dangling]] const Benchmark& find_declaration(const std::string& name);
// The declaration that has this case and precision.
[[gnu::no_dangling]] const Benchmark& find_benchmark(const std::string& name,
                                                     const std::string& case_name,
                                                     const std::string& precision);

// FP32 and FP64, then the reduced precisions in the order of their enumeration.
const std::vector<std::string>& get_precision_names();
backends::Precision parse_precision(const std::string& name);

// Parses a results row's case and precision. The size is left unset.
Problem make_problem(const std::string& case_name, const std::string& precision);
// The inverses of make_problem().
std::string format_case_name(const Problem& problem);
std::string get_precision_name(const Problem& problem);

// The benchmark whose kernel and sizes the compute load of `burn` uses.
const Benchmark& get_burn_benchmark();

// The benchmarks that a study's workload can name in `like`.
std::vector<ProxyBenchmark> list_proxy_benchmarks();

}  // namespace flopworth::benchmarks
