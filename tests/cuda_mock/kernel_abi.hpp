// Defines the ABI between a host-compiled kernel and the mock driver. It includes no headers, so
// that kernels compile quickly.
#pragma once

namespace cuda_mock {

// The per-block limit at compute capability 8.0, and a guard region after it.
constexpr unsigned max_shared_bytes = 163 << 10;
constexpr unsigned guard_bytes = 4096;
constexpr unsigned dynamic_shared_capacity = max_shared_bytes + guard_bytes;

struct ThreadState {
  struct {
    unsigned x;
  } index, block;
  void (*barrier)(bool is_block_barrier);  // false: a warp barrier
};

// A module exports one for each kernel, as NAME_entry.
struct KernelEntry {
  void (*run)(void** arguments);
  const int* argument_bytes;  // -1 for a pointer, and 0 after the last
  unsigned launch_bound;
  ThreadState* thread;  // the module's variable; the driver sets it before resuming a thread
  char* shared_begin;
  char* shared_end;
  unsigned char* dynamic_shared;  // of dynamic_shared_capacity bytes
};

}  // namespace cuda_mock
