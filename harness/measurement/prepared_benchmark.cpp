#include "harness/measurement/prepared_benchmark.hpp"

#include <optional>
#include <utility>

#include "backends/modules.hpp"
#include "harness/measurement/tuning.hpp"

namespace flopworth::harness {
namespace {

benchmarks::KernelConfig complete_request_config(const benchmarks::KernelConfig& config,
                                                 const MeasurementRequest& request,
                                                 const DeviceInfo& device) {
  return benchmarks::complete_config(
      config, device, request.benchmark->get_element_bytes(request.problem.precision));
}

}  // namespace

PreparedBenchmark::PreparedBenchmark(backends::Device& device, MeasurementRequest request)
    : request_(std::move(request)),
      library_(request_.variant == benchmarks::portable_variant
                   ? nullptr
                   : backends::open_library(device, request_.variant,
                                            request_.benchmark->get_full_name())),
      workspace_(device),
      experiment_(request_.benchmark->prepare(workspace_, request_.problem)) {
  // A library may overwrite the arrays while it plans, so it binds before they are filled.
  if (library_) {
    launch_ = experiment_.bind_library(*library_);
  }
  workspace_.generate_inputs();
  workspace_.upload_inputs();
  if (!library_) {
    bind_portable_kernel();
  }
}

void PreparedBenchmark::set_kernel_config(const std::string& name) {
  if (name != request_.kernel_config) {
    request_.kernel_config = name;
    launch_ = nullptr;  // frees its scratch memory first
    bind_portable_kernel();
  }
}

void PreparedBenchmark::bind_portable_kernel() {
  const DeviceInfo& device = workspace_.get_device().get_info();
  const auto bind = [&](const benchmarks::KernelConfig& config) {
    return (backends::is_native(device) ? experiment_.bind_cpu : experiment_.bind_device)(
        complete_request_config(config, request_, device));
  };
  if (request_.benchmark->configs.empty()) {
    launch_ = bind({});
    return;
  }
  const std::optional<benchmarks::KernelConfig> known = find_known_config(request_, device);
  const TuningResult tuned =
      known ? TuningResult{*known} : tune_kernel(request_, workspace_, bind, experiment_.check);
  request_.kernel_config = benchmarks::format_config(tuned.config);
  tuning_notes_.append_range(tuned.failure_notes);
  launch_ = bind(tuned.config);
}

TunedConfig get_tuned_config(backends::Device& device, MeasurementRequest request) {
  std::optional<benchmarks::KernelConfig> config = find_known_config(request, device.get_info());
  if (!config) {
    request.kernel_config = PreparedBenchmark(device, request).get_kernel_config();
    config = find_known_config(request, device.get_info());
  }
  const benchmarks::KernelConfig known = config.value_or(benchmarks::KernelConfig{});
  return {benchmarks::format_config(known),
          complete_request_config(known, request, device.get_info())};
}

}  // namespace flopworth::harness
