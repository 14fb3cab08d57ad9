#include "common/cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <format>
#include <system_error>

#include "common/files.hpp"

namespace flopworth {
namespace {

namespace fs = std::filesystem;

// Returns an empty path if neither XDG_CACHE_HOME nor HOME is an absolute path.
fs::path get_cache_path(std::string_view key) {
  const auto name = std::format("flopworth/{:016x}", std::hash<std::string_view>{}(key));
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && *cache == '/') {
    return fs::path(cache) / name;
  }
  const char* home = std::getenv("HOME");
  return home != nullptr && *home == '/' ? fs::path(home) / ".cache" / name : fs::path();
}

}  // namespace

std::string read_cache(std::string_view key) { return read_if_present(get_cache_path(key)); }

bool write_cache(std::string_view key, std::string_view text) {
  try {
    const fs::path path = get_cache_path(key);
    fs::create_directories(path.parent_path());
    write_file(path, text);
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

void ensure_writable_cache() {
  if (write_cache("trial", "This directory can be deleted at any time.\n")) {
    return;
  }
  // Drivers execute cached code, so the directory must not be one that another user controls.
  std::string directory =
      get_temporary_directory() / std::format("flopworth-cache-{}", ::geteuid());
  ::mkdir(directory.c_str(), S_IRWXU);
  struct stat status{};
  const bool is_private = ::lstat(directory.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
                          status.st_uid == ::geteuid() && (status.st_mode & ACCESSPERMS) == S_IRWXU;
  if (is_private || ::mkdtemp(directory.append("-XXXXXX").data()) != nullptr) {
    ::setenv("XDG_CACHE_HOME", directory.c_str(), 1);
  }
}

}  // namespace flopworth
