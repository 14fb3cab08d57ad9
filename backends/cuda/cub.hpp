// Declares the calls into CUB with plain types, because only nvcc can compile its templates.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace flopworth::backends::cuda {

int get_cub_version();

// With a null `scratch`, each function only sets `scratch_bytes`.
template <typename T>
struct CubCalls {
  static cudaError_t sum(void* scratch, std::size_t& scratch_bytes, const T* values, T* out,
                         std::uint64_t count, cudaStream_t stream);
  static cudaError_t scan(void* scratch, std::size_t& scratch_bytes, const T* values, T* out,
                          std::uint64_t count, cudaStream_t stream);
};

cudaError_t sort_pairs(void* scratch, std::size_t& scratch_bytes, const std::uint32_t* keys,
                       const std::uint32_t* values, std::uint32_t* sorted_keys,
                       std::uint32_t* sorted_values, std::uint32_t count, cudaStream_t stream);

}  // namespace flopworth::backends::cuda
