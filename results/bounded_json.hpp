// Parses untrusted JSON within limits on time and memory.
#pragma once

#include <array>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <streambuf>
#include <string>

#include "results/results_json.hpp"

namespace flopworth::results {

// A file or a pipe, read a block at a time. Throws BadInput if it cannot be read, or is too large.
class BoundedFileBuffer final : public std::streambuf {
 public:
  explicit BoundedFileBuffer(const std::filesystem::path& path);

 private:
  int_type underflow() override;

  std::ifstream file_;
  std::array<char, 65536> block_{};
  std::uint64_t bytes_read_ = 0;
};

// Callbacks by the key of a top-level array. Each receives that array's items, which are then not
// stored in the tree.
using ItemReaders = std::map<std::string, std::function<void(const Json&)>>;

// Throws BadInput.
Json parse_bounded_json(BoundedFileBuffer& file, const ItemReaders& readers);

}  // namespace flopworth::results
