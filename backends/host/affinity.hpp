// Reads and sets the calling thread's CPU affinity. Processors have the operating system's indices.
#pragma once

#include <span>
#include <vector>

namespace flopworth::backends {

// With OMP_PLACES, OMP_PROC_BIND or GOMP_CPU_AFFINITY set, libgomp pins the main thread when it is
// loaded. So a program saves its mask before any library's constructor, and restores it in main().
void save_starting_affinity();
void restore_starting_affinity();

// Returns the process's initial mask, or the last one given to set_permitted_processors().
const std::vector<unsigned>& get_permitted_processors();

// Sets the calling thread's affinity, within the cpuset. get_host_topology() and get_thread_count()
// cache their results, so this affects them only before their first call.
void set_permitted_processors(std::span<const unsigned> processors);

// An empty list changes nothing.
void set_affinity(std::span<const unsigned> processors);

// Sets the calling thread's affinity, and restores the previous one on destruction.
class ScopedAffinity {
 public:
  explicit ScopedAffinity(std::span<const unsigned> processors);
  ScopedAffinity(const ScopedAffinity&) = delete;
  ScopedAffinity& operator=(const ScopedAffinity&) = delete;
  ~ScopedAffinity() { set_affinity(previous_); }

 private:
  std::vector<unsigned> previous_;
};

}  // namespace flopworth::backends
