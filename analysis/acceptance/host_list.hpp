// Parses `--expect-hosts`: a host count, a list of names or a host file.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace flopworth::analysis {

struct ExpectedHosts {
  std::size_t count = 0;
  std::vector<std::string> names;  // empty if only the count is given
};

// A number, or names separated by commas, semicolons or white space, with ranges as Slurm writes
// them: "n[001-064,070],gpu1". The comments, slot counts and other settings in the host files of
// Open MPI, MPICH and Slurm are skipped. Throws BadInput.
ExpectedHosts parse_expected_hosts(std::string_view text);

// `argument` is such a text, or the path of a file that holds one.
ExpectedHosts load_expected_hosts(const std::string& argument);

}  // namespace flopworth::analysis
