#include "cli/common/output_path.hpp"

#include <algorithm>
#include <format>
#include <fstream>
#include <regex>

#include "common/files.hpp"
#include "common/input/input_error.hpp"
#include "common/input/spreadsheet.hpp"

namespace flopworth::cli {
namespace {

namespace fs = std::filesystem;

// The paths need not exist.
bool is_same_destination(const fs::path& first, const fs::path& second) {
  if (first.empty() || second.empty() || first == "-" || second == "-") {
    return !first.empty() && first == second;
  }
  const auto resolve_path = [](const fs::path& path) {
    std::error_code error;
    const fs::path canonical = fs::weakly_canonical(fs::absolute(path), error);
    return error ? path : canonical;
  };
  return resolve_path(first) == resolve_path(second);
}

// The stream is not open unless `path` is a regular file: reading a pipe would block.
std::ifstream open_regular_file(const fs::path& path) {
  std::error_code error;
  return !is_stream(path) && fs::is_regular_file(path, error) ? std::ifstream(path)
                                                              : std::ifstream();
}

// Also recognizes a truncated file, another schema version, and sorted keys.
bool is_results_file(const fs::path& path) {
  std::ifstream file = open_regular_file(path);
  std::string token;
  if (!std::getline(file, token, '"') || !trim_whitespace(token).ends_with('{')) {
    return false;
  }
  while (std::getline(file, token, '"')) {
    if (token.starts_with("flopworth.") && token.contains('/')) {
      return token.starts_with("flopworth.results/");
    }
  }
  return false;
}

bool is_quotes_table(std::string_view text) {
  const std::vector<std::string> titles = find_column_titles(text, "option");
  return !titles.empty() && !std::ranges::contains(titles, "median");  // a CSV report has that
}

// Describes the kind of input file at `path`, or returns "".
std::string_view identify_user_input(const fs::path& path) {
  static const std::regex toml_table(R"(\[\[ ?(workload|gpu|cpu) ?\]\])");
  std::string text(max_text_input_bytes, '\0');
  std::ifstream file = open_regular_file(path);
  text.resize(file.read(text.data(), std::ssize(text)).gcount());
  if (text.empty() || text.starts_with('<') || text.starts_with('{')) {
    return "";
  }
  if (to_lower_case(path.extension().string()) == ".toml" ||
      (text.contains("\n[[") && std::regex_search(text, toml_table))) {
    return "a study or a catalogue";
  }
  if (to_lower_case(text).contains("%%matrixmarket")) {
    return "a Matrix Market file";
  }
  return is_quotes_table(text) ? "a quotes table" : "";
}

[[noreturn]] void throw_overwrite_error(const fs::path& output, std::string_view description) {
  throw_input_error(output.string(),
                    std::format("the output would replace {}. Choose another name", description));
}

}  // namespace

void require_distinct_output(const fs::path& output, const fs::path& input) {
  std::error_code error;
  if (!is_stream(output) && fs::equivalent(output, input, error)) {
    throw_overwrite_error(output, "one of the inputs");
  }
}

void require_distinct_output(const fs::path& output, const analysis::Quotes& quotes) {
  require_distinct_output(output, quotes.path);
  for (const analysis::Quote& quote : quotes.rows) {
    for (const fs::path& results : quote.results_paths) {
      require_distinct_output(output, results);
    }
  }
}

void require_not_user_input(const fs::path& output) {
  if (const std::string_view description = identify_user_input(output); !description.empty()) {
    throw_overwrite_error(output, description);
  }
}

void validate_output_paths(const std::vector<std::pair<std::string, std::string>>& outputs,
                           const std::vector<std::string>& inputs) {
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    const auto& [option, path] = *output;
    if (path.empty()) {
      continue;
    }
    require_writable(path);
    for (const std::string& input : inputs) {
      require_distinct_output(path, input);
    }
    require_not_user_input(path);
    if (is_results_file(path)) {
      throw_overwrite_error(path, "a results file");
    }
    for (auto earlier = outputs.begin(); earlier != output; ++earlier) {
      if (is_same_destination(earlier->second, path)) {
        throw_input_error(path, std::format("{} and {} name the same file. Choose another name",
                                            earlier->first, option));
      }
    }
  }
}

}  // namespace flopworth::cli
