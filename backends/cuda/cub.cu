#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/version.cuh>

#include "backends/cuda/cub.hpp"

namespace flopworth::backends::cuda {

int get_cub_version() { return CUB_VERSION; }

template <typename T>
cudaError_t CubCalls<T>::sum(void* scratch, std::size_t& scratch_bytes, const T* values, T* out,
                             std::uint64_t count, cudaStream_t stream) {
  return cub::DeviceReduce::Sum(scratch, scratch_bytes, values, out, count, stream);
}

// Before CUB 2.8 the element count of a scan may be an int.
template <typename T>
cudaError_t CubCalls<T>::scan(void* scratch, std::size_t& scratch_bytes, const T* values, T* out,
                              std::uint64_t count, cudaStream_t stream) {
  return CUB_VERSION < 200800 && count > INT32_MAX
             ? cudaErrorNotSupported
             : cub::DeviceScan::InclusiveSum(scratch, scratch_bytes, values, out, count, stream);
}

cudaError_t sort_pairs(void* scratch, std::size_t& scratch_bytes, const std::uint32_t* keys,
                       const std::uint32_t* values, std::uint32_t* sorted_keys,
                       std::uint32_t* sorted_values, std::uint32_t count, cudaStream_t stream) {
  return cub::DeviceRadixSort::SortPairs(scratch, scratch_bytes, keys, sorted_keys, values,
                                         sorted_values, count, 0, 32, stream);
}

template struct CubCalls<float>;
template struct CubCalls<double>;

}  // namespace flopworth::backends::cuda
