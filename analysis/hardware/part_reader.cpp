#include "analysis/hardware/part_reader.hpp"

#include <algorithm>
#include <format>

namespace flopworth::analysis {
namespace {

constexpr std::size_t max_aliases = 32;

// Datasheets give TFLOP/s and TB/s. A value copied in those units is off by 1000, which puts its
// ratio to the other peaks far outside that of any real part.
void check_ratio(const TomlSection& section, std::string_view key, std::optional<double> value,
                 std::string_view other_key, std::optional<double> other, ValueRange plausible) {
  if (!value || !other || *value == 0 || *other == 0) {
    return;
  }
  if (*value < plausible.min * *other || *value > plausible.max * *other) {
    throw_input_error(
        section.format_location(section.contains(key) ? key : other_key),
        std::format("{} = {:g} is implausible with {} = {:g}. The units are GFLOP/s and GB/s", key,
                    *value, other_key, *other));
  }
}

void check_peak_ratios(const TomlSection& section, const Part& part) {
  check_ratio(section, "fp32_gflops", part.fp32_gflops, "memory_gb_per_s", part.memory_gb_per_s,
              {0.25, 1000});
  check_ratio(section, "fp64_gflops", part.fp64_gflops, "memory_gb_per_s", part.memory_gb_per_s,
              {0.05, 1000});
  check_ratio(section, "fp64_gflops", part.fp64_gflops, "fp32_gflops", part.fp32_gflops,
              {1.0 / 256, 1});
  check_ratio(section, "fp32_matrix_gflops", part.fp32_matrix_gflops, "fp32_gflops",
              part.fp32_gflops, {0.25, 64});
  check_ratio(section, "fp64_matrix_gflops", part.fp64_matrix_gflops, "fp64_gflops",
              part.fp64_gflops, {0.25, 64});
}

}  // namespace

void read_part(const TomlSection& section, Part& part) {
  std::vector<std::string> keys{"name", "aliases", "link", "note", "sources"};
  for (const PartField& definition : part_fields) {
    keys.emplace_back(definition.key);
  }
  section.require_known_keys(keys);
  for (const auto& [key, field, minimum, maximum] : part_fields) {
    if (section.contains(key)) {
      part.*field = section.get_number(key, {minimum, maximum});
    }
  }
  check_peak_ratios(section, part);

  const std::vector<std::string> aliases = section.get_string_list("aliases");
  const auto is_too_long = [](const std::string& name) { return name.size() > max_name_bytes; };
  if (aliases.size() > max_aliases || is_too_long(part.name) ||
      std::ranges::any_of(aliases, is_too_long)) {
    throw_input_error(section.format_location(),
                      std::format("a part may have at most {} aliases, and a name at most {} bytes",
                                  max_aliases, max_name_bytes));
  }
  part.aliases.append_range(aliases);
  part.link = section.get_string("link").value_or(part.link);
  part.note = section.get_string("note").value_or(part.note);
  if (section.contains("sources")) {
    for (const TomlSection& source : section.get_sections("sources")) {
      source.require_known_keys({"url", "opened"});
      part.sources.push_back({source.get_required_string("url"), source.format_value("opened")});
    }
  }
}

}  // namespace flopworth::analysis
