#include "backends/host/memory.hpp"

#include <cstring>

#include "backends/host/pages.hpp"
#include "backends/host/threads.hpp"
#include "common/arithmetic.hpp"

namespace flopworth::backends {
namespace {

constexpr std::size_t page_bytes = 4 * kibibyte;

// Below this size, waking the other threads takes longer than it saves.
constexpr std::size_t min_thread_bytes = 64 * kibibyte;

void touch_pages(const HostMemory& memory, IndexRange range) {
  for (std::size_t offset = range.begin; offset < range.end; offset += page_bytes) {
    memory.as<volatile char>()[offset] = 0;
  }
}

}  // namespace

HostMemory allocate_host(std::size_t size_bytes) {
  HostMemory memory{map_pages(size_bytes), size_bytes};
  parallel_for(size_bytes, min_thread_bytes, [&](IndexRange range) { touch_pages(memory, range); });
  return memory;
}

ThreadScratch::ThreadScratch(std::size_t block_bytes, unsigned thread_count)
    : blocks_(thread_count > 0 ? thread_count : get_thread_count()) {
  run_on_each_thread([&](unsigned thread) {
    if (thread < blocks_.size()) {
      blocks_[thread] = {map_pages(block_bytes), block_bytes};
      touch_pages(blocks_[thread], {0, block_bytes});
    }
  });
}

void fill_host(void* to, int byte, std::size_t size_bytes) {
  parallel_for(size_bytes, min_thread_bytes, [=](IndexRange range) {
    std::memset(static_cast<char*>(to) + range.begin, byte, range.size());
  });
}

void copy_host(void* to, const void* from, std::size_t size_bytes) {
  parallel_for(size_bytes, min_thread_bytes, [=](IndexRange range) {
    std::memcpy(static_cast<char*>(to) + range.begin, static_cast<const char*>(from) + range.begin,
                range.size());
  });
}

}  // namespace flopworth::backends
