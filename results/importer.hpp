// The interface of an importer, which converts another suite's output into results files. Each
// has a directory in results/importers/ and an entry in results/importers/registry.cpp.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "results/results.hpp"

namespace flopworth::results {

struct ImportRequest {
  std::filesystem::path path;
  std::string device_name;  // `--name`, for input that does not name its device; may be empty
};

struct ImportedRun {
  std::string name;  // "gtx580-cuda32"; taken from the input, so not safe as a file name
  Results results;
};

struct ImportResult {
  std::vector<ImportedRun> runs;   // at least one
  std::vector<std::string> notes;  // what was skipped or assumed
};

struct Importer {
  std::string_view name;  // as in `flopworth import NAME`, and the prefix of the output files
  // Throws BadInput, naming the file, the location and the cause.
  ImportResult (*import_results)(const ImportRequest& request);
};

}  // namespace flopworth::results
