// FFTs through VkFFT, which generates and compiles an OpenCL kernel for each plan.

#include <format>
#include <memory>

#include "backends/interface/library.hpp"
#include "backends/opencl/opencl.hpp"

#define VKFFT_BACKEND 3
#include <vkFFT.h>

namespace flopworth::backends {
namespace {

void check(VkFFTResult result) {
  if (result == VKFFT_ERROR_UNSUPPORTED_RADIX || result == VKFFT_ERROR_UNSUPPORTED_FFT_LENGTH) {
    throw Unsupported("VkFFT has no plan for this length");
  }
  if (result != VKFFT_SUCCESS) {
    throw std::runtime_error(std::format("VkFFT failed with error {}", static_cast<int>(result)));
  }
}

// VkFFT stores pointers to the handles and sizes, so this class owns them and is immovable.
class Plan {
 public:
  Plan(cl_command_queue queue, const FourierTransform& transform)
      : transform_(transform),
        queue_(queue, true),
        device_(queue_.getInfo<CL_QUEUE_DEVICE>()),
        context_(queue_.getInfo<CL_QUEUE_CONTEXT>()),
        input_(transform.input.as<_cl_mem>()),
        output_(transform.output.as<_cl_mem>()),
        size_bytes_(transform.input.size_bytes) {
    VkFFTConfiguration configuration{};
    configuration.FFTdim = 1;
    configuration.size[0] = transform.length;
    configuration.numberBatches = transform.batch_size;
    configuration.doublePrecision = transform.precision == Precision::fp64 ? 1 : 0;
    configuration.device = &device_();
    configuration.context = &context_();
    configuration.isInputFormatted = 1;  // out of place
    configuration.inputBuffer = &input_;
    configuration.inputBufferSize = &size_bytes_;
    configuration.buffer = &output_;
    configuration.bufferSize = &size_bytes_;
    (transform.is_inverse ? configuration.makeInversePlanOnly : configuration.makeForwardPlanOnly) =
        1;
    check(opencl::retry_build(VKFFT_ERROR_FAILED_TO_COMPILE_PROGRAM, [&] {
      application_ = {};
      return initializeVkFFT(&application_, configuration);
    }));
  }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() { deleteVkFFT(&application_); }

  void run() {
    VkFFTLaunchParams launch{};
    launch.commandQueue = &queue_();
    check(VkFFTAppend(&application_, transform_.is_inverse ? 1 : -1, &launch));
  }

 private:
  FourierTransform transform_;
  cl::CommandQueue queue_;
  cl::Device device_;
  cl::Context context_;
  cl_mem input_;
  cl_mem output_;
  std::uint64_t size_bytes_;
  VkFFTApplication application_{};
};

class Vkfft final : public OperationLibrary<FourierTransform> {
 public:
  explicit Vkfft(Device& device) : device_(device) {}

  std::string get_version() const override {
    const int number = VkFFTGetVersion();
    return std::format("VkFFT {}.{}.{}", number / 10000, number / 100 % 100, number % 100);
  }

  LaunchFunction bind(const FourierTransform& transform) override {
    auto* const queue = static_cast<cl_command_queue>(device_.get_native_queue());
    return [plan = std::make_shared<Plan>(queue, transform)] { plan->run(); };
  }

 private:
  Device& device_;
};

}  // namespace

Library* flopworth_open_library(Device& device, const std::string& /*variant*/) {
  return new Vkfft(device);
}

}  // namespace flopworth::backends
