// Describes a data-centre GPU for use without hardware. The limits that affect a program's text are
// the same on every CUDA GPU.
#pragma once

#include "common/arithmetic.hpp"
#include "common/inventory.hpp"

namespace flopworth {

inline DeviceInfo describe_reference_gpu() {
  return {.host = "test",
          .id = "cuda:0",
          .backend = "cuda",
          .kind = DeviceKind::gpu,
          .compute_units = 132,
          .memory_bytes = 80 * gibibyte,
          .usable_memory_bytes = 78 * gibibyte,
          .max_allocation_bytes = 78 * gibibyte,
          .cache_bytes = 50 * mebibyte,
          .local_memory_bytes = 227 * kibibyte,
          .max_group_size = 1024,
          .vector_bytes = 16};
}

}  // namespace flopworth
