#include "analysis/hardware/hardware_catalogue.hpp"

#include <algorithm>
#include <format>
#include <iterator>

#include "analysis/hardware/catalogue.toml.hpp"
#include "analysis/hardware/part_reader.hpp"
#include "common/join.hpp"
#include "results/formatting.hpp"

namespace flopworth::analysis {
namespace {

constexpr std::size_t max_parts = 500;
constexpr std::size_t max_suggestions = 12;

bool has_kind(const Part& part, std::optional<DeviceKind> kind) {
  return !kind || part.kind == kind;
}

}  // namespace

bool HardwareCatalogue::Entry::has_name(const ModelName& name) const {
  return std::ranges::contains(names, name.get_key(), &ModelName::get_key);
}

bool HardwareCatalogue::Entry::contains_words(const ModelName& name) const {
  return std::ranges::all_of(name.get_words(), [&](const auto& word) {
    return words.contains(word) || is_packaging_word(word);
  });
}

std::shared_ptr<const HardwareCatalogue> HardwareCatalogue::load(
    const std::filesystem::path& user_file) {
  static const std::shared_ptr<const HardwareCatalogue> built_in = [] {
    auto catalogue = std::make_shared<HardwareCatalogue>();
    catalogue->add_parts(TomlSection::parse(catalogue_toml, "the built-in catalogue"), "");
    return catalogue;
  }();
  if (user_file.empty()) {
    return built_in;
  }
  auto catalogue = std::make_shared<HardwareCatalogue>(*built_in);
  catalogue->add_parts(TomlSection::load(user_file), user_file.filename());
  return catalogue;
}

void HardwareCatalogue::add_parts(const TomlSection& root, const std::string& user_file) {
  root.require_known_keys({"gpu", "cpu"});
  if (root.list_keys().empty()) {
    throw_input_error(root.format_location(), "expected one or more [[gpu]] or [[cpu]] tables");
  }
  for (const DeviceKind kind : {DeviceKind::gpu, DeviceKind::cpu}) {
    const std::string key = results::get_kind_name(kind);
    if (!root.contains(key)) {
      continue;
    }
    const std::vector<TomlSection> sections = root.get_sections(key);
    if (sections.size() > max_parts) {
      throw_input_error(root.format_location(key),
                        std::format("more than the limit of {} parts", max_parts));
    }
    for (const TomlSection& section : sections) {
      add_part(section, kind, user_file);
    }
  }
}

void HardwareCatalogue::add_part(const TomlSection& section, DeviceKind kind,
                                 const std::string& user_file) {
  const auto find_entry = [&](const ModelName& name) {
    return std::ranges::find_if(entries_, [&](const Entry& entry) {
      return entry.part.kind == kind && entry.has_name(name);
    });
  };
  const std::string name = section.get_required_string("name");
  auto entry = find_entry(ModelName(name));
  if (entry == entries_.end()) {
    entry = entries_.emplace(entry);
    entry->part.kind = kind;
    entry->part.name = name;
  } else if (entry->part.user_file == user_file) {
    throw_input_error(section.format_location("name"),
                      std::format("'{}' is defined twice", entry->part.name));
  }
  Part& part = entry->part;
  part.user_file = user_file;
  read_part(section, part);

  std::vector<std::string> spellings = part.aliases;
  spellings.push_back(part.name);
  entry->names.clear();
  for (const std::string& spelling : spellings) {
    const ModelName model(spelling);
    if (model.get_key().empty()) {
      throw_input_error(section.format_location(),
                        std::format("'{}' contains no model name", spelling));
    }
    if (const auto other = find_entry(model); other != entries_.end() && other != entry) {
      throw_input_error(section.format_location("aliases"),
                        std::format("'{}' is already a name of '{}'", spelling, other->part.name));
    }
    entry->words.insert_range(model.get_words());
    entry->names.push_back(model);
  }
  if (part.memory_gib) {
    entry->words.insert(std::format("{}gb", *part.memory_gib));
  }
}

std::vector<const Part*> HardwareCatalogue::get_parts() const {
  return find_candidates("", std::nullopt);
}

// A name may omit words before the model number, but none after it: "H200" is not "H200 NVL", even
// if the catalogue has no other H200.
const Part* HardwareCatalogue::find(std::string_view name, std::optional<DeviceKind> kind) const {
  const ModelName query(name);
  const auto is_fully_specified = [&](const ModelName& known) {
    const std::vector<std::string> model = known.get_model_words();
    return !model.empty() && std::ranges::all_of(model, [&](const std::string& word) {
      return std::ranges::contains(query.get_words(), word);
    });
  };
  std::vector<const Part*> matches;
  for (const Entry& entry : entries_) {
    if (has_kind(entry.part, kind) && entry.has_name(query)) {
      return &entry.part;
    }
    if (has_kind(entry.part, kind) && entry.contains_words(query) &&
        std::ranges::any_of(entry.names, is_fully_specified)) {
      matches.push_back(&entry.part);
    }
  }
  return matches.size() == 1 ? matches.front() : nullptr;
}

std::vector<const Part*> HardwareCatalogue::find_candidates(std::string_view name,
                                                            std::optional<DeviceKind> kind) const {
  const ModelName query(name);
  // A vendor name alone has no words, and selects that vendor's parts.
  const std::string vendor = query.get_words().empty() ? to_lower_case(name) : "";
  std::vector<const Part*> found;
  for (const Entry& entry : entries_) {
    if (has_kind(entry.part, kind) && entry.contains_words(query) &&
        to_lower_case(entry.part.name).contains(vendor)) {
      found.push_back(&entry.part);
    }
  }
  return found;
}

std::string HardwareCatalogue::describe_lookup_failure(std::string_view name,
                                                       std::optional<DeviceKind> kind) const {
  const ModelName query(name.substr(0, max_name_bytes));
  std::vector<const Part*> suggestions = find_candidates(name, kind);
  const bool is_ambiguous = suggestions.size() > 1;
  if (const std::vector<std::string> model = query.get_model_words();
      suggestions.empty() && !model.empty()) {
    suggestions = find_candidates(model.front(), kind);
  }
  if (suggestions.empty()) {
    std::vector<std::string> keys;
    for (const Entry& entry : entries_) {
      if (has_kind(entry.part, kind)) {
        std::ranges::transform(entry.names, std::back_inserter(keys), &ModelName::get_key);
      }
    }
    // A different first letter is a different product line, not a typo: L40 and K40.
    std::erase_if(keys,
                  [&](const std::string& key) { return !query.get_key().starts_with(key[0]); });
    if (const Part* nearest = find(find_nearest_name(query.get_key(), keys), kind)) {
      suggestions = {nearest};
    }
  }
  std::vector<std::string> names(std::min(suggestions.size(), max_suggestions));
  for (std::size_t i = 0; i < names.size(); ++i) {
    names[i] = "'" + suggestions[i]->name + "'";
  }
  if (suggestions.size() > max_suggestions) {
    names.emplace_back("another");
  }
  return std::format("'{}' {} the hardware catalogue.{}", name.substr(0, max_name_bytes),
                     is_ambiguous ? "fits several parts in" : "is not in",
                     names.empty() ? "" : std::format(" Did you mean {}?", join(names, " or ")));
}

}  // namespace flopworth::analysis
