#include "analysis/purchase/input/presets.hpp"

#include <algorithm>
#include <format>
#include <sstream>
#include <vector>

#include "analysis/purchase/input/presets.toml.hpp"
#include "common/join.hpp"

namespace flopworth::analysis {
namespace {

const TomlSection& get_preset_table() {
  static const TomlSection root = TomlSection::parse(presets_toml, "the built-in presets");
  return root;
}

Preset load_preset(const std::string& name) {
  const TomlSection values = get_preset_table().get_section(name);
  return {name, values.get_required_string("note"), values};
}

std::vector<std::string> list_workload_keys(const Preset& preset) {
  std::vector<std::string> keys = preset.values.list_keys();
  std::erase(keys, "note");
  return keys;
}

// A line of TOML, such as `like = "gemm"`.
std::string format_assignment(const Preset& preset, const std::string& key) {
  const std::string value = preset.values.format_value(key);
  const bool is_number = value.find_first_not_of("0123456789.") == std::string::npos;
  return is_number ? std::format("{} = {}", key, value) : std::format("{} = \"{}\"", key, value);
}

}  // namespace

std::optional<Preset> find_preset(const TomlSection& workload) {
  std::optional<std::string> name = workload.get_string("preset");
  if (!name) {
    return std::nullopt;
  }
  std::ranges::replace_if(*name, [](char c) { return c == ' ' || c == '_'; }, '-');
  return load_preset(resolve_input_name(workload.format_location("preset"), "preset", *name,
                                        get_preset_table().list_keys()));
}

std::string format_preset_note(const Preset& preset, const TomlSection& workload) {
  std::vector<std::string> assignments;
  for (const std::string& key : list_workload_keys(preset)) {
    if (!workload.contains(key)) {
      assignments.push_back(format_assignment(preset, key));
    }
  }
  return assignments.empty()
             ? ""
             : std::format(
                   "takes {} from the preset '{}'. These are assumptions, not measurements. {}",
                   join(assignments, ", "), preset.name, preset.note);
}

std::string format_presets_as_comments() {
  std::string text;
  for (const std::string& name : get_preset_table().list_keys()) {
    const Preset preset = load_preset(name);
    text += "\n";
    std::istringstream lines(wrap_paragraph(preset.note));
    for (std::string line; std::getline(lines, line);) {
      text += "# # " + line + "\n";
    }
    text += std::format("# [[workload]]\n# name = \"{}\"\n# share = 1\n", name);
    for (const std::string& key : list_workload_keys(preset)) {
      text += "# " + format_assignment(preset, key) + "\n";
    }
  }
  return text;
}

}  // namespace flopworth::analysis
