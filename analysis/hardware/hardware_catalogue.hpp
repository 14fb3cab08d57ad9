// The catalogue of published CPU and GPU specifications, with lookup by model name.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/hardware/model_name.hpp"
#include "analysis/hardware/part.hpp"

namespace flopworth {
class TomlSection;
}  // namespace flopworth

namespace flopworth::analysis {

class HardwareCatalogue {
 public:
  // The built-in parts and those of `user_file`, if given. An entry with a built-in part's name
  // overrides only the values that it sets. Throws BadInput.
  static std::shared_ptr<const HardwareCatalogue> load(const std::filesystem::path& user_file = {});

  std::vector<const Part*> get_parts() const;

  // The only part that `name` matches, or null. Without `kind`, CPUs and GPUs both match.
  const Part* find(std::string_view name, std::optional<DeviceKind> kind) const;

  // The parts that have all the name's words: the H100s for "H100".
  std::vector<const Part*> find_candidates(std::string_view name,
                                           std::optional<DeviceKind> kind) const;

  // Explains why find() returns null, with the candidates or the nearest name.
  std::string describe_lookup_failure(std::string_view name, std::optional<DeviceKind> kind) const;

 private:
  struct Entry {
    Part part;
    std::vector<ModelName> names;  // the aliases too
    std::set<std::string> words;   // of all the names, and the memory's size

    bool has_name(const ModelName& name) const;
    bool contains_words(const ModelName& name) const;
  };

  void add_parts(const TomlSection& root, const std::string& user_file);
  void add_part(const TomlSection& section, DeviceKind kind, const std::string& user_file);

  std::vector<Entry> entries_;
};

}  // namespace flopworth::analysis
