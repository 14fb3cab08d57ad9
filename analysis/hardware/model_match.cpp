#include "analysis/hardware/model_match.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/hardware/hardware_catalogue.hpp"
#include "common/arithmetic.hpp"
#include "common/input/input_error.hpp"
#include "common/names.hpp"

namespace flopworth::analysis {
namespace {

struct ProductFamily {
  std::string_view keyword;
  std::string_view family;
};

// Keywords that identify a product family, even without a model number. Files from ROCm may have
// only the ISA as the name.
constexpr std::array<ProductFamily, 24> product_families{{
    {"epyc", "epyc"},        {"ryzen", "ryzen"},   {"xeon", "xeon"},    {"grace", "arm"},
    {"neoverse", "arm"},     {"graviton", "arm"},  {"altra", "arm"},    {"arm cpu", "arm"},
    {"ampereone", "ampere"}, {"gfx908", "cdna1"},  {"mi100", "cdna1"},  {"gfx90a", "cdna2"},
    {"mi210", "cdna2"},      {"mi250", "cdna2"},   {"gfx94", "cdna3"},  {"mi30", "cdna3"},
    {"mi325", "cdna3"},      {"gfx95", "cdna4"},   {"mi35", "cdna4"},   {"gfx1", "radeon"},
    {"radeon", "radeon"},    {"nvidia", "nvidia"}, {"tesla", "nvidia"}, {"rtx", "nvidia"},
}};

std::string_view find_family(std::string_view name) {
  const std::string text = to_lower_case(name);
  const auto* entry = std::ranges::find_if(
      product_families, [&](const ProductFamily& known) { return text.contains(known.keyword); });
  return entry != product_families.end() ? entry->family : "";
}

bool have_different_families(std::string_view first, std::string_view second) {
  return !find_family(first).empty() && !find_family(second).empty() &&
         find_family(first) != find_family(second);
}

// An ISA, a core's design, or a name without a number such as "Intel(R) Xeon(R) Processor".
bool is_generic_name(std::string_view name) {
  return name.starts_with("gfx") || name.starts_with("Arm ") ||
         ModelName(name).get_model_words().empty();
}

// ECC takes a sixteenth of GDDR capacity, and vendors round the nominal size.
bool has_different_memory_size(const Part& part, const DeviceInfo& device) {
  if (device.kind == DeviceKind::cpu || device.memory_bytes == 0 || !part.memory_gib) {
    return false;
  }
  const double gib = static_cast<double>(device.memory_bytes) / gibibyte *
                     get_devices_per_module(part.name, device);
  return std::abs((gib / *part.memory_gib) - 1) > 0.12;
}

}  // namespace

ModelMatch match_quoted_model(std::string_view quoted_name, const DeviceInfo& device,
                              const HardwareCatalogue& catalogue) {
  const DeviceKind kind = device.kind == DeviceKind::cpu ? DeviceKind::cpu : DeviceKind::gpu;
  const std::string reported = device.name.substr(0, max_name_bytes);
  const Part* quoted = catalogue.find(quoted_name, kind);
  const Part* measured = catalogue.find(reported, kind);
  if (quoted != nullptr && measured != nullptr) {
    return quoted == measured ? ModelMatch::same : ModelMatch::different;
  }
  const ModelName quoted_model(quoted != nullptr ? quoted->name : quoted_name);
  if (quoted_model.get_key() == ModelName(reported).get_key()) {
    return ModelMatch::same;
  }
  const bool is_different_family =
      have_different_families(quoted != nullptr ? quoted->name : quoted_name, reported);
  if (measured == nullptr && is_generic_name(reported)) {
    return is_different_family || (quoted != nullptr && has_different_memory_size(*quoted, device))
               ? ModelMatch::different
               : ModelMatch::unverified;
  }
  // A name without a number, such as "Grace", fits any device of its family, unless the catalogue
  // knows it.
  if (quoted_model.get_model_words().empty()) {
    const bool is_match = quoted != nullptr
                              ? ModelName(reported).get_key().contains(quoted_model.get_key())
                              : !is_different_family;
    return is_match ? ModelMatch::same : ModelMatch::different;
  }
  return quoted_model.is_compatible_with(ModelName(reported)) ? ModelMatch::same
                                                              : ModelMatch::different;
}

ModelMatch match_reported_models(const DeviceInfo& first, const DeviceInfo& second) {
  if (first.name == second.name ||
      ModelName(first.name).get_key() == ModelName(second.name).get_key()) {
    return ModelMatch::same;
  }
  // An OpenCL driver's name for a CPU changes with the driver's version.
  if (first.kind == DeviceKind::cpu && first.backend != "cpu") {
    return ModelMatch::unverified;
  }
  const auto is_unidentified = [](const std::string& name) {
    return name.starts_with("gfx") || ModelName(name).get_key().empty() ||
           (is_generic_name(name) && !name.starts_with("Arm "));
  };
  return (is_unidentified(first.name) || is_unidentified(second.name)) &&
                 !have_different_families(first.name, second.name)
             ? ModelMatch::unverified
             : ModelMatch::different;
}

// An MI250 or MI250X has two dies. A Max 1550 has two stacks of 64 GiB and a Max 1350 two of 48
// GiB, which the driver lists separately unless ZE_FLAT_DEVICE_HIERARCHY says otherwise.
unsigned get_devices_per_module(std::string_view name, const DeviceInfo& device) {
  const std::string key = ModelName(name).get_key();
  const bool is_one_stack = (key.contains("max1550") && device.memory_bytes <= 64 * gibibyte) ||
                            (key.contains("max1350") && device.memory_bytes <= 48 * gibibyte);
  return key.contains("mi250") || is_one_stack ? 2 : 1;
}

}  // namespace flopworth::analysis
