#include "results/bounded_json.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <format>
#include <iterator>
#include <nlohmann/json.hpp>
#include <string_view>
#include <vector>

#include "common/errors.hpp"
#include "results/formatting.hpp"

namespace flopworth::results {
namespace {

// An ordered object finds a key by linear search and is copied recursively. A value of two bytes
// in the file may take hundreds in memory.
constexpr std::size_t max_depth = 32;
constexpr std::size_t max_keys = 1000;
constexpr std::size_t max_resident_values = 4'000'000;  // in the tree at one time
constexpr std::size_t max_total_values = 200'000'000;
constexpr std::uint64_t max_file_bytes = std::uint64_t{2} << 30;

std::string format_size_error() {
  return std::format("larger than the limit of {} GiB", max_file_bytes >> 30);
}

// Members are kept on a stack until their container closes, so that it is allocated once: an
// ordered object copies all of its members when it grows.
class TreeBuilder final : public nlohmann::json_sax<Json> {
 public:
  explicit TreeBuilder(const ItemReaders& readers) : readers_(readers) {}

  Json take_root() { return std::move(values_.front()); }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
  bool string(string_t& value) override { return add(value); }
  bool binary(binary_t& value) override { return add(value); }

  bool start_array(std::size_t size) override {
    if (open_containers_.size() == 1 && !keys_.empty() && readers_.contains(keys_.back())) {
      reader_ = &readers_.at(keys_.back());
      resident_count_before_item_ = resident_count_;
    }
    return start_object(size);
  }

  bool start_object(std::size_t /*size*/) override {
    if (open_containers_.size() == max_depth) {
      throw BadInput(std::format("nested deeper than the limit of {} levels", max_depth));
    }
    open_containers_.push_back({std::ssize(keys_), std::ssize(values_)});
    return true;
  }

  bool key(string_t& name) override {
    const std::ranges::subrange previous_keys(keys_.begin() + open_containers_.back().first_key,
                                              keys_.end());
    if (std::ranges::find(previous_keys, name) != previous_keys.end()) {
      throw BadInput(std::format("an object has the key '{}' twice", make_printable(name)));
    }
    if (previous_keys.size() == max_keys) {
      throw BadInput(std::format("an object has more than the limit of {} keys", max_keys));
    }
    keys_.push_back(name);
    return true;
  }

  bool end_array() override {
    reader_ = open_containers_.size() == 2 ? nullptr : reader_;
    return close(
        Json::array_t(std::move_iterator(values_.begin() + open_containers_.back().first_value),
                      std::move_iterator(values_.end())));
  }

  bool end_object() override {
    Json::object_t object;
    auto key = keys_.begin() + open_containers_.back().first_key;
    auto value = values_.begin() + open_containers_.back().first_value;
    object.reserve(keys_.end() - key);
    for (; key != keys_.end(); ++key, ++value) {
      object.emplace_back(std::move(*key), std::move(*value));
    }
    return close(std::move(object));
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view message = error.what();  // "[json.exception.parse_error.101] ..."
    throw BadInput("not valid JSON: " + make_printable(message.substr(message.find(' ') + 1, 300)));
  }

 private:
  struct OpenContainer {
    std::ptrdiff_t first_key;
    std::ptrdiff_t first_value;
  };

  bool add(Json value) {
    if (++resident_count_ > max_resident_values || ++total_count_ > max_total_values) {
      throw BadInput(
          std::format("more than the limit of {} values", resident_count_ > max_resident_values
                                                              ? format_integer(max_resident_values)
                                                              : format_integer(max_total_values)));
    }
    if (reader_ != nullptr && open_containers_.size() == 2) {
      (*reader_)(value);
      resident_count_ = resident_count_before_item_;
    } else {
      values_.push_back(std::move(value));
    }
    return true;
  }

  bool close(Json container) {
    keys_.resize(open_containers_.back().first_key);
    values_.resize(open_containers_.back().first_value);
    open_containers_.pop_back();
    return add(std::move(container));
  }

  const ItemReaders& readers_;
  const ItemReaders::mapped_type* reader_ = nullptr;  // of the list that is open
  std::vector<OpenContainer> open_containers_;
  std::vector<std::string> keys_;
  std::vector<Json> values_;
  std::size_t total_count_ = 0;
  std::size_t resident_count_ = 0;
  std::size_t resident_count_before_item_ = 0;
};

}  // namespace

BoundedFileBuffer::BoundedFileBuffer(const std::filesystem::path& path)
    : file_(path, std::ios::binary) {
  if (file_.peek(); !file_ && !file_.eof()) {
    throw BadInput(std::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  }
  std::error_code size_error;
  if (std::filesystem::file_size(path, size_error) > max_file_bytes && !size_error) {
    throw BadInput(path.string() + ": " + format_size_error());
  }
}

BoundedFileBuffer::int_type BoundedFileBuffer::underflow() {
  const std::streamsize count = file_.read(block_.data(), std::ssize(block_)).gcount();
  bytes_read_ += count;
  if (file_.bad() || bytes_read_ > max_file_bytes) {
    throw BadInput(file_.bad() ? std::strerror(errno) : format_size_error());
  }
  setg(block_.data(), block_.data(), block_.data() + count);
  return count > 0 ? traits_type::to_int_type(block_[0]) : traits_type::eof();
}

Json parse_bounded_json(BoundedFileBuffer& file, const ItemReaders& readers) {
  TreeBuilder builder(readers);
  std::istream stream(&file);
  Json::sax_parse(stream, &builder);
  return builder.take_root();
}

}  // namespace flopworth::results
