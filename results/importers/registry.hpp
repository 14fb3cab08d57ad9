// The list of importers.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "results/importer.hpp"

namespace flopworth::results {

std::vector<std::string> get_importer_names();

// Ignores letter case. Throws BadInput, listing the choices, for an unknown `name`.
const Importer& get_importer(std::string_view name);

}  // namespace flopworth::results
