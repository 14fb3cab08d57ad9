// Parses a cell of SHOC's results: a value, an estimate or a failure marker.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "results/results.hpp"

namespace flopworth::results::shoc {

struct Cell {
  Status status = Status::ok;
  Origin origin = Origin::imported;
  std::optional<double> value;  // where the status is ok

  auto operator<=>(const Cell&) const = default;
};

// A table that went through a spreadsheet may have decimal commas and thousands separators.
class CellReader {
 public:
  // Call with every value cell before reading any: "0,5" shows what "726,164" means.
  void observe(std::string_view text);

  // Returns nothing for a test that was not run. Throws BadInput, naming `location`.
  std::optional<Cell> read(std::string_view text, const std::string& location) const;

 private:
  bool has_decimal_point_ = false;
  bool has_decimal_comma_ = false;
};

}  // namespace flopworth::results::shoc
