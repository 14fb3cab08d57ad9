// Gives a measuring command exclusive use of its output path, and backs up an earlier file there.
#pragma once

#include <filesystem>

namespace flopworth::harness {

class OutputLock {
 public:
  // Throws BadInput if another process has locked `path`.
  explicit OutputLock(const std::filesystem::path& path);
  OutputLock(const OutputLock&) = delete;
  OutputLock& operator=(const OutputLock&) = delete;
  ~OutputLock();

  // Backs up an existing file as "NAME.N.bak", with the first free N, and returns that path.
  // Returns an empty path if there is no file. Throws BadInput.
  std::filesystem::path create_backup();

  // Moves the backup back to the path. Returns false if there is none.
  bool restore_backup();

 private:
  std::filesystem::path path_;
  std::filesystem::path lock_path_;
  std::filesystem::path backup_path_;
  int lock_descriptor_ = -1;
};

}  // namespace flopworth::harness
