// Prevents a command from overwriting its inputs or any other file of the user's data.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "analysis/purchase/input/quotes.hpp"

namespace flopworth::cli {

// All of these throw BadInput.

void require_distinct_output(const std::filesystem::path& output,
                             const std::filesystem::path& input);

// `output` must differ from the quotes table and from every results file that it names.
void require_distinct_output(const std::filesystem::path& output, const analysis::Quotes& quotes);

// `output` must not be an existing study, catalogue, quotes table or Matrix Market file.
void require_not_user_input(const std::filesystem::path& output);

// Each output, paired with its option's name, must be writable, distinct from the inputs and the
// other outputs, and neither a results file nor a user's input file. An empty path is skipped.
void validate_output_paths(const std::vector<std::pair<std::string, std::string>>& outputs,
                           const std::vector<std::string>& inputs);

}  // namespace flopworth::cli
