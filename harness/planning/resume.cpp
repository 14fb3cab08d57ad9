#include "harness/planning/resume.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <tuple>

#include "common/files.hpp"
#include "common/join.hpp"
#include "results/formatting.hpp"
#include "results/measurement_key.hpp"
#include "results/results_json.hpp"

namespace flopworth::harness {
namespace {

bool has_filters(const Selection& selection) {
  return !selection.backends.empty() || !selection.devices.empty() ||
         !selection.benchmarks.empty() || !selection.levels.empty() || !selection.cases.empty() ||
         !selection.variants.empty() || !selection.precisions.empty();
}

auto get_device_identity(const DeviceInfo& device) {
  return std::tie(device.name, device.uuid, device.pci_address, device.driver, device.architecture,
                  device.compute_units);
}

}  // namespace

ResumeState::ResumeState(const RunOptions& given, RunOptionsParser parse_options)
    : path_(given.resume) {
  if (is_stream(path_)) {
    throw_resume_error("it is not a regular file");
  }
  earlier_ = results::load_results(path_);
  const std::vector<std::string>& command = earlier_.command_line;
  if (earlier_.hosts.empty()) {
    throw_resume_error(
        "its run ended device the original result. Run the command again without --resume");
  }
  if (command.size() < 2 || command[1] != "run" || earlier_.hosts.size() != 1) {
    throw_resume_error("it is not from `flopworth run`");
  }
  std::vector<RunOptions> resume_options;
  try {
    options_ = parse_options(command);
    std::ranges::transform(earlier_.resume_command_lines, std::back_inserter(resume_options),
                           parse_options);
  } catch (const BadInput& error) {
    throw_resume_error(std::format("its recorded command line cannot be read: {}", error.what()));
  }

  const Selection& original = options_.selection;
  const Selection& current = given.selection;
  if ((current.quick && !original.quick) || (current.n > 0 && current.n != original.n) ||
      (current.size_class > 0 && current.size_class != original.size_class)) {
    throw_resume_error(
        std::format("--quick, --size and --n must stay as they were in: {}", join(command, " ")));
  }
  if (current.sweep && !original.sweep) {
    throw_resume_error("it was made without --sweep");
  }
  // A results file stores the matrix's file name without its directory.
  if (std::filesystem::path(current.input_file).filename() != original.input_file) {
    throw_resume_error(original.input_file.empty()
                           ? "it was made without --matrix"
                           : "give --matrix again, with the path of " + original.input_file);
  }
  options_.selection.input_file = current.input_file;
  selections_.push_back(resolve_selection(original));
  resume_options.push_back(given);
  for (RunOptions& resumed_options : resume_options) {
    if (Selection& additional = resumed_options.selection; has_filters(additional)) {
      std::tie(additional.quick, additional.sweep, additional.input_file, additional.n,
               additional.size_class) =
          std::tie(original.quick, original.sweep, original.input_file, original.n,
                   original.size_class);
      selections_.push_back(resolve_selection(additional));
    }
    if (resumed_options.timeout_seconds != RunOptions().timeout_seconds) {
      options_.timeout_seconds = resumed_options.timeout_seconds;
    }
  }
  options_.command_line = given.command_line;
  options_.resume = path_;
  options_.output = given.output.empty() ? path_ : given.output;
}

void ResumeState::require_same_machine(const results::Results& current) const {
  if (earlier_.version != current.version) {
    throw_resume_error(std::format("it is from version {}, but this is version {}",
                                   earlier_.version, current.version));
  }
  if (earlier_.hosts[0].name != current.hosts[0].name) {
    throw_resume_error(std::format("it is from host {}, but this is host {}",
                                   earlier_.hosts[0].name, current.hosts[0].name));
  }
  if (earlier_.environment != current.environment) {
    throw_resume_error(std::format("the environment variables were {}, and are now {}",
                                   earlier_.environment, current.environment));
  }
  const auto describe_device = [](const DeviceInfo& device) {
    return std::format("'{}' {} with {} compute units and driver '{}'", device.name,
                       device.uuid.empty() ? device.architecture : device.uuid,
                       device.compute_units, device.driver);
  };
  for (const DeviceInfo& device : earlier_.devices) {
    const auto found = std::ranges::find(current.devices, device.id, &DeviceInfo::id);
    if (found == current.devices.end() ||
        get_device_identity(*found) != get_device_identity(device)) {
      throw_resume_error(
          std::format("{} was {}, and is now {}", device.id, describe_device(device),
                      found == current.devices.end() ? "absent" : describe_device(*found)));
    }
  }
}

void ResumeState::throw_resume_error(const std::string& cause) const {
  throw BadInput(make_printable(std::format("cannot resume {}: {}", path_, cause)));
}

void add_missing_measurements(std::vector<PlannedMeasurement>& plan,
                              const std::vector<PlannedMeasurement>& requested) {
  using Series = std::pair<std::string, results::MeasurementKey>;
  const auto get_series = [](const results::MeasurementResult& row) {
    return Series(row.device, results::get_measurement_key(row));
  };
  std::map<Series, std::size_t> requested_counts;
  for (const PlannedMeasurement& planned : requested) {
    ++requested_counts[get_series(planned.row)];
  }
  std::map<Series, std::vector<std::uint64_t>> planned_sizes;
  for (const PlannedMeasurement& planned : plan) {
    planned_sizes[get_series(planned.row)].push_back(planned.row.n);
  }
  for (const PlannedMeasurement& planned : requested) {
    const Series series = get_series(planned.row);
    std::vector<std::uint64_t>& sizes = planned_sizes[series];
    if (!std::ranges::contains(sizes, planned.row.n) && sizes.size() < requested_counts[series]) {
      sizes.push_back(planned.row.n);
      plan.push_back(planned);
    }
  }
}

}  // namespace flopworth::harness
