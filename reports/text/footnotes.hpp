// Numbered notes under a table, for text that is too long for a cell.
#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "common/formatting.hpp"

namespace flopworth::reports {

class Footnotes {
 public:
  // Returns the marker of `note`, such as "[1]". Equal notes share a marker.
  std::string add_note(const std::string& note) {
    const auto [entry, is_new] =
        markers_.try_emplace(note, "[" + std::to_string(markers_.size() + 1) + "]");
    if (is_new) {
      text_ += wrap_paragraph(note, "  " + entry->second + " ");
    }
    return entry->second;
  }

  // The notes after an empty line, or "" if there are none.
  std::string render() const { return text_.empty() ? "" : "\n" + text_; }

 private:
  std::map<std::string, std::string> markers_;
  std::string text_;
};

}  // namespace flopworth::reports
