#include "common/input/toml_section.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <cstdint>
#include <format>
#include <sstream>
#include <utility>

#include "common/files.hpp"
#include "common/formatting.hpp"

namespace flopworth {
namespace {

// The TOML library limits the nesting of brackets but not of dotted keys, and recurses on both.
constexpr std::ptrdiff_t max_dot_count = 10'000;

}  // namespace

struct TomlSection::Tables {
  std::shared_ptr<const toml::table> values;  // shares the ownership of its whole file
  std::string file;
  std::shared_ptr<const toml::table> defaults;

  toml::node_view<const toml::node> operator[](std::string_view key) const {
    return defaults && !values->contains(key) ? (*defaults)[key] : (*values)[key];
  }

  Tables make_child(const toml::table* table) const { return {{values, table}, file}; }
};

TomlSection::TomlSection(Tables tables) : tables_(std::make_shared<Tables>(std::move(tables))) {}

TomlSection TomlSection::load(const std::filesystem::path& path) {
  return parse(read_file(path, max_text_input_bytes), path.string());
}

TomlSection TomlSection::parse(std::string_view text, const std::string& file) {
  if (std::ranges::count(text, '.') > max_dot_count) {
    throw_input_error(file, std::format("more than the limit of {} '.' characters", max_dot_count));
  }
  try {
    return TomlSection({std::make_shared<toml::table>(toml::parse(text)), file});
  } catch (const toml::parse_error& error) {
    throw_input_error(std::format("{}, line {}", file, error.source().begin.line),
                      std::format("not valid TOML: {}", error.description()));
  }
}

TomlSection TomlSection::with_defaults(const TomlSection& defaults) const {
  return TomlSection({tables_->values, tables_->file, defaults.tables_->values});
}

std::string TomlSection::format_location(std::string_view key) const {
  const toml::node* node = tables_->values->get(key);
  const auto line = (node != nullptr ? node->source() : tables_->values->source()).begin.line;
  return std::format("{}, line {}{}{}", tables_->file, std::max<std::uint64_t>(line, 1),
                     node != nullptr ? ", " : "",
                     node != nullptr ? key.substr(0, max_name_bytes) : "");
}

bool TomlSection::contains(std::string_view key) const {
  return static_cast<bool>((*tables_)[key]);
}

std::vector<std::string> TomlSection::list_keys() const {
  std::vector<std::string> names;
  for (const auto& [key, node] : *tables_->values) {
    names.emplace_back(key.str());
  }
  return names;
}

void TomlSection::require_known_keys(const std::vector<std::string>& known_keys) const {
  for (const std::string& key : list_keys()) {
    if (const std::string name = resolve_input_name(format_location(key), "key", key, known_keys);
        name != key) {
      throw_input_error(format_location(key),
                        std::format("keys are in lower case. Did you mean '{}'?", name));
    }
  }
}

std::optional<std::string> TomlSection::get_string(std::string_view key) const {
  if (contains(key) && !(*tables_)[key].is_string()) {
    throw_input_error(format_location(key), "expected a string in quotation marks");
  }
  return (*tables_)[key].value<std::string>();
}

std::string TomlSection::get_required_string(std::string_view key) const {
  std::string value = get_string(key).value_or("");
  if (value.empty()) {
    throw_input_error(format_location(key), std::format("'{}' is missing or empty", key));
  }
  return value;
}

std::vector<std::string> TomlSection::get_string_list(std::string_view key) const {
  if (!contains(key)) {
    return {};
  }
  const toml::array* array = (*tables_)[key].as_array();
  if (array == nullptr || (!array->empty() && !array->is_homogeneous(toml::node_type::string))) {
    throw_input_error(format_location(key),
                      R"(expected a list of strings, such as ["one", "two"])");
  }
  std::vector<std::string> list;
  for (const toml::node& node : *array) {
    list.push_back(node.as_string()->get());
  }
  return list;
}

std::optional<double> TomlSection::get_number(std::string_view key, ValueRange range) const {
  if (!contains(key)) {
    return std::nullopt;
  }
  if (const auto* integer = (*tables_)[key].as_integer()) {
    return range.require_contains(static_cast<double>(integer->get()), format_location(key));
  }
  if (const auto* real = (*tables_)[key].as_floating_point()) {
    return range.require_contains(real->get(), format_location(key));
  }
  throw_input_error(format_location(key), "expected a number, with no quotation marks or unit");
}

std::string TomlSection::format_value(std::string_view key) const {
  const auto node = (*tables_)[key];
  if (const auto* real = node.as_floating_point()) {
    return format_exact(real->get());  // the library would write 0.85 with 17 digits
  }
  std::ostringstream out;
  out << node;
  return node.value_or(out.str());
}

TomlSection TomlSection::get_section(std::string_view key) const {
  static const toml::table empty;
  const auto node = (*tables_->values)[key];
  if (node && !node.is_table()) {
    throw_input_error(format_location(key), "expected a table");
  }
  return TomlSection(tables_->make_child(node ? node.as_table() : &empty));
}

std::vector<TomlSection> TomlSection::get_sections(std::string_view key) const {
  const auto array = (*tables_->values)[key];
  if (!array.is_array_of_tables()) {
    throw_input_error(format_location(key), std::format("expected one or more [[{}]] tables", key));
  }
  std::vector<TomlSection> list;
  for (const toml::node& node : *array.as_array()) {
    list.push_back(TomlSection(tables_->make_child(node.as_table())));
  }
  return list;
}

}  // namespace flopworth
