// Converts structs to and from JSON with one field list for both directions. The list is a function
// `visit_fields(io, value)`, found by argument-dependent lookup, that calls `io` for each field.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <format>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "common/errors.hpp"
#include "common/join.hpp"
#include "results/formatting.hpp"
#include "results/results_json.hpp"

namespace flopworth::results {

// `Struct` or `const Struct`.
template <class Value, class Struct>
concept MaybeConst = std::same_as<std::remove_const_t<Value>, Struct>;

class FieldWriter {
 public:
  template <class Value>
  static Json write(const Value& value) {
    if constexpr (std::floating_point<Value>) {
      return std::isfinite(value) ? Json(value) : Json();
    } else if constexpr (std::integral<Value> || std::same_as<Value, std::string> ||
                         requires { typename Value::mapped_type; }) {
      return value;
    } else if constexpr (requires { value.has_value(); }) {
      return value ? write(*value) : Json();
    } else if constexpr (requires { value.begin(); }) {
      Json::array_t list;
      list.reserve(value.size());
      for (const auto& item : value) {
        list.push_back(write(item));
      }
      return list;
    } else {
      // An ordered object copies all of its members when it grows.
      constexpr std::size_t reserved_fields = 32;
      FieldWriter writer;
      writer.object_.reserve(reserved_fields);
      visit_fields(writer, value);
      return std::move(writer.object_);
    }
  }

  void visit_required(const char* key, const auto& value) {
    object_.emplace_back(key, write(value));
  }
  void visit_optional(const char* key, const auto& value) { visit_required(key, value); }

  // Writes null for a zero or an empty string, which mean unknown.
  template <class Value>
  void visit_nullable(const char* key, const Value& value) {
    object_.emplace_back(key, value == Value{} ? Json() : write(value));
  }

  // Omits the field if it is empty, zero or false.
  template <class Value>
  void visit_omittable(const char* key, const Value& value) {
    bool present = false;
    if constexpr (requires { value.empty(); }) {
      present = !value.empty();
    } else {
      present = static_cast<bool>(value);
    }
    if (present) {
      visit_required(key, value);
    }
  }

  void visit_enum(const char* key, auto enumerator, const auto& names) {
    object_.emplace_back(key, names.at(std::to_underlying(enumerator)));
  }

  // When read, an absent field leaves `enumerator` unchanged.
  void visit_optional_enum(const char* key, auto enumerator, const auto& names) {
    visit_enum(key, enumerator, names);
  }

 private:
  Json::object_t object_;
};

// Throws BadInput with the location, such as "results[3].median", and the cause.
class FieldReader {
 public:
  explicit FieldReader(const Json& json) : json_(json) {}

  // Reads one item of a top-level array that is streamed rather than held in the tree.
  static void read_item(const Json& item, std::string_view list, std::size_t index, auto& value) {
    const FieldReader top(item);
    const FieldReader items(item, &top, list);
    FieldReader(item, &items, {}, index).read(value);
  }

  template <class Value>
  void read(Value& value) const {
    expect(json_.is_object(), "an object");
    visit_fields(*this, value);
  }

  void read(bool& value) const {
    expect(json_.is_boolean(), "true or false");
    value = json_.get<bool>();
  }

  void read(std::string& value) const {
    expect(json_.is_string(), "a string");
    value = json_.get<std::string>();
  }

  void read(double& value) const {
    expect(json_.is_number() || json_.is_null(), "a number");
    value = json_.is_null() ? std::numeric_limits<double>::quiet_NaN() : json_.get<double>();
  }

  // Other programs write large counts as 1.5e11.
  template <std::unsigned_integral Count>
  void read(Count& value) const {
    const double number = json_.is_number() ? json_.get<double>() : -1;
    const bool fits = json_.is_number_unsigned()
                          ? std::in_range<Count>(json_.get<std::uint64_t>())
                          : number >= 0 && number == std::floor(number) &&
                                number < std::ldexp(1.0, std::numeric_limits<Count>::digits);
    if (!fits) {
      throw_type_error(
          std::format("a whole number from 0 to {}", std::numeric_limits<Count>::max()));
    }
    value = json_.get<Count>();
  }

  template <class Value>
  void read(std::optional<Value>& value) const {
    read(value.emplace());
  }

  template <class Item>
  void read(std::vector<Item>& items) const {
    expect(json_.is_array(), "a list");
    items.clear();
    items.reserve(std::min(json_.size(), max_reserved_items));
    for (const Json& item : json_) {
      const FieldReader reader(item, this, {}, items.size());
      reader.read(items.emplace_back());
    }
  }

  void read(std::array<double, 2>& pair) const {
    expect(json_.is_array() && json_.size() == 2, "a list of two numbers");
    FieldReader(json_[0], this, {}, 0).read(pair[0]);
    FieldReader(json_[1], this, {}, 1).read(pair[1]);
  }

  template <class Item>
  void read(std::map<std::string, Item>& entries) const {
    expect(json_.is_object(), "an object");
    for (auto entry = json_.begin(); entry != json_.end(); ++entry) {
      FieldReader(entry.value(), this, entry.key()).read(entries[entry.key()]);
    }
  }

  void visit_required(std::string_view key, auto& value) const {
    const Json* member = find(key);
    if (member == nullptr) {
      throw BadInput(format_member_location(key) + " is missing");
    }
    FieldReader(*member, this, key).read(value);
  }

  void visit_optional(std::string_view key, auto& value) const {
    if (const Json* member = find(key)) {
      FieldReader(*member, this, key).read(value);
    }
  }

  void visit_nullable(std::string_view key, auto& value) const { visit_optional(key, value); }
  void visit_omittable(std::string_view key, auto& value) const { visit_optional(key, value); }

  void visit_optional_enum(const char* key, auto& enumerator, const auto& names) const {
    if (find(key) != nullptr) {
      visit_enum(key, enumerator, names);
    }
  }

  template <class Enumeration>
  void visit_enum(const char* key, Enumeration& enumerator, const auto& names) const {
    std::string name;
    visit_required(key, name);
    const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    if (index == names.size()) {
      throw BadInput(std::format("{}: '{}' is not one of {}", format_member_location(key),
                                 make_printable(name), join(names, ", ")));
    }
    enumerator = static_cast<Enumeration>(index);
  }

 private:
  // Limits the reservation for unvalidated items: a struct is far larger than its smallest JSON.
  static constexpr std::size_t max_reserved_items = 4096;

  FieldReader(const Json& json, const FieldReader* parent, std::string_view key,
              std::optional<std::size_t> index = {})
      : json_(json), parent_(parent), key_(key), index_(index) {}

  // A member that is null counts as absent.
  const Json* find(std::string_view key) const {
    for (const auto& [name, member] : json_.get_ref<const Json::object_t&>()) {
      if (name == key) {
        return member.is_null() ? nullptr : &member;
      }
    }
    return nullptr;
  }

  // Built only for an error message.
  std::string format_location() const {
    if (parent_ == nullptr) {
      return "top level";
    }
    return index_ ? std::format("{}[{}]", parent_->format_location(), *index_)
                  : parent_->format_member_location(key_);
  }

  std::string format_member_location(std::string_view key) const {
    return (parent_ == nullptr ? "" : format_location() + ".") + make_printable(key);
  }

  [[noreturn]] void throw_type_error(std::string_view expected) const {
    throw BadInput(std::format("{}: expected {}, found {}", format_location(), expected,
                               json_.is_number() ? json_.dump() : json_.type_name()));
  }

  void expect(bool condition, std::string_view expected) const {
    if (!condition) {
      throw_type_error(expected);
    }
  }

  const Json& json_;
  const FieldReader* parent_ = nullptr;
  std::string_view key_;
  std::optional<std::size_t> index_;
};

}  // namespace flopworth::results
