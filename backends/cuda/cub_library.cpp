// Sums, prefix sums and sorts through CUB. The CUDA runtime is linked statically, and uses the
// current context.

#include <algorithm>
#include <format>

#include "backends/cuda/cub.hpp"
#include "backends/interface/library.hpp"

namespace flopworth::backends {
namespace {

void check(cudaError_t error) {
  if (error == cudaErrorNoKernelImageForDevice || error == cudaErrorInvalidDeviceFunction) {
    throw Unsupported(
        "the CUB module has no code for this GPU; rebuild with a CUDA Toolkit that supports it");
  }
  if (error == cudaErrorNotSupported) {
    throw Unsupported("a scan of 2^31 or more elements requires CUB 2.8 or later");
  }
  if (error != cudaSuccess) {
    throw std::runtime_error(std::format("CUB failed: {}", cudaGetErrorString(error)));
  }
}

class Cub final : public OperationLibrary<Summation>,
                  public OperationLibrary<PrefixSum>,
                  public OperationLibrary<PairSort> {
 public:
  explicit Cub(Device& device) : device_(device) {
    int count = 0;
    if (const cudaError_t error = cudaGetDeviceCount(&count); error != cudaSuccess) {
      throw Unsupported(
          std::format("cannot initialize the CUDA runtime: {}", cudaGetErrorString(error)));
    }
  }

  std::string get_version() const override {
    const int number = cuda::get_cub_version();
    return std::format("CUB {}.{}.{}", number / 100000, number / 100 % 1000, number % 100);
  }

  LaunchFunction bind(const Summation& operation) override {
    return dispatch_precision(operation.precision, [&]<typename T>(T) {
      return bind_with_scratch(operation, cuda::CubCalls<T>::sum, operation.values.as<T>(),
                               operation.sum.as<T>(), operation.n);
    });
  }

  LaunchFunction bind(const PrefixSum& operation) override {
    return dispatch_precision(operation.precision, [&]<typename T>(T) {
      return bind_with_scratch(operation, cuda::CubCalls<T>::scan, operation.values.as<T>(),
                               operation.sums.as<T>(), operation.n);
    });
  }

  LaunchFunction bind(const PairSort& operation) override {
    using Word = std::uint32_t;
    return bind_with_scratch(operation, cuda::sort_pairs, operation.keys.as<Word>(),
                             operation.values.as<Word>(), operation.sorted_keys.as<Word>(),
                             operation.sorted_values.as<Word>(), static_cast<Word>(operation.n));
  }

 private:
  LaunchFunction bind_with_scratch(const auto& operation, auto* call, auto... arguments) {
    const auto run = [=, this, retained = operation](void* scratch, std::size_t scratch_bytes) {
      check(call(scratch, scratch_bytes, arguments...,
                 static_cast<cudaStream_t>(device_.get_native_queue())));
      return scratch_bytes;
    };
    const Buffer scratch = device_.allocate(std::max<std::size_t>(run(nullptr, 0), 1));
    return [=] { run(scratch.handle.get(), scratch.size_bytes); };
  }

  Device& device_;
};

}  // namespace

Library* flopworth_open_library(Device& device, const std::string& /*variant*/) {
  return new Cub(device);
}

}  // namespace flopworth::backends
