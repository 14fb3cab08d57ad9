#include "harness/common/launcher.hpp"

#include <array>
#include <cstdlib>

namespace flopworth::harness {
namespace {

struct LauncherVariables {
  const char* rank;
  const char* rank_count;  // null if there is none
};

// In order of priority. Slurm's variables remain set under another launcher inside a Slurm job.
constexpr std::array<LauncherVariables, 6> launcher_variables{{
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"PALS_RANKID", nullptr},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    {"PMIX_RANK", nullptr},
    {"PMI_RANK", nullptr},
}};

int read_integer_variable(const char* name) {
  const char* value = name != nullptr ? std::getenv(name) : nullptr;
  return value != nullptr ? std::atoi(value) : 0;
}

}  // namespace

std::optional<Launcher> detect_launcher() {
  for (const auto& [rank, rank_count] : launcher_variables) {
    if (std::getenv(rank_count != nullptr ? rank_count : rank) != nullptr) {
      return Launcher{read_integer_variable(rank), read_integer_variable(rank_count)};
    }
  }
  return std::nullopt;
}

}  // namespace flopworth::harness
