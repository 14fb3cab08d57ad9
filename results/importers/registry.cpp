#include "results/importers/registry.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "common/names.hpp"
#include "results/importers/shoc/import.hpp"

namespace flopworth::results {
namespace {

constexpr auto importers = std::to_array<Importer>({
    {"shoc", shoc::import_results},
});

}  // namespace

std::vector<std::string> get_importer_names() {
  return importers | std::views::transform(&Importer::name) |
         std::ranges::to<std::vector<std::string>>();
}

const Importer& get_importer(std::string_view name) {
  return *std::ranges::find(importers, resolve_name("suite", name, get_importer_names()),
                            &Importer::name);
}

}  // namespace flopworth::results
