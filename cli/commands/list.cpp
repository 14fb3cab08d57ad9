#include "cli/commands/list.hpp"

#include <format>

#include "backends/modules.hpp"
#include "benchmarks/registry.hpp"
#include "common/files.hpp"
#include "common/join.hpp"
#include "harness/planning/plan.hpp"
#include "results/formatting.hpp"

namespace flopworth::cli {

ExitCode run_list_command() {
  std::vector<std::string> entries;
  const auto add_entry = [&](const benchmarks::Benchmark& benchmark, const std::string& operation,
                             const std::string& level) {
    std::vector<std::string> variants(benchmark.has_portable ? 1 : 0,
                                      std::string(benchmarks::portable_variant));
    for (const backends::LibraryModule& library : backends::get_library_modules()) {
      if (library.operation == operation) {
        variants.push_back(std::format("{} ({})", library.variant, library.backend));
      }
    }
    entries.push_back(
        std::format("{} ({}, {})\n", benchmark.name, level, benchmark.unit) +
        wrap_paragraph(benchmark.summary, "  ") +
        wrap_paragraph(benchmark.work_description, "  work:     ") +
        wrap_paragraph(join(benchmark.cases, ", "), "  cases:    ") +
        wrap_paragraph(join(harness::select_precisions(benchmark, {}), ", "), "  types:    ") +
        wrap_paragraph(join(variants, ", "), "  variants: "));
  };
  for (const benchmarks::Benchmark& benchmark : benchmarks::get_benchmarks()) {
    add_entry(benchmark, benchmark.get_full_name(), std::format("level {}", benchmark.level));
  }
  for (const benchmarks::ClusterBenchmark& benchmark : benchmarks::get_cluster_benchmarks()) {
    add_entry(benchmark, benchmark.uses_libraries ? benchmark.kernel_benchmark : "", "cluster");
  }
  write_file("-", join(entries, "\n"));
  return ExitCode::success;
}

}  // namespace flopworth::cli
