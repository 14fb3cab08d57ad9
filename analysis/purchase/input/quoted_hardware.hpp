// Prepares a study's quotes for projection.
#pragma once

#include "analysis/purchase/input/study.hpp"

namespace flopworth::analysis {

// Sets each quote's `catalogue`, and completes an upgrade that names only a part with the hardware
// of the upgraded node. Throws BadInput.
void resolve_quoted_hardware(Study& study);

}  // namespace flopworth::analysis
