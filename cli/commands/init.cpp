#include "cli/commands/init.hpp"

#include <format>
#include <system_error>

#include "analysis/purchase/input/presets.hpp"
#include "analysis/purchase/input/starter/quotes.csv.hpp"
#include "analysis/purchase/input/starter/study.toml.hpp"
#include "common/files.hpp"
#include "common/input/input_error.hpp"
#include "common/names.hpp"

namespace flopworth::cli {

ExitCode run_init_command(const std::filesystem::path& destination) {
  namespace fs = std::filesystem;
  const fs::path study = to_lower_case(destination.extension().string()) == ".toml"
                             ? destination
                             : destination / "study.toml";
  const fs::path quotes = study.parent_path() / "quotes.csv";
  std::error_code error;
  for (const fs::path& path : {study, quotes}) {
    if (fs::exists(fs::symlink_status(path, error))) {
      throw_input_error(path.string(),
                        "the file exists, so nothing was written. Choose another directory");
    }
  }
  if (study.has_parent_path()) {
    fs::create_directories(study.parent_path(), error);
    if (error) {
      throw_input_error(study.parent_path().string(), error.message());
    }
  }
  require_writable(study);
  write_file(quotes, quotes_csv);
  write_file(study, std::string(study_toml) + analysis::format_presets_as_comments());
  write_file("-", std::format("Wrote {0} and {1}, with example values. Edit them, then run:\n"
                              "  flopworth decide {0} --html verdict.html\n",
                              make_printable(study.string()), make_printable(quotes.string())));
  return ExitCode::success;
}

}  // namespace flopworth::cli
