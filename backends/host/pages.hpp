// Maps anonymous pages, and defers unmapping them until the next allocation.
#pragma once

#include <cstddef>
#include <memory>

namespace flopworth::backends {

// Returns zeroed, untouched memory, aligned to a huge page. Each page is placed on the NUMA node of
// the thread that first writes to it.
std::shared_ptr<void> map_pages(std::size_t size_bytes);

}  // namespace flopworth::backends
