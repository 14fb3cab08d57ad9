#include "backends/host/affinity.hpp"

#include <sched.h>

#include <array>

namespace flopworth::backends {
namespace {

// Linux supports up to 8192 processors; one cpu_set_t holds 1024.
using Mask = std::array<cpu_set_t, 8>;

std::vector<unsigned> list_processors(const Mask& mask) {
  std::vector<unsigned> processors;
  for (unsigned processor = 0; processor < 8 * sizeof mask; ++processor) {
    if (CPU_ISSET_S(processor, sizeof mask, mask.data())) {
      processors.push_back(processor);
    }
  }
  return processors;
}

std::vector<unsigned> get_current_affinity() {
  Mask mask{};
  ::sched_getaffinity(0, sizeof mask, mask.data());
  return list_processors(mask);
}

constinit Mask starting_mask{};

std::vector<unsigned>& get_permitted_storage() {
  static std::vector<unsigned> processors = get_current_affinity();
  return processors;
}

}  // namespace

void save_starting_affinity() {
  ::sched_getaffinity(0, sizeof starting_mask, starting_mask.data());
}

void restore_starting_affinity() { set_permitted_processors(list_processors(starting_mask)); }

const std::vector<unsigned>& get_permitted_processors() { return get_permitted_storage(); }

void set_permitted_processors(std::span<const unsigned> processors) {
  set_affinity(processors);
  get_permitted_storage() = get_current_affinity();
}

void set_affinity(std::span<const unsigned> processors) {
  Mask mask{};
  for (const unsigned processor : processors) {
    CPU_SET_S(processor, sizeof mask, mask.data());
  }
  ::sched_setaffinity(0, sizeof mask, mask.data());  // fails without effect for an empty mask
}

ScopedAffinity::ScopedAffinity(std::span<const unsigned> processors)
    : previous_(get_current_affinity()) {
  set_affinity(processors);
}

}  // namespace flopworth::backends
