#include "common/files.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <format>
#include <memory>
#include <random>
#include <system_error>

#include "common/errors.hpp"

namespace flopworth {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void throw_write_error(const fs::path& path) {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

bool write_all(std::FILE* file, std::string_view text) {
  return file != nullptr && std::fwrite(text.data(), 1, text.size(), file) == text.size() &&
         std::fflush(file) == 0;
}

// Writes a temporary file in the target's directory, and renames it over the target on commit().
// Without a commit, the destructor removes it.
class AtomicFileWriter {
 public:
  explicit AtomicFileWriter(const fs::path& path)
      : target_(fs::weakly_canonical(fs::absolute(path))),
        path_(target_.parent_path() / std::format(".flopworth-{:08x}", std::random_device{}())),
        file_(std::fopen(path_.c_str(), "wxe")) {
    if (!file_) {
      throw_write_error(path);
    }
  }
  AtomicFileWriter(const AtomicFileWriter&) = delete;
  AtomicFileWriter& operator=(const AtomicFileWriter&) = delete;
  ~AtomicFileWriter() { ::unlink(path_.c_str()); }

  void commit(std::string_view text) {
    if (fs::exists(target_)) {
      fs::permissions(path_, fs::status(target_).permissions());
    }
    if (!write_all(file_.get(), text) || ::fsync(::fileno(file_.get())) != 0 ||
        std::rename(path_.c_str(), target_.c_str()) != 0) {
      throw_write_error(target_);
    }
  }

 private:
  fs::path target_;
  fs::path path_;
  File file_;
};

}  // namespace

std::string read_file(const fs::path& path, std::uint64_t max_bytes) {
  const File file(std::fopen(path.c_str(), "re"));
  std::string text;
  std::array<char, 65536> block{};
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (text.size() > max_bytes) {
      throw BadInput(
          std::format("{}: larger than the limit of {} MiB", path.string(), max_bytes >> 20));
    }
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw BadInput(std::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  }
  return text;
}

std::string read_if_present(const fs::path& path) {
  try {
    return read_file(path, 16 << 20);
  } catch (const BadInput&) {
    return {};
  }
}

std::string read_first_line(const fs::path& path) {
  const std::string text = read_if_present(path);
  return text.substr(0, text.find('\n'));
}

bool is_stream(const fs::path& path) {
  std::error_code ignored_error;
  return path == "-" || fs::is_other(path, ignored_error);
}

void require_writable(const fs::path& path) {
  if (path == "-") {
    return;
  }
  try {
    if (!path.has_filename() || fs::is_directory(path)) {
      throw BadInput(
          std::format("cannot write '{}': it is a directory; give a file name", path.string()));
    }
    if (fs::exists(path) && ::access(path.c_str(), W_OK) != 0) {
      throw_write_error(path);
    }
    if (!is_stream(path)) {
      const AtomicFileWriter probe(path);
    }
  } catch (const std::system_error& error) {
    throw BadInput(std::format("cannot write {}: {}", path.string(), error.code().message()));
  }
}

void write_file(const fs::path& path, std::string_view text) {
  if (!is_stream(path)) {
    AtomicFileWriter(path).commit(text);
    return;
  }
  const File file(path == "-" ? nullptr : std::fopen(path.c_str(), "we"));
  if (!write_all(path == "-" ? stdout : file.get(), text)) {
    throw_write_error(path);
  }
}

fs::path get_temporary_directory() {
  std::error_code error;
  const fs::path directory = fs::temp_directory_path(error);
  return error ? "/tmp" : fs::absolute(directory);
}

}  // namespace flopworth
