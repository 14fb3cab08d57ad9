// Maps the header of a quotes table to the known columns and their units.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/purchase/input/quotes.hpp"
#include "common/input/number_reader.hpp"
#include "common/input/spreadsheet.hpp"

namespace flopworth::analysis {

struct NumberColumn {
  std::string_view name;
  std::optional<double> Quote::* field;
  NumberFormat format;
};

// The ranges run from a small card to a whole rack that is sold as one node. Money is in any
// currency, so it is checked against the table's other amounts instead.
inline constexpr std::array<NumberColumn, 12> number_columns{{
    {"price", &Quote::price, {Quantity::money, {0, 1e15}}},
    {"price_per_hour", &Quote::price_per_hour, {Quantity::money_per_hour, {1e-6, 1e12}}},
    {"support_per_year", &Quote::support_per_year, {Quantity::money_per_year, {0, 1e15}}},
    {"porting_cost", &Quote::porting_cost, {Quantity::money, {0, 1e15}}},
    {"idle_watts", &Quote::idle_watts, {Quantity::watts, {3, 300'000}, true}},
    {"load_watts", &Quote::load_watts, {Quantity::watts, {15, 300'000}, true}},
    {"lifetime_years", &Quote::lifetime_years, {Quantity::years, plausible_lifetime_years}},
    {"rack_units", &Quote::rack_units, {Quantity::rack_units, {0, 200}}},
    {"max_nodes", &Quote::max_nodes, {Quantity::count, {0, 1e9}}},
    {"sockets", &Quote::sockets, {Quantity::count, {1, 128}}},
    {"gpus", &Quote::gpus, {Quantity::count, {0, 1024}}},
    {"network_gbps", &Quote::network_gbps, {Quantity::gigabits, {0.1, 60'000}, true}},
}};

// "-", "n/a", "none" or a spreadsheet's accounting zero "$ -", which mean an empty cell.
bool is_placeholder(std::string_view cell);

class QuoteColumns {
 public:
  // Throws BadInput, naming `location`.
  QuoteColumns(const SheetRow& header, const std::string& location);

  // Empty for a placeholder, and for a column that the table or the row lacks.
  std::string_view get_cell(const SheetRow& row, std::string_view column) const;
  std::string_view get_raw_cell(const SheetRow& row, std::string_view column) const;
  std::optional<std::size_t> find_index(std::string_view column) const;
  const std::string& get_unit(std::string_view column) const;

  // If `row` contains only units, assigns them to their columns and returns true.
  bool read_units_row(const SheetRow& row);

  // A sentence for each column that is ignored.
  const std::vector<std::string>& get_notes() const { return notes_; }

 private:
  struct Position {
    std::size_t index;
    std::string unit;
  };

  std::map<std::string, Position, std::less<>> positions_;
  std::vector<std::string> notes_;
};

}  // namespace flopworth::analysis
