// Typed access to one table of a TOML file, with the file and line in every error.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/input/input_error.hpp"

namespace flopworth {

// Every getter throws BadInput if the value has another type.
class TomlSection {
 public:
  // The root table of a file, or of `text`, which errors refer to as `file`.
  static TomlSection load(const std::filesystem::path& path);
  static TomlSection parse(std::string_view text, const std::string& file);

  // This table, falling back to `defaults` for absent keys. list_keys omits those.
  TomlSection with_defaults(const TomlSection& defaults) const;

  // "study.toml, line 7, share", or the table's location if it lacks `key`.
  std::string format_location(std::string_view key = "") const;

  bool contains(std::string_view key) const;
  std::vector<std::string> list_keys() const;
  void require_known_keys(const std::vector<std::string>& known_keys) const;

  std::optional<std::string> get_string(std::string_view key) const;
  std::string get_required_string(std::string_view key) const;
  std::vector<std::string> get_string_list(std::string_view key) const;
  std::optional<double> get_number(std::string_view key, ValueRange range) const;

  // A value of any type without its quotation marks, such as a date; "" if it is absent.
  std::string format_value(std::string_view key) const;

  // An absent table reads as an empty one.
  TomlSection get_section(std::string_view key) const;
  std::vector<TomlSection> get_sections(std::string_view key) const;

 private:
  struct Tables;  // hides the large toml++ header from includers
  explicit TomlSection(Tables tables);

  std::shared_ptr<const Tables> tables_;
};

}  // namespace flopworth
