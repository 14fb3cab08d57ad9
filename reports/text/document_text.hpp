// Renders blocks of the document model as terminal text and as Markdown.
#pragma once

#include <string>
#include <vector>

#include "reports/document/document.hpp"

namespace flopworth::reports {

// Control characters are replaced, so that no name can send escape sequences to a terminal.
std::string render_blocks_text(const std::vector<Block>& blocks);

// Markup in any string is escaped. Headings are of level 2.
std::string render_blocks_markdown(const std::vector<Block>& blocks);

}  // namespace flopworth::reports
