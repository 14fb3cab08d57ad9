#include "harness/planning/plan.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "benchmarks/registry.hpp"
#include "harness/planning/sizes.hpp"

namespace flopworth::harness {
namespace {

std::vector<std::string> select_cases(const benchmarks::Benchmark& benchmark,
                                      const Selection& selection) {
  std::vector<std::string> cases = benchmark.cases;
  if ((selection.quick || selection.sweep) && selection.cases.empty()) {
    cases = selection.sweep || benchmark.quick_cases.empty() ? std::vector{cases.front()}
                                                             : benchmark.quick_cases;
  }
  std::erase_if(cases, [&](const auto& name) { return !passes_filter(selection.cases, name); });
  return cases;
}

// Measuring energy takes a second, so it is limited to the first case of the arithmetic peak and of
// the benchmarks that studies use.
double get_energy_seconds(const MeasurementRequest& request, const Selection& selection) {
  const benchmarks::Benchmark& benchmark = *request.benchmark;
  const bool is_metered =
      (benchmark.study_n > 0 || benchmark.is_arithmetic_peak) &&
      benchmarks::format_case_name(request.problem) == benchmark.cases.front() &&
      !selection.sweep &&
      (!selection.quick || benchmarks::find_benchmark(benchmark.name).has_quick_energy);
  return is_metered ? 1 : 0;
}

class HostPlanner {
 public:
  HostPlanner(const Selection& selection, const HostInfo& host,
              std::span<const DeviceInfo> peer_candidates)
      : selection_(selection), host_(host), peer_candidates_(peer_candidates) {}

  void add_benchmark(const DeviceInfo& device, const benchmarks::Benchmark& benchmark) {
    for (const std::string& case_name : select_cases(benchmark, selection_)) {
      const auto libraries =
          std::span(device.libraries)
              .first(benchmark.is_library_case(case_name) ? device.libraries.size() : 0);
      for (const std::string& precision : select_precisions(benchmark, selection_)) {
        for (const LibraryInfo& variant :
             select_variants(benchmark, benchmark.get_full_name(), libraries, selection_)) {
          add_sizes(device, benchmark, variant, benchmarks::make_problem(case_name, precision));
        }
      }
    }
  }

  std::vector<PlannedMeasurement> finish() const {
    for (const auto& [benchmark, memory_error] : memory_errors_) {
      if ((selection_.n > 0 || selection_.size_class > 0) &&
          !fitting_benchmarks_.contains(benchmark)) {
        throw_size_error(benchmark, memory_error);
      }
    }
    return plan_;
  }

 private:
  void add_sizes(const DeviceInfo& device, const benchmarks::Benchmark& benchmark,
                 const LibraryInfo& variant, const benchmarks::Problem& base_problem) {
    std::vector<DeviceInfo> peers;
    std::ranges::copy_if(peer_candidates_, std::back_inserter(peers), [&](const DeviceInfo& other) {
      return other.id != device.id && !is_sub_device(other) && !is_sub_device(device);
    });
    std::vector<SizedProblem> problems;
    try {
      problems =
          size_problems(benchmark, base_problem, variant.variant != benchmarks::portable_variant,
                        selection_, host_, device, peers);
    } catch (const BadInput& error) {
      if (selection_.n == 0 && selection_.size_class == 0) {
        throw;
      }
      throw_size_error(benchmark.name, error.what());
    }
    for (const SizedProblem& sized : problems) {
      MeasurementRequest request{&benchmark, sized.problem, variant.variant, sized.work};
      request.energy_seconds = get_energy_seconds(request, selection_);
      results::MeasurementResult& row = plan_.emplace_back(request, make_result_row(request)).row;
      row.host = host_.name;
      row.device = device.id;
      row.is_swept = selection_.sweep;
      row.in_cache = sized.in_cache;
      if (!variant.available) {
        row.reason = variant.reason;
      } else if (benchmark.get_element_bytes(sized.problem.precision) == 8 && !device.has_fp64) {
        row.reason = "the device has no FP64";
      } else if (!sized.memory_error.empty()) {
        row.reason = sized.memory_error;
        memory_errors_.try_emplace(benchmark.name,
                                   std::format("on {} {}", device.id, sized.memory_error));
      } else {
        fitting_benchmarks_.insert(benchmark.name);
      }
      row.status = row.reason.empty() ? results::Status::ok : results::Status::unsupported;
    }
  }

  [[noreturn]] void throw_size_error(const std::string& benchmark, const std::string& cause) const {
    throw BadInput(std::format("{} {} is too large for {}: {}", selection_.n > 0 ? "--n" : "--size",
                               selection_.n > 0 ? selection_.n : selection_.size_class, benchmark,
                               cause));
  }

  const Selection& selection_;
  const HostInfo& host_;
  std::span<const DeviceInfo> peer_candidates_;
  std::vector<PlannedMeasurement> plan_;
  std::map<std::string, std::string> memory_errors_;
  std::set<std::string> fitting_benchmarks_;
};

}  // namespace

std::vector<std::string> select_precisions(const benchmarks::Benchmark& benchmark,
                                           const Selection& selection) {
  std::vector<std::string> names =
      selection.precisions.empty() ? benchmark.precisions : selection.precisions;
  if (selection.precisions.empty() && !benchmark.depends_on_precision) {
    names.resize(1);
  }
  std::erase_if(names,
                [&](const auto& name) { return !passes_filter(benchmark.precisions, name); });
  return names;
}

std::vector<LibraryInfo> select_variants(const benchmarks::Benchmark& benchmark,
                                         const std::string& operation,
                                         std::span<const LibraryInfo> libraries,
                                         const Selection& selection) {
  std::vector<LibraryInfo> variants(benchmark.has_portable ? 1 : 0,
                                    {.variant = std::string(benchmarks::portable_variant),
                                     .operation = operation,
                                     .available = true});
  variants.append_range(libraries);
  std::erase_if(variants, [&](const LibraryInfo& library) {
    return library.operation != operation || !passes_filter(selection.variants, library.variant) ||
           (!library.available && selection.variants.empty());
  });
  return variants;
}

std::vector<PlannedMeasurement> make_plan(const Selection& selection, const HostInfo& host,
                                          std::span<const DeviceInfo> devices,
                                          PeerAccess peer_access) {
  std::vector<const benchmarks::Benchmark*> benchmarks;
  for (const benchmarks::Benchmark& benchmark : benchmarks::get_benchmarks()) {
    if (!std::ranges::contains(selection.benchmarks, benchmark.name) ||
        (selection.sweep && benchmark.study_n == 0)) {
      continue;
    }
    // Validated before sizing, which would report the file's errors as an excessive --n.
    if (!selection.input_file.empty() && benchmark.validate_input_file != nullptr) {
      benchmark.validate_input_file(selection.input_file);
    }
    benchmarks.push_back(&benchmark);
  }
  HostPlanner planner(selection, host,
                      peer_access == PeerAccess::available ? devices : devices.first(0));
  for (const DeviceInfo& device : devices) {
    for (const benchmarks::Benchmark* benchmark : benchmarks) {
      planner.add_benchmark(device, *benchmark);
    }
  }
  return planner.finish();
}

PlannedMeasurement restore_planned_measurement(const results::MeasurementResult& row,
                                               const Selection& selection) {
  MeasurementRequest request = restore_request(row);
  request.problem.file = selection.input_file;  // a results file stores no path
  request.energy_seconds = get_energy_seconds(request, selection);
  const PlannedMeasurement stored{request, row};
  return {request, stored.complete_row(make_result_row(request))};
}

}  // namespace flopworth::harness
