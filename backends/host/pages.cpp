#include "backends/host/pages.hpp"

#include <sys/mman.h>

#include <format>
#include <mutex>
#include <span>
#include <stdexcept>
#include <vector>

#include "common/arithmetic.hpp"

namespace flopworth::backends {
namespace {

constexpr std::size_t huge_page_bytes = 2 * mebibyte;

// Some hypervisors reclaim free pages at once, and faulting those in again takes fifty times as
// long. So freed mappings are retained until the next allocation, which unmaps as many bytes as it
// maps. That does not raise peak usage, and with MADV_FREE the kernel may still reclaim them.
class PageCache {
 public:
  void retain(std::span<char> mapping) {
    const std::scoped_lock lock(mutex_);
    if (size_bytes_ + mapping.size() > max_bytes ||
        ::madvise(mapping.data(), mapping.size(), MADV_FREE) != 0) {
      ::munmap(mapping.data(), mapping.size());
      return;
    }
    mappings_.push_back(mapping);
    size_bytes_ += mapping.size();
  }

  void release(std::size_t size_bytes) {
    const std::scoped_lock lock(mutex_);
    while (size_bytes > 0 && !mappings_.empty()) {
      std::span<char>& mapping = mappings_.back();
      const std::span<char> tail = mapping.last(std::min(size_bytes, mapping.size()));
      ::munmap(tail.data(), tail.size());
      mapping = mapping.first(mapping.size() - tail.size());
      size_bytes -= tail.size();
      size_bytes_ -= tail.size();
      if (mapping.empty()) {
        mappings_.pop_back();
      }
    }
  }

 private:
  static constexpr std::size_t max_bytes = 2 * gibibyte;

  std::mutex mutex_;
  std::vector<std::span<char>> mappings_;
  std::size_t size_bytes_ = 0;
};

}  // namespace

std::shared_ptr<void> map_pages(std::size_t size_bytes) {
  static const auto cache = std::make_shared<PageCache>();
  std::size_t mapping_bytes = round_up(size_bytes, huge_page_bytes) + huge_page_bytes;
  cache->release(mapping_bytes);
  void* start =
      ::mmap(nullptr, mapping_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {
    throw std::runtime_error(std::format("cannot allocate {} bytes of host memory", size_bytes));
  }
  const std::shared_ptr<char> mapping(
      static_cast<char*>(start),
      [mapping_bytes, pages = cache](char* first) { pages->retain({first, mapping_bytes}); });
  ::madvise(start, mapping_bytes, MADV_HUGEPAGE);
  return {mapping, std::align(huge_page_bytes, size_bytes, start, mapping_bytes)};
}

}  // namespace flopworth::backends
