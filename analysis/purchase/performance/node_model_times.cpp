// NodeModel's time lookups, on the hardware sources that node_model.cpp resolves.

#include <algorithm>
#include <format>

#include "analysis/purchase/performance/multi_node_time.hpp"
#include "analysis/purchase/performance/node_model.hpp"
#include "common/input/input_error.hpp"
#include "results/formatting.hpp"

namespace flopworth::analysis {
namespace {

// The driver and the libraries take some of a card's memory.
constexpr double usable_memory_fraction = 0.95;
// Cards designed for FP64 have a ratio of 2 or 3.
constexpr double max_unremarked_fp32_to_fp64_ratio = 6;

}  // namespace

void NodeModel::add_note(PerformanceDiagnostics& diagnostics, const std::string& text) const {
  diagnostics.add_note(std::format("{}: {}.", quote_.option, text));
}

void NodeModel::add_missing_input(PerformanceDiagnostics& diagnostics, const KernelProblem& problem,
                                  const std::string& hardware_label,
                                  const KernelTimeLookup& lookup) const {
  diagnostics.add_missing_input({quote_.option,
                                 std::format("{} on {}: {}", format_problem_label(problem),
                                             hardware_label, lookup.failure_reason),
                                 lookup.missing_measurement});
}

void NodeModel::note_unverified_model(const HardwareSource& source,
                                      PerformanceDiagnostics& diagnostics) const {
  if (source.unverified_name) {
    add_note(diagnostics, std::format("its results name the hardware only as '{}', so it is "
                                      "unverified that they were measured on {}",
                                      *source.unverified_name, source.quoted.format_label()));
  }
}

KernelTimeLookup NodeModel::look_up_time(const Processor& processor, const KernelProblem& problem,
                                         std::optional<double> reuse,
                                         PerformanceDiagnostics& diagnostics) const {
  KernelTimeLookup lookup = find_best_time(processor, problem, reuse);
  for (const std::string& caveat : lookup.caveats) {
    add_note(diagnostics, caveat);
  }
  if (lookup.time && (lookup.is_understated || !is_complete_)) {
    diagnostics.mark_understated(quote_.option);
  }
  if (!median_host_note_.empty()) {
    add_note(diagnostics, median_host_note_);
  }
  if (!is_complete_) {
    add_note(diagnostics,
             "its run is incomplete, so a faster variant may be missing. Finish it with `flopworth "
             "run --resume`");
  }
  return lookup;
}

std::optional<KernelTime> NodeModel::project_time(const HardwareSource& source,
                                                  const KernelProblem& problem,
                                                  std::optional<double> reuse,
                                                  PerformanceDiagnostics& diagnostics) const {
  const bool is_cpu = &source == &cpu_source_;
  if (source.projection_note.empty()) {
    const std::string unknown_part_reason = source.quoted.explain_unknown_part();
    if (!unknown_part_reason.empty() && (is_cpu ? quote_.results_paths.empty() : gpus_.empty())) {
      throw_input_error(std::format("{}, column {}", quote_.location, is_cpu ? "cpu" : "gpu"),
                        unknown_part_reason +
                            " 'flopworth hardware' lists the parts. For any other part, give a "
                            "results file, or describe the part in the study's 'catalogue' file");
    }
    add_missing_input(
        diagnostics, problem, is_cpu ? "the CPUs" : "the GPUs",
        {.failure_reason =
             source.mismatch + (unknown_part_reason.empty() ? "" : ", and " + unknown_part_reason),
         .missing_measurement = problem});
    return std::nullopt;
  }
  const KernelTimeLookup lookup = source.quoted.project_time(problem, reuse);
  if (lookup.time) {
    add_note(diagnostics, source.projection_note);
  } else if (lookup.is_unsupported && !is_cpu) {
    add_note(diagnostics, std::format("{} cannot run {} ({})", source.quoted.format_label(),
                                      format_problem_label(problem), lookup.failure_reason));
  } else {
    diagnostics.add_missing_input({quote_.option, lookup.failure_reason});
  }
  for (const std::string& caveat : lookup.caveats) {
    add_note(diagnostics, caveat);
  }
  return lookup.time;
}

std::optional<KernelTime> NodeModel::find_cpu_time(const KernelProblem& problem,
                                                   PerformanceDiagnostics& diagnostics) const {
  if (!cpu_source_.mismatch.empty()) {
    return project_time(cpu_source_, problem, std::nullopt, diagnostics);
  }
  note_unverified_model(cpu_source_, diagnostics);
  const KernelTimeLookup lookup = look_up_time(cpu_, problem, std::nullopt, diagnostics);
  if (!lookup.time) {
    add_missing_input(diagnostics, problem, "the CPUs", lookup);
  }
  return lookup.time;
}

std::optional<KernelTime> NodeModel::find_gpu_time(const KernelProblem& problem,
                                                   std::optional<double> reuse,
                                                   PerformanceDiagnostics& diagnostics) const {
  if (!quote_.gpus && !quote_.results_paths.empty() && !lists_all_devices_) {
    // The price is that of the whole node, which may have more GPUs than the results list.
    diagnostics.mark_understated(quote_.option);
    add_note(diagnostics,
             std::format("its run was limited to selected devices, so the GPU count of {} may be "
                         "too low. Give the actual count in the column 'gpus'",
                         gpus_.size()));
  }
  if (!has_gpus()) {
    return std::nullopt;
  }
  const auto find_time = [&](std::optional<double> effective_reuse) {
    return gpu_source_.mismatch.empty()
               ? find_measured_gpu_time(problem, effective_reuse, diagnostics)
               : project_time(gpu_source_, problem, effective_reuse, diagnostics);
  };
  std::optional<KernelTime> time = find_time(reuse);
  if (time && problem.precision == "fp64") {
    note_fp64_penalty(diagnostics);
  }
  if (!time || !reuse || !problem.working_set_gib) {
    return time;
  }
  const std::optional<double> effective_reuse = limit_reuse_to_memory(problem, *reuse, diagnostics);
  if (effective_reuse == reuse) {
    return time;
  }
  return effective_reuse ? find_time(effective_reuse) : std::nullopt;
}

std::optional<double> NodeModel::get_gpu_memory_gib() const {
  if (!gpu_source_.projection_note.empty()) {
    const std::optional<double> gib_per_gpu = gpu_source_.quoted.get_part()->memory_gib;
    return gib_per_gpu ? std::optional(*gib_per_gpu * quote_.gpus.value_or(0)) : std::nullopt;
  }
  double gib = 0;
  for (const Processor& gpu : gpus_) {
    const std::uint64_t bytes = gpu.front().device->memory_bytes;
    if (bytes == 0) {
      return std::nullopt;
    }
    gib += static_cast<double>(bytes) / (1 << 30);
  }
  const auto listed_count = static_cast<double>(gpus_.size());
  return gib / listed_count * get_quoted_device_count().value_or(listed_count);
}

// A working set that exceeds the GPUs' memory is transferred for every run. Records a missing input
// if the memory size is unknown.
std::optional<double> NodeModel::limit_reuse_to_memory(const KernelProblem& problem, double reuse,
                                                       PerformanceDiagnostics& diagnostics) const {
  const std::optional<double> memory_gib = get_gpu_memory_gib();
  if (!memory_gib) {
    diagnostics.add_missing_input(
        {quote_.option, std::format("the size of the GPUs' memory, which {}",
                                    gpu_source_.projection_note.empty()
                                        ? "the results do not give"
                                        : "the catalogue does not give as memory_gib")});
    return std::nullopt;
  }
  const double usable_gib = usable_memory_fraction * *memory_gib;
  if (problem.working_set_gib <= usable_gib) {
    return reuse;
  }
  add_note(
      diagnostics,
      std::format("a working set of {:g} GiB does not fit in the {} GiB of usable GPU memory. The "
                  "data is transferred for every run of {}, or the CPUs run it if that is faster",
                  problem.working_set_gib.value_or(0), format_significant(usable_gib),
                  format_problem_label(problem)));
  return std::min(reuse, 1.0);
}

void NodeModel::note_fp64_penalty(PerformanceDiagnostics& diagnostics) const {
  std::optional<double> ratio;
  if (!gpu_source_.projection_note.empty()) {
    const Part& part = *gpu_source_.quoted.get_part();
    if (part.fp32_gflops && part.fp64_gflops) {
      ratio = *part.fp64_gflops / *part.fp32_gflops;
    }
  } else if (const results::DeviceSummary* summary = gpus_.front().front().summary) {
    ratio = summary->fp64_to_fp32;
  }
  if (ratio && *ratio > 0 && *ratio < 1 / max_unremarked_fp32_to_fp64_ratio) {
    add_note(diagnostics, std::format("its GPUs' FP64 peak is only 1/{:.0f} of their FP32 peak. "
                                      "The rates of the FP64 workloads already reflect this",
                                      1 / *ratio));
  }
}

std::optional<KernelTime> NodeModel::find_measured_gpu_time(
    const KernelProblem& problem, std::optional<double> reuse,
    PerformanceDiagnostics& diagnostics) const {
  // If the quote gives a count of identical GPUs, the measured ones represent all of them.
  const bool is_count_quoted = quote_.gpus && has_identical_gpus();
  std::vector<KernelTime> times;
  PerformanceDiagnostics unmeasured;
  for (const Processor& gpu : gpus_) {
    const KernelTimeLookup lookup = look_up_time(gpu, problem, reuse, diagnostics);
    const DeviceInfo& device = *gpu.front().device;
    if (lookup.time) {
      times.push_back(*lookup.time);
    } else if (lookup.is_unsupported) {
      add_note(diagnostics, std::format("{} cannot run {} ({})", device.id,
                                        format_problem_label(problem), lookup.failure_reason));
    } else {
      add_missing_input(unmeasured, problem, device.id, lookup);
    }
  }
  if (times.empty() || (!is_count_quoted && !unmeasured.get_missing_inputs().empty())) {
    diagnostics.merge(unmeasured);
    return std::nullopt;
  }

  note_unverified_model(gpu_source_, diagnostics);
  if (get_quoted_device_count() != quote_.gpus) {
    add_note(diagnostics, "its 'gpus' counts modules, and each module is two devices");
  }
  const auto measured_count = static_cast<double>(times.size());
  const double count =
      is_count_quoted ? get_quoted_device_count().value_or(measured_count) : measured_count;
  Estimate runs_per_second;
  for (const KernelTime& time : times) {
    runs_per_second = runs_per_second + (count / measured_count / time.seconds);
  }
  KernelTime combined{1 / runs_per_second, times.front().unit, times.front().source};
  if (count > 1 || measured_count > 1) {
    combined.source = std::format("{} GPU{}", count, count > 1 ? "s" : "");
  }
  if (count != measured_count || std::ranges::any_of(times, [&](const KernelTime& time) {
        return time.concurrent_device_count < count;
      })) {
    combined.seconds.basis = Basis::projected;
    add_note(diagnostics,
             std::format("the rate of {} is projected from {} measured separately, assuming linear "
                         "scaling. Measure them concurrently with `flopworth cluster`",
                         combined.source, measured_count));
  }
  return combined;
}

std::optional<KernelTime> NodeModel::add_network_time(const std::optional<KernelTime>& time,
                                                      const KernelProblem& problem,
                                                      PerformanceDiagnostics& diagnostics) const {
  return time && problem.job_node_count > 1
             ? project_multi_node_time(*time, problem, quote_, network_, diagnostics)
             : time;
}

}  // namespace flopworth::analysis
