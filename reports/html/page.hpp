// Renders a document as one self-contained HTML file, with all text escaped.
#pragma once

#include <string>
#include <string_view>

#include "common/formatting.hpp"
#include "reports/document/document.hpp"

namespace flopworth::reports::html {

// Long tables, lists and charts are truncated with a note, so that any page opens quickly.
std::string render_html(Document document);

// The JSON that page.js draws.
std::string serialize_chart(const BarChart& chart);
std::string serialize_chart(const Plot& plot);

// Replaces control characters and line breaks, and truncates text longer than any real sentence.
inline std::string sanitize_text(std::string_view text) { return truncate_line(text, 4000); }

}  // namespace flopworth::reports::html
