#include "backends/host/limits.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

#include "common/arithmetic.hpp"
#include "common/files.hpp"

namespace flopworth::backends {
namespace {

namespace fs = std::filesystem;

// Returns the number after `key` at the start of a line, or 0 if it is absent, "max" or -1.
std::uint64_t read_number(const fs::path& file, const std::string& key = "") {
  const std::string text = "\n" + read_if_present(file);
  const std::size_t start = text.find("\n" + key);
  return start == std::string::npos
             ? 0
             : std::max(0LL, std::strtoll(&text[start + 1 + key.size()], nullptr, 10));
}

// Lists the directories of the process's cgroups and of their ancestors. The list always includes
// the mount point, where a container sees its own cgroup.
std::vector<fs::path> list_cgroup_directories(const fs::path& root) {
  std::vector<fs::path> directories;
  std::istringstream lines(read_if_present(root / "proc/self/cgroup"));
  std::string hierarchy;
  std::string controllers;
  std::string group;
  while (std::getline(lines, hierarchy, ':') && std::getline(lines, controllers, ':') &&
         std::getline(lines, group)) {
    directories.push_back(root / "sys/fs/cgroup" / controllers);
    for (const fs::path& component : fs::path(group).relative_path()) {
      directories.push_back(directories.back() / component);
    }
  }
  return directories;
}

double read_cpu_quota(const fs::path& directory) {
  std::istringstream text(read_if_present(directory / "cpu.max") +
                          read_if_present(directory / "cpu.cfs_quota_us") +
                          read_if_present(directory / "cpu.cfs_period_us"));
  double quota = 0;
  double period = 0;
  return text >> quota >> period && quota > 0 && period > 0 ? quota / period : 0;
}

}  // namespace

CgroupLimits read_cgroup_limits(const fs::path& root) {
  CgroupLimits limits{
      .memory_bytes = read_number(root / "proc/meminfo", "MemTotal:") * kibibyte,
      .usable_memory_bytes = read_number(root / "proc/meminfo", "MemAvailable:") * kibibyte};
  const auto limit_memory = [&](std::uint64_t limit, std::uint64_t used) {
    if (limit > 0) {
      limits.usable_memory_bytes =
          std::min(limits.usable_memory_bytes, limit - std::min(limit, used));
    }
  };
  for (const fs::path& directory : list_cgroup_directories(root)) {
    const double quota = read_cpu_quota(directory);
    if (quota > 0 && (limits.cpu_quota == 0 || quota < limits.cpu_quota)) {
      limits.cpu_quota = quota;
    }
    // The page cache also counts towards a cgroup's usage, but it is reclaimable, unlike tmpfs and
    // shared memory. The first two keys are of cgroup v2, the others of v1.
    const fs::path statistics = directory / "memory.stat";
    const std::uint64_t used =
        std::max(read_number(statistics, "anon ") + read_number(statistics, "shmem "),
                 read_number(statistics, "total_rss ") + read_number(statistics, "total_shmem "));
    for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
      limit_memory(read_number(directory / name), used);
    }
  }
  if (rlimit address_space{}; ::getrlimit(RLIMIT_AS, &address_space) == 0) {
    // Reserve 512 MiB for the drivers, compilers and libraries that are not loaded yet.
    limit_memory(address_space.rlim_cur,
                 read_number(root / "proc/self/status", "VmSize:") * kibibyte + 512 * mebibyte);
  }
  return limits;
}

}  // namespace flopworth::backends
