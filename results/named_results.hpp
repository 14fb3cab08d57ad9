// A loaded results file with the name by which messages and reports refer to it.
#pragma once

#include <string>

#include "results/results.hpp"

namespace flopworth::results {

struct NamedResults {
  std::string name;  // without its directory, since reports are shared
  const Results* results;
};

}  // namespace flopworth::results
