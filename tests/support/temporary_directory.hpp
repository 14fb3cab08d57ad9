// A temporary directory that is removed at the end of a test.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "results/results_json.hpp"

namespace flopworth {

class TemporaryDirectory {
 public:
  TemporaryDirectory() {
    std::string pattern = std::filesystem::temp_directory_path() / "flopworth-test-XXXXXX";
    path_ = ::mkdtemp(pattern.data());
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::filesystem::path get_path(const std::string& name = "") const {
    return name.empty() ? path_ : path_ / name;
  }

  std::filesystem::path write_file(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories(get_path(name).parent_path());
    std::ofstream(get_path(name), std::ios::binary) << text;
    return get_path(name);
  }

  std::filesystem::path write_file(const std::string& name, const results::Results& results) const {
    return write_file(name, results::serialize_results(results));
  }

 private:
  std::filesystem::path path_;
};

}  // namespace flopworth
