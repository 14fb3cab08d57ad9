// Reads the rank and the rank count that mpirun, srun or PALS exports before MPI starts.
#pragma once

#include <optional>

namespace flopworth::harness {

struct Launcher {
  int rank = 0;
  int rank_count = 0;  // 0 where the launcher does not export it

  bool may_have_other_ranks() const { return rank_count != 1; }
  bool has_other_ranks() const { return rank > 0 || rank_count > 1; }
};

// Returns nullopt if no launcher started this process.
std::optional<Launcher> detect_launcher();

}  // namespace flopworth::harness
