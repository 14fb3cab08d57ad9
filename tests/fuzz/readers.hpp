// The invariant of every file reader: any input is either rejected with BadInput, or every command
// that consumes the parsed data succeeds.
#pragma once

#include <filesystem>
#include <string>

namespace flopworth {

// `reader` is "quotes", "shoc" or "results". Returns whether it accepted `file`. Throws if the
// invariant is violated.
bool exercise_reader(const std::string& reader, const std::filesystem::path& file);

}  // namespace flopworth
