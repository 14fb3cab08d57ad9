// Loads each results file once, however many quotes name it.
#pragma once

#include <filesystem>
#include <map>
#include <system_error>

#include "results/results.hpp"
#include "results/results_json.hpp"

namespace flopworth::results {

class ResultsCache {
 public:
  // The reference is valid for the lifetime of this object. Throws BadInput.
  const Results& load(const std::filesystem::path& path) {
    const std::filesystem::path key = get_canonical_path(path);
    const auto cached = files_.find(key);
    return cached != files_.end() ? cached->second
                                  : files_.emplace(key, load_results(path)).first->second;
  }

  // Equal for two paths that lead to one file.
  static std::filesystem::path get_canonical_path(const std::filesystem::path& path) {
    std::error_code error;
    std::filesystem::path canonical = std::filesystem::canonical(path, error);
    return error ? path : canonical;
  }

 private:
  std::map<std::filesystem::path, Results> files_;
};

}  // namespace flopworth::results
