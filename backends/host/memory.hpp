// Allocates, fills and copies host memory with NUMA-aware placement.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace flopworth::backends {

struct HostMemory {
  std::shared_ptr<void> address;
  std::size_t size_bytes = 0;

  template <typename T>
  T* as() const {
    return static_cast<T*>(address.get());
  }
};

// Returns zeroed, page-aligned memory, on huge pages if available. Each thread first-touches its
// subrange, so a kernel that partitions its work the same way accesses its own NUMA node.
HostMemory allocate_host(std::size_t size_bytes);

// A block of scratch memory for each of the first `thread_count` threads (0: all), on that thread's
// NUMA node.
class ThreadScratch {
 public:
  explicit ThreadScratch(std::size_t block_bytes, unsigned thread_count = 0);

  std::size_t get_block_bytes() const { return blocks_.front().size_bytes; }

  template <typename T>
  T* get_block(unsigned thread) const {
    return blocks_[thread].as<T>();
  }

 private:
  std::vector<HostMemory> blocks_;
};

// Parallel memset and memcpy.
void fill_host(void* to, int byte, std::size_t size_bytes);
void copy_host(void* to, const void* from, std::size_t size_bytes);

}  // namespace flopworth::backends
