#include "analysis/acceptance/hardware_checks.hpp"

#include <format>

#include "analysis/hardware/model_match.hpp"
#include "results/formatting.hpp"

namespace flopworth::analysis {
namespace {

bool is_smaller(std::uint64_t bytes, std::uint64_t reference_bytes, double tolerance) {
  return bytes > 0 &&
         static_cast<double>(bytes) < (1 - tolerance) * static_cast<double>(reference_bytes);
}

std::string describe_shortfall(const auto& actual, const auto& expected) {
  return std::format("has {} (reference: {})", actual, expected);
}

}  // namespace

bool lacks_host_memory(const HostInfo& host, const HostInfo& reference) {
  return is_smaller(host.memory_bytes, reference.memory_bytes, 0.03);
}

bool lacks_device_memory(const DeviceInfo& device, const DeviceInfo& reference) {
  return device.kind != DeviceKind::cpu &&
         is_smaller(device.memory_bytes, reference.memory_bytes, 0.1);
}

std::vector<AcceptanceViolation> check_host_hardware(const HostInfo& host,
                                                     const HostInfo& reference) {
  std::vector<AcceptanceViolation> violations;
  if (lacks_host_memory(host, reference)) {
    violations.push_back(
        {.check = "missing_memory",
         .host = host.name,
         .detail = describe_shortfall(format_binary_size(host.memory_bytes),
                                      format_binary_size(reference.memory_bytes))});
  }
  if (host.cores > 0 && host.cores < reference.cores) {
    violations.push_back(
        {.check = "missing_cores",
         .host = host.name,
         .detail = describe_shortfall(format_count(host.cores, "core"), reference.cores)});
  }
  return violations;
}

std::vector<AcceptanceViolation> check_device_hardware(const DeviceInfo& device,
                                                       const DeviceInfo& reference) {
  std::vector<AcceptanceViolation> violations;
  const auto add = [&](const char* check, const std::string& detail, bool is_fatal = true) {
    violations.push_back({.check = check,
                          .host = device.host,
                          .device = device.id,
                          .detail = detail,
                          .is_fatal = is_fatal});
  };
  if (const ModelMatch match = match_reported_models(device, reference);
      match != ModelMatch::same) {
    add("other_model",
        std::format("the model is '{}' (reference: '{}')", device.name, reference.name),
        match == ModelMatch::different);
  }
  if (lacks_device_memory(device, reference)) {
    add("missing_memory", describe_shortfall(format_binary_size(device.memory_bytes),
                                             format_binary_size(reference.memory_bytes)));
  }
  if (device.kind != DeviceKind::cpu && device.compute_units > 0 &&
      device.compute_units < reference.compute_units) {
    add("missing_cores", describe_shortfall(format_count(device.compute_units, "compute unit"),
                                            reference.compute_units));
  }
  if (device.link_gigatransfers > 0 && device.link_gigatransfers < reference.link_gigatransfers) {
    add("narrow_link", std::format("the PCIe link's maximum is {:g} GT/s (reference: {:g} GT/s)",
                                   device.link_gigatransfers, reference.link_gigatransfers));
  }
  return violations;
}

}  // namespace flopworth::analysis
