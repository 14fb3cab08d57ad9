#include "harness/output/output_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <format>
#include <utility>

#include "common/errors.hpp"

namespace flopworth::harness {

namespace fs = std::filesystem;

// The results file is replaced at every save, so the lock is on a hidden file beside it. On a file
// system without locks, the backup is what prevents a loss.
OutputLock::OutputLock(const fs::path& path)
    : path_(fs::weakly_canonical(fs::absolute(path))),
      lock_path_(path_.parent_path() /
                 std::format(".{}.lock", path_.filename().string().substr(0, 200))) {
  while ((lock_descriptor_ =
              ::open(lock_path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666)) >= 0) {
    if (::flock(lock_descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      ::close(lock_descriptor_);
      throw BadInput(std::format(
          "another flopworth process is writing {}. Give each its own --output, or use `flopworth "
          "cluster` for the ranks of one job",
          path.string()));
    }
    // The previous owner may have removed the lock file after it was opened here.
    if (struct stat status{}; ::fstat(lock_descriptor_, &status) != 0 || status.st_nlink > 0) {
      return;
    }
    ::close(lock_descriptor_);
  }
}

OutputLock::~OutputLock() {
  if (lock_descriptor_ >= 0) {
    ::unlink(lock_path_.c_str());
    ::close(lock_descriptor_);
  }
}

fs::path OutputLock::create_backup() {
  std::error_code error;
  if (!fs::is_regular_file(path_, error) || fs::is_empty(path_, error)) {
    return {};
  }
  fs::path backup;
  for (int number = 1; backup.empty() || fs::exists(fs::symlink_status(backup, error)); ++number) {
    backup = std::format("{}.{}.bak", path_.string(), number);
  }
  fs::create_hard_link(path_, backup, error);  // needs no free space
  if (error && !fs::copy_file(path_, backup, error)) {
    const std::string cause = error.message();
    fs::remove(backup, error);
    throw BadInput(std::format("cannot keep the earlier {} as {}: {}", path_.string(),
                               backup.filename().string(), cause));
  }
  return backup_path_ = backup;
}

bool OutputLock::restore_backup() {
  std::error_code error;
  fs::rename(std::exchange(backup_path_, {}), path_, error);
  return !error;
}

}  // namespace flopworth::harness
