#include "backends/cuda/toolkit.hpp"

#include <cuda.h>

#include <algorithm>
#include <cstdlib>
#include <format>

#include "common/errors.hpp"
#include "common/join.hpp"

namespace flopworth::backends::cuda {
namespace {

constexpr int newest_release = std::max(13, CUDA_VERSION / 1000);

// The empty string selects the dynamic loader's default search, which includes LD_LIBRARY_PATH.
std::vector<std::string> list_library_directories(int release) {
  std::vector<std::string> directories = {""};
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const char* home = std::getenv(variable); home != nullptr && *home == '/') {
      directories.push_back(std::format("{}/lib64/", home));
    }
  }
  directories.insert(directories.end(), {FLOPWORTH_CUDA_LIBRARY_DIR, "/usr/local/cuda/lib64/",
                                         std::format("/usr/local/cuda-{}/lib64/", release)});
  return directories;
}

int get_library_major_version(const std::string& name, int release) {
  if (name == "cudnn") {
    return 9;
  }
  if (name == "cusparse") {
    return 12;  // in CUDA 12 and 13
  }
  return name == "cufft" ? release - 1 : release;
}

}  // namespace

Toolkit::Toolkit(int driver_release, int architecture) {
  // CUDA 13 does not support GPUs before Turing, although its first driver still does.
  const int newest = std::min(driver_release, architecture < 75 ? 12 : newest_release);
  for (int release = newest; release >= oldest_release; --release) {
    releases_.push_back(release);
  }
}

SharedObject Toolkit::load(const std::string& name) const {
  std::vector<std::string> files;
  for (const int release : releases_) {
    files.push_back(std::format("lib{}.so.{}", name, get_library_major_version(name, release)));
    for (const std::string& directory : list_library_directories(release)) {
      try {
        return SharedObject(directory + files.back());
      } catch (const Unsupported&) {
        continue;
      }
    }
  }
  files.erase(std::ranges::unique(files).begin(), files.end());
  throw Unsupported(std::format("cannot load {}; install it, or set CUDA_HOME to its toolkit",
                                join(files, " or ")));
}

Toolkit get_build_toolkit() { return {CUDA_VERSION / 1000, 80}; }

}  // namespace flopworth::backends::cuda
