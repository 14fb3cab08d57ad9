// Loads the quotes table, which has one row per purchase option.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/input/input_error.hpp"

namespace flopworth::analysis {

class HardwareCatalogue;

// A larger value is probably in months.
inline constexpr ValueRange plausible_lifetime_years{0.1, 20};

// An empty cell is an absent value or an empty string. Counts are whole numbers.
struct Quote {
  std::string option;
  std::string location;  // "quotes.csv, line 3", for messages
  std::optional<double> price;
  std::optional<double> price_per_hour;
  std::optional<double> support_per_year;
  std::optional<double> porting_cost;
  std::optional<double> idle_watts;
  std::optional<double> load_watts;
  std::optional<double> lifetime_years;
  std::optional<double> rack_units;
  std::optional<double> max_nodes;
  std::optional<double> sockets;
  std::optional<double> gpus;
  std::optional<double> network_gbps;
  std::string cpu;
  std::string gpu;
  std::string vendor;
  std::string valid_until;                    // in ISO format if the cell is unambiguous
  std::optional<bool> is_expired;             // absent if the date is missing or ambiguous
  std::optional<std::size_t> upgraded_index;  // the option whose nodes receive this part
  std::vector<std::filesystem::path> results_paths;
  // Set by load_study, to look up `cpu` and `gpu`. If it is null, nothing is projected.
  std::shared_ptr<const HardwareCatalogue> catalogue;
};

struct Quotes {
  std::filesystem::path path;
  std::vector<Quote> rows;
  std::string currency;            // as written in the cells, or empty
  std::vector<std::string> notes;  // the rows and columns that were skipped

  std::map<std::string, std::size_t> index_by_name;  // in lower case

  // Ignores letter case. Throws BadInput, naming `location`.
  std::size_t find_option_index(std::string_view option, std::string_view location) const;
};

// A row whose name is among `known_options` is never skipped as a heading or a total. Throws
// BadInput, naming the file, the line, the column and the cause.
Quotes load_quotes(const std::filesystem::path& path,
                   const std::vector<std::string>& known_options = {});

}  // namespace flopworth::analysis
