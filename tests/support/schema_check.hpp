// Validates a results file against docs/results.schema.json.
#pragma once

#include <string>

namespace flopworth {

// A line for each violation, or "" if the text is a valid results file.
std::string find_schema_errors(const std::string& text);

}  // namespace flopworth
