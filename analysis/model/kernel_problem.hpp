// One benchmark at one case, precision and size: the work on which devices are compared.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/work.hpp"

namespace flopworth::analysis {

struct KernelProblem {
  std::string benchmark;
  std::string case_name;  // empty if the benchmark has one case; matches any name
  std::string precision;  // empty matches any precision
  std::uint64_t n = 0;    // 0 selects the largest measured size
  bool requires_exact_n = false;
  Work work{1'000'000'000, 1'000'000'000, 1'000'000'000};  // arbitrary if n is 0
  std::optional<double> working_set_gib;  // the data that must fit in a node's GPUs for reuse
  unsigned job_node_count = 1;            // each node of a job holds a problem of size n

  bool has_reduced_precision() const {
    return !precision.empty() && precision != "fp32" && precision != "fp64";
  }
};

// Throws BadInput for an n whose work does not fit in 64 bits.
inline KernelProblem make_kernel_problem(const ProxyBenchmark& proxy, const std::string& case_name,
                                         const std::string& precision, std::uint64_t n) {
  return {.benchmark = proxy.benchmark,
          .case_name = proxy.cases.size() > 1 ? case_name : "",
          .precision = proxy.has_precision ? precision : "",
          .n = n,
          .requires_exact_n = proxy.n_must_match,
          .work = proxy.count_work(case_name, precision, n)};
}

// "fft forward fp32 at n = 4096". The size appears only if `requires_exact_n`.
inline std::string format_problem_label(const KernelProblem& problem) {
  std::string label = problem.benchmark;
  for (const std::string& part : {problem.case_name, problem.precision}) {
    label += part.empty() ? "" : " " + part;
  }
  return problem.requires_exact_n ? label + " at n = " + std::to_string(problem.n) : label;
}

}  // namespace flopworth::analysis
