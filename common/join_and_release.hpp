// Joins large strings without holding two copies of them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace flopworth {

// Returns head + parts + tail, and frees each part once it is copied: the report of a large fleet
// takes hundreds of megabytes.
inline std::string join_and_release(std::string head, std::vector<std::string> parts,
                                    std::string_view separator, std::string_view tail) {
  std::size_t size_bytes = head.size() + tail.size();
  for (const std::string& part : parts) {
    size_bytes += part.size() + separator.size();
  }
  head.reserve(size_bytes);
  std::string_view prefix;
  for (std::string& part : parts) {
    head.append(std::exchange(prefix, separator)).append(std::exchange(part, {}));
  }
  head += tail;
  return head;
}

}  // namespace flopworth
