// FFTs through cuFFT.
#include <cufft.h>

#include <format>
#include <memory>
#include <utility>

#include "backends/cuda/vendor_library.hpp"

namespace flopworth::backends {
namespace {

class Cufft final : public cuda::VendorLibrary<cufftResult>,
                    public OperationLibrary<FourierTransform> {
 public:
  explicit Cufft(Device& device) : VendorLibrary(device, "cuFFT", "cufft") {}

  LaunchFunction bind(const FourierTransform& transform) override {
    return transform.precision == Precision::fp32
               ? bind_transform<cufftComplex>(LIBRARY_FUNCTION(cufftExecC2C), CUFFT_C2C, transform)
               : bind_transform<cufftDoubleComplex>(LIBRARY_FUNCTION(cufftExecZ2Z), CUFFT_Z2Z,
                                                    transform);
  }

 private:
  template <typename Complex, typename Execute>
  LaunchFunction bind_transform(Execute* execute, cufftType type,
                                const FourierTransform& transform) {
    auto* const stream = get_stream();
    cufftHandle plan = 0;
    CALL_CHECKED(cufftCreate, &plan);
    const std::shared_ptr<void> owner(
        nullptr, [plan, destroy = LIBRARY_FUNCTION(cufftDestroy)](void*) { destroy(plan); });
    auto length = static_cast<long long>(transform.length);
    std::size_t scratch_bytes = 0;
    // Null layouts mean contiguous transforms, and the strides are then ignored.
    CALL_CHECKED(cufftMakePlanMany64, plan, 1, &length, nullptr, 1, length, nullptr, 1, length,
                 type, static_cast<long long>(transform.batch_size), &scratch_bytes);
    CALL_CHECKED(cufftSetStream, plan, stream);
    return [this, execute, plan, owner, transform] {
      get_gpu().activate_context();
      check(execute(plan, transform.input.as<Complex>(), transform.output.as<Complex>(),
                    transform.is_inverse ? CUFFT_INVERSE : CUFFT_FORWARD),
            "cufftExec");
    };
  }

  void check(cufftResult status, const char* call) const override {
    if (status == CUFFT_INVALID_SIZE || status == CUFFT_NOT_SUPPORTED) {
      throw Unsupported("cuFFT has no plan for this length and batch size");
    }
    if (status != CUFFT_SUCCESS) {
      throw std::runtime_error(
          std::format("{} failed with cuFFT error {}", call, std::to_underlying(status)));
    }
  }
};

}  // namespace

Library* flopworth_open_library(Device& device, const std::string& /*variant*/) {
  return new Cufft(device);
}

}  // namespace flopworth::backends
