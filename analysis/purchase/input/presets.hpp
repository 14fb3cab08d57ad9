// The built-in workloads that a study can name as its `preset`.
#pragma once

#include <optional>
#include <string>

#include "common/input/toml_section.hpp"

namespace flopworth::analysis {

struct Preset {
  std::string name;
  std::string note;
  TomlSection values;
};

// The preset that a [[workload]] names, if it names one. Throws BadInput.
std::optional<Preset> find_preset(const TomlSection& workload);

// Lists the values that `workload` inherits from `preset`. Empty if it overrides all of them.
std::string format_preset_note(const Preset& preset, const TomlSection& workload);

// Every preset expanded into a commented-out [[workload]] table.
std::string format_presets_as_comments();

}  // namespace flopworth::analysis
