// Reads one [[gpu]] or [[cpu]] table of a catalogue.
#pragma once

#include "analysis/hardware/part.hpp"
#include "common/input/toml_section.hpp"

namespace flopworth::analysis {

// Overrides the values of `part` that `section` sets, and adds its aliases and sources. Throws
// BadInput.
void read_part(const TomlSection& section, Part& part);

}  // namespace flopworth::analysis
