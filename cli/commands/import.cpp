#include "cli/commands/import.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>
#include <system_error>
#include <vector>

#include "common/files.hpp"
#include "common/input/input_error.hpp"
#include "common/names.hpp"
#include "harness/common/logging.hpp"
#include "results/importers/registry.hpp"
#include "results/results_json.hpp"

namespace flopworth::cli {
namespace {

namespace fs = std::filesystem;

// Returns a portable file name that is unique in `used_names`, even on a case-insensitive file
// system.
std::string make_unique_file_name(std::string_view suite, const std::string& run_name,
                                  std::set<std::string>& used_names) {
  constexpr std::size_t max_stem_bytes = 100;
  std::string stem = std::string(suite) + "-" + to_lower_case(run_name.substr(0, max_stem_bytes));
  std::ranges::replace_if(
      stem, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
  std::string name = stem;
  for (int number = 2; !used_names.insert(name).second; ++number) {
    name = stem + "-" + std::to_string(number);
  }
  return name + ".json";
}

}  // namespace

ExitCode run_import_command(const ImportOptions& options) {
  const results::Importer& importer = results::get_importer(options.suite);
  const results::ImportResult imported = importer.import_results({options.file, options.name});

  std::error_code error;
  fs::create_directories(options.output_directory, error);
  if (error) {
    throw_input_error("--output-dir " + options.output_directory, error.message());
  }
  std::set<std::string> used_names;
  std::vector<fs::path> paths;
  for (const results::ImportedRun& run : imported.runs) {
    paths.push_back(fs::path(options.output_directory) /
                    make_unique_file_name(importer.name, run.name, used_names));
    // This includes a dangling symbolic link, which a write would follow out of the directory.
    if (fs::exists(fs::symlink_status(paths.back(), error))) {
      throw_input_error(paths.back().string(),
                        "the file exists, so nothing was written. Choose another --output-dir");
    }
  }
  require_writable(paths.front());
  for (std::size_t i = 0; i < paths.size(); ++i) {
    write_file(paths[i], results::serialize_results(imported.runs[i].results));
    write_file("-", make_printable(paths[i].string()) + "\n");
  }
  std::ranges::for_each(imported.notes, harness::log_message);
  return ExitCode::success;
}

}  // namespace flopworth::cli
