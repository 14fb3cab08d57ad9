// A mock of the CUDA driver, with two simulated GPUs. It has only the calls that flopworth makes,
// and is as strict as CUDA: the host cannot read device memory, every call needs the correct
// current context, enqueued work runs only on synchronization, and a kernel failure is a sticky
// error.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <functional>
#include <list>

struct CUctx_st {
  int reference_count = 0;
  CUresult sticky_error = CUDA_SUCCESS;
  std::size_t used_bytes = 0;
  std::list<CUstream_st*> streams;
};

struct CUstream_st {
  CUcontext context;
  std::list<std::function<CUresult()>> queue;
};

namespace cuda_mock {

inline constexpr std::size_t memory_bytes = std::size_t{2} << 30;

// Returns the compute capability as 10 * major + minor: CUDA_MOCK_ARCHITECTURE, or else 80.
int get_architecture();

CUcontext get_current_context();

// Returns success if there is a current context without a sticky error that equals `owner`, if set.
CUresult get_context_status(CUcontext owner = nullptr);

CUresult enqueue(CUstream stream, std::function<CUresult()> work);
CUresult drain_stream(CUstream stream);

// Translates a device address range of the current context to its host storage. Returns null unless
// the range is within one allocation.
void* resolve_address(const void* address, std::size_t bytes);

}  // namespace cuda_mock
