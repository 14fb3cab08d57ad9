#include "harness/planning/selection.hpp"

#include <format>
#include <ranges>

#include "backends/modules.hpp"
#include "benchmarks/registry.hpp"
#include "common/join.hpp"
#include "common/names.hpp"

namespace flopworth::harness {
namespace {

using Names = std::vector<std::string>;

void append_unique(Names& names, const std::string& name) {
  if (!std::ranges::contains(names, name)) {
    names.push_back(name);
  }
}

void resolve_all(const char* category, Names& names, const Names& known) {
  Names resolved;
  for (const std::string& name : names) {
    append_unique(resolved, resolve_name(category, name, known));
  }
  names = resolved;
}

void resolve_backends(Selection& selection) {
  resolve_all("backend", selection.backends, backends::get_backend_names());
  Names device_backends;
  for (std::string& device : selection.devices) {
    const std::string backend =
        resolve_name("backend", get_backend_name(device), backends::get_backend_names());
    if (!passes_filter(selection.backends, backend)) {
      throw BadInput(
          std::format("--backend excludes --device {}; add {} to --backend, or omit --backend",
                      device, backend));
    }
    device.replace(0, backend.size(), backend);
    append_unique(device_backends, backend);
  }
  const Names requested = device_backends.empty() ? selection.backends : device_backends;
  selection.backends = backends::get_backend_names();
  std::erase_if(selection.backends,
                [&](const auto& name) { return !passes_filter(requested, name); });
}

// Throws BadInput unless one of the `selected` benchmarks supports `option`.
void require_option_support(const char* option, const Names& selected,
                            bool (*supports_option)(const benchmarks::Benchmark&)) {
  Names supporting;
  for (const benchmarks::Benchmark& benchmark :
       benchmarks::get_benchmarks() | std::views::filter(supports_option)) {
    append_unique(supporting, benchmark.name);
  }
  if (std::ranges::find_first_of(selected, supporting) == selected.end()) {
    throw BadInput(std::format("{} applies to none of the selected benchmarks; it applies to {}",
                               option, join(supporting, ", ")));
  }
}

void resolve_benchmarks(Selection& selection, Scope scope) {
  for (std::string& name : selection.benchmarks) {
    name = benchmarks::find_benchmark(name).name;
    if (scope == Scope::host &&
        benchmarks::find_benchmark(name).level == benchmarks::cluster_level) {
      throw BadInput(name + " needs MPI ranks: run `flopworth cluster` under mpirun or srun");
    }
  }
  Names selected;
  Names cases;
  for (const benchmarks::Benchmark* benchmark : benchmarks::list_all_benchmarks()) {
    if (passes_filter(selection.benchmarks, benchmark->name) &&
        passes_filter(selection.levels, benchmark->level) &&
        (scope == Scope::cluster || benchmark->level != benchmarks::cluster_level)) {
      append_unique(selected, benchmark->name);
      std::ranges::for_each(benchmark->cases,
                            [&](const auto& name) { append_unique(cases, name); });
    }
  }
  if (selected.empty()) {
    throw BadInput(
        "--level excludes every selected benchmark; `flopworth list` gives their levels");
  }
  if (!selection.input_file.empty()) {
    require_option_support("--matrix", selected, [](const benchmarks::Benchmark& benchmark) {
      return benchmark.validate_input_file != nullptr;
    });
  }
  if (selection.sweep) {
    require_option_support("--sweep", selected, [](const benchmarks::Benchmark& benchmark) {
      return benchmark.study_n > 0;
    });
  }
  selection.benchmarks = selected;
  resolve_all("case", selection.cases, cases);
}

}  // namespace

Selection resolve_selection(Selection selection, Scope scope) {
  resolve_backends(selection);
  resolve_benchmarks(selection, scope);
  Names variants = {std::string(benchmarks::portable_variant)};
  for (const backends::LibraryModule& library : backends::get_library_modules()) {
    append_unique(variants, library.variant);
  }
  resolve_all("variant", selection.variants, variants);
  resolve_all("precision", selection.precisions, benchmarks::get_precision_names());
  return selection;
}

DeviceMatch match_devices(const Selection& selection, std::span<const DeviceInfo> found) {
  DeviceMatch match{{found.begin(), found.end()}, selection.devices};
  std::erase_if(match.devices, [&](const DeviceInfo& device) {
    return !passes_filter(selection.backends, device.backend) ||
           !is_device_selected(selection, device);
  });
  std::erase_if(match.absent_ids, [&](const std::string& id) {
    return std::ranges::contains(found, id, &DeviceInfo::id) ||
           std::ranges::contains(found, id, &DeviceInfo::backend);
  });
  return match;
}

void reject_mistyped_devices(const DeviceMatch& match, std::span<const DeviceInfo> found) {
  const auto ids = found | std::views::transform(&DeviceInfo::id) | std::ranges::to<Names>();
  for (const std::string& id : match.absent_ids) {
    if (match.devices.empty() &&
        std::ranges::contains(found, get_backend_name(id), &DeviceInfo::backend)) {
      resolve_name("device", id, ids);
    }
  }
}

}  // namespace flopworth::harness
