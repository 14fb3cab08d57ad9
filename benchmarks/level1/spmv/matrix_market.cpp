#include "benchmarks/level1/spmv/matrix_market.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>
#include <filesystem>
#include <format>
#include <fstream>
#include <map>
#include <memory>
#include <numeric>

#include "backends/host/limits.hpp"
#include "benchmarks/framework/random.hpp"
#include "common/arithmetic.hpp"
#include "common/errors.hpp"

namespace flopworth::benchmarks::spmv {
namespace {

// Above the dimension of every matrix in the SuiteSparse collection.
constexpr std::uint64_t max_dimension = 1 << 28;
constexpr std::uint64_t max_entry_count = (1ULL << 32) - 1;

using Entry = std::array<std::uint32_t, 2>;

class MatrixMarketReader {
 public:
  explicit MatrixMarketReader(const std::string& path) : path_(path) {
    // The worker process reads the file again, which a pipe would not allow.
    if (std::error_code error; std::filesystem::is_regular_file(path, error)) {
      stream_.open(path);
    }
    if (!stream_.is_open()) {
      throw BadInput(path + ": not a readable regular file; check the path given to --matrix");
    }
    read_banner();
    if (!read_data_line() || tokens_.size() != 3) {
      throw_parse_error("expected the numbers of rows, columns and entries");
    }
    row_count = parse_integer(0, "number of rows", max_dimension);
    column_count = parse_integer(1, "number of columns", max_dimension);
    const std::uint64_t declared_count =
        parse_integer(2, "number of entries", max_entry_count / (is_symmetric_ ? 2 : 1));
    if (is_symmetric_ && row_count != column_count) {
      throw_parse_error(std::format("a symmetric matrix must be square, but this one is {} x {}",
                                    row_count, column_count));
    }
    require_memory(declared_count);
    read_entries(declared_count);
  }

  std::uint64_t row_count = 0, column_count = 0;
  std::vector<Entry> entries;

 private:
  [[noreturn]] void throw_parse_error(const std::string& message) const {
    throw BadInput(std::format("{}: line {}: {}", path_, line_number_, message));
  }

  bool read_line() {
    stream_.getline(line_.data(), static_cast<std::streamsize>(line_.size()));
    if (stream_.gcount() == 0) {
      return false;
    }
    ++line_number_;
    const std::string_view text = line_.data();
    if (text.substr(0, text.find_last_not_of('\r') + 1).contains('\r')) {
      throw_parse_error(
          "the line ends in a carriage return alone; convert the file to LF or CRLF line endings");
    }
    if (stream_.fail()) {
      throw_parse_error("the line is longer than 64 KiB");
    }
    tokens_.clear();
    // Non-ASCII bytes count as separators, which skips byte-order marks and no-break spaces.
    const auto is_separator = [](unsigned char character) {
      return character <= ' ' || character > '~';
    };
    for (const auto* position = text.begin();
         (position = std::find_if_not(position, text.end(), is_separator)) != text.end();) {
      position =
          tokens_.emplace_back(position, std::find_if(position, text.end(), is_separator)).end();
    }
    return true;
  }

  bool read_data_line() {
    while (read_line()) {
      if (!tokens_.empty() && !tokens_[0].starts_with('%')) {
        return true;
      }
    }
    return false;
  }

  std::string get_lowercase_token(std::size_t token_index) const {
    return token_index < tokens_.size() ? boost::to_lower_copy(std::string(tokens_[token_index]))
                                        : "";
  }

  // Up to 99 lines, such as a title or comments, may precede the banner.
  void read_banner() {
    while (!get_lowercase_token(0).ends_with("%matrixmarket")) {
      if (line_number_ == 100 || !read_line()) {
        throw BadInput(path_ +
                       ": the file does not begin with %%MatrixMarket; if it is an archive, "
                       "extract the .mtx file");
      }
    }
    const std::map<std::string, std::size_t> token_count_by_field = {
        {"pattern", 2},          {"real", 3},   {"double", 3}, {"integer", 3},
        {"unsigned-integer", 3}, {"complex", 4}};
    const std::string symmetry = get_lowercase_token(4);
    is_symmetric_ = symmetry.ends_with("symmetric") || symmetry == "hermitian";
    if (get_lowercase_token(1) != "matrix" || get_lowercase_token(2) != "coordinate") {
      throw_parse_error(
          "only a sparse matrix can be read; the banner must say 'matrix coordinate'");
    }
    if (!token_count_by_field.contains(get_lowercase_token(3)) ||
        (!is_symmetric_ && symmetry != "general")) {
      throw_parse_error(
          std::format("unsupported type '{:.32} {:.32}'; expected real, integer, complex or "
                      "pattern, followed by general, symmetric, skew-symmetric or hermitian",
                      get_lowercase_token(3), symmetry));
    }
    entry_token_count_ = token_count_by_field.at(get_lowercase_token(3));
  }

  std::uint64_t parse_integer(std::size_t token_index, const char* label,
                              std::uint64_t max_value) const {
    const std::string_view text = tokens_[token_index];
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc() || end != text.end() || value < 1 || value > max_value) {
      throw_parse_error(std::format("the {} must be a whole number from 1 to {}, not '{:.32}'",
                                    label, max_value, text));
    }
    return value;
  }

  // An entry takes at least four bytes of the file. Limiting the count by the file size makes a
  // truncated file fail as truncated, not as too large.
  void require_memory(std::uint64_t declared_count) {
    const std::uint64_t entry_count =
        std::min<std::uint64_t>(declared_count, std::filesystem::file_size(path_) / 4) *
        (is_symmetric_ ? 2 : 1);
    const std::uint64_t required_bytes = 12 * (entry_count + row_count);
    if (const std::uint64_t usable_bytes = backends::read_cgroup_limits().usable_memory_bytes;
        required_bytes > usable_bytes) {
      throw_parse_error(
          std::format("reading this matrix needs {} MiB of memory, but only {} MiB are usable",
                      required_bytes / mebibyte, usable_bytes / mebibyte));
    }
    entries.reserve(entry_count);
  }

  void read_entries(std::uint64_t declared_count) {
    std::uint64_t read_count = 0;
    std::array<bool, 2> has_triangle{};
    for (; read_data_line(); ++read_count) {
      if (read_count == declared_count) {
        throw_parse_error(
            std::format("there are more than the {} entries that were declared", declared_count));
      }
      if (tokens_.size() < entry_token_count_) {
        throw_parse_error(std::format("expected {} numbers separated by spaces, found {}",
                                      entry_token_count_, tokens_.size()));
      }
      const auto row = static_cast<std::uint32_t>(parse_integer(0, "row", row_count) - 1);
      const auto column = static_cast<std::uint32_t>(parse_integer(1, "column", column_count) - 1);
      entries.push_back({row, column});
      if (is_symmetric_ && row != column) {
        entries.push_back({column, row});
        has_triangle.at(row < column ? 1 : 0) = true;
      }
      if (has_triangle[0] && has_triangle[1]) {
        throw_parse_error("a symmetric matrix must give its entries on one side of the diagonal");
      }
    }
    if (read_count < declared_count) {
      throw_parse_error(
          std::format("the file ends after {} of its {} entries", read_count, declared_count));
    }
  }

  std::string path_;
  std::ifstream stream_;
  std::vector<char> line_ = std::vector<char>(65536);
  std::vector<std::string_view> tokens_;
  std::uint64_t line_number_ = 0;
  std::size_t entry_token_count_ = 0;
  bool is_symmetric_ = false;
};

MatrixFile parse_matrix_file(const std::string& path) {
  const MatrixMarketReader file(path);
  std::vector<std::uint32_t> row_offsets(file.row_count + 1);
  std::uint64_t hash = mix_bits(file.row_count << 32 | file.column_count);
  for (const auto& [row, column] : file.entries) {
    ++row_offsets[row];
    hash += get_random_bits(row, column);
  }
  std::partial_sum(row_offsets.begin(), row_offsets.end(), row_offsets.begin());
  const auto column_indices = std::make_shared<std::vector<std::uint32_t>>(file.entries.size());
  for (const auto& [row, column] : file.entries) {
    (*column_indices)[--row_offsets[row]] = column;
  }
  const auto get_columns = [column_indices, row_offsets](std::uint64_t row,
                                                         std::span<std::uint32_t> columns) {
    std::copy_n(column_indices->begin() + row_offsets[row], columns.size(), columns.begin());
    std::ranges::sort(columns);
  };
  return {{file.column_count, row_offsets, get_columns},
          std::format("{}#{:08x}", std::filesystem::path(path).filename().string(), hash >> 32)};
}

}  // namespace

const MatrixFile& read_matrix_market(const std::string& path) {
  static std::map<std::string, MatrixFile> cache;
  try {
    return cache.contains(path) ? cache.at(path) : cache[path] = parse_matrix_file(path);
  } catch (const std::bad_alloc&) {
    throw BadInput(path + ": the matrix does not fit in the memory that this process may use");
  }
}

}  // namespace flopworth::benchmarks::spmv
