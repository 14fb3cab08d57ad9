#include "harness/measurement/measure.hpp"

#include <format>
#include <optional>

#include "harness/measurement/contention.hpp"
#include "harness/measurement/energy.hpp"
#include "harness/measurement/multi_device.hpp"
#include "harness/measurement/prepared_benchmark.hpp"
#include "harness/measurement/sampling.hpp"
#include "harness/measurement/tuning.hpp"

namespace flopworth::harness {
namespace {

Samples time_resident(PreparedBenchmark& prepared, const MeasurementRequest& request,
                      SampleSynchronizer& synchronizer) {
  benchmarks::Workspace& workspace = prepared.get_workspace();
  Samples samples = sample_launch(
      workspace.get_device(), prepared.get_launch(), request.sample_seconds,
      [&] { workspace.poison_outputs(); }, synchronizer, request.round);
  workspace.download_outputs();
  return samples;
}

Samples time_with_transfers(PreparedBenchmark& prepared, const MeasurementRequest& request,
                            SampleSynchronizer& synchronizer) {
  benchmarks::Workspace& workspace = prepared.get_workspace();
  const backends::LaunchFunction round_trip =
      benchmarks::chain_launches({[&] { workspace.upload_inputs(); }, prepared.get_launch(),
                                  [&] { workspace.download_outputs(); }});
  const auto poison = [&] {
    workspace.poison_device_inputs();
    workspace.poison_outputs();
  };
  return sample_launch(workspace.get_device(), round_trip, request.sample_seconds, poison,
                       synchronizer);
}

results::Timing select_timing(const Samples& samples) {
  return {.seconds =
              is_device_clock_consistent(samples) ? samples.device_seconds : samples.host_seconds};
}

}  // namespace

results::MeasurementResult measure_benchmark(backends::Device& device,
                                             const MeasurementRequest& request,
                                             SampleSynchronizer& synchronizer,
                                             const backends::SensorReader& sensors) {
  if (const auto& functions = request.benchmark->multi_device) {
    return measure_multi_device(device, request, *functions);
  }
  const bool is_cpu_backend = backends::is_native(device.get_info());
  PreparedBenchmark prepared(device, request);
  if (request.variant == benchmarks::portable_variant) {
    prepared.set_kernel_config(synchronizer.vote_on_config(get_device_model_key(device.get_info()),
                                                           prepared.get_kernel_config()));
  }
  results::MeasurementResult result = make_result_row(request);
  result.kernel_config = prepared.get_kernel_config();
  result.notes = prepared.get_tuning_notes();

  synchronizer.run_exclusively(
      [&] { result.isolated = select_timing(time_resident(prepared, request, synchronizer)); });
  if (result.isolated) {
    prepared.check_outputs();
  }

  const auto contention = is_cpu_backend ? std::optional(ContentionMonitor()) : std::nullopt;
  const Samples resident = time_resident(prepared, request, synchronizer);
  if (contention && contention->is_significant()) {
    result.notes.push_back(
        std::format("{}: threads waited for a CPU over {:.0f}% of the time; rerun on an idle host",
                    results::contention_note_prefix, 100 * max_wait_fraction));
  }
  prepared.check_outputs();
  result.work = prepared.get_work();
  const bool uses_device_clock = is_device_clock_consistent(resident);
  result.clock_source = uses_device_clock ? "device" : "host";
  result.resident = select_timing(resident);
  if (!uses_device_clock && !is_cpu_backend && !synchronizer.is_measurement_shared()) {
    result.notes.emplace_back(
        "timed by the host's clock, because the device's clock disagreed with it");
  }

  if (request.energy_seconds > 0 && sensors && has_power_reading(sensors())) {
    prepared.get_workspace().poison_outputs();
    result.energy =
        measure_energy(device, prepared.get_launch(), result, sensors, request.energy_seconds);
    prepared.get_workspace().download_outputs();
    prepared.check_outputs();
  }

  if (request.benchmark->with_transfers && is_cpu_backend) {
    result.with_transfers = result.resident;  // the CPU needs no transfers
  } else if (request.benchmark->with_transfers && request.round == Round::first) {
    // Only in the first round, since an iteration with transfers takes many times sample_seconds.
    result.with_transfers = {.seconds =
                                 time_with_transfers(prepared, request, synchronizer).host_seconds};
    prepared.check_outputs();
  }
  return result;
}

results::Status classify_exception(const std::exception& error) {
  if (dynamic_cast<const Unsupported*>(&error) != nullptr) {
    return results::Status::unsupported;
  }
  return dynamic_cast<const WrongResult*>(&error) != nullptr ? results::Status::wrong_result
                                                             : results::Status::error;
}

}  // namespace flopworth::harness
