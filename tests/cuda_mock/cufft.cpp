// A mock of cuFFT: unscaled batches of contiguous complex transforms on a stream, computed by FFTW.
#include <cufft.h>
#include <fftw3.h>

#include <algorithm>
#include <map>
#include <vector>

#include "tests/cuda_mock/driver.hpp"

namespace {

struct Plan {
  CUcontext context;
  CUstream stream = nullptr;
  cufftType type = CUFFT_C2C;
  int length = 0, batch = 0;
};

std::map<cufftHandle, Plan> plans;

// Both libraries give the forward transform the sign -1.
template <typename Real>
cufftResult enqueue_transform(cufftHandle handle, cufftType type, const void* input,
                              const void* output, int sign) {
  const Plan plan = plans.at(handle);
  const std::size_t count = 2UL * plan.length * plan.batch;
  const auto* const from =
      static_cast<const Real*>(cuda_mock::resolve_address(input, count * sizeof(Real)));
  auto* const to = static_cast<Real*>(cuda_mock::resolve_address(output, count * sizeof(Real)));
  if (plan.type != type || from == nullptr || to == nullptr ||
      plan.context != cuda_mock::get_current_context()) {
    return CUFFT_INVALID_VALUE;
  }
  const CUresult status = cuda_mock::enqueue(plan.stream, [=] {
    std::vector<double> values(from, from + count);
    auto* const points = reinterpret_cast<fftw_complex*>(values.data());
    fftw_plan host_plan =
        fftw_plan_many_dft(1, &plan.length, plan.batch, points, nullptr, 1, plan.length, points,
                           nullptr, 1, plan.length, sign, FFTW_ESTIMATE);
    fftw_execute(host_plan);
    fftw_destroy_plan(host_plan);
    std::ranges::copy(values, to);
    return CUDA_SUCCESS;
  });
  return status == CUDA_SUCCESS ? CUFFT_SUCCESS : CUFFT_EXEC_FAILED;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
cufftResult cufftCreate(cufftHandle* handle) {
  *handle = plans.empty() ? 1 : plans.rbegin()->first + 1;
  plans[*handle] = {cuda_mock::get_current_context()};
  return CUFFT_SUCCESS;
}

cufftResult cufftDestroy(cufftHandle handle) {
  return plans.erase(handle) > 0 ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN;
}

cufftResult cufftGetProperty(libraryPropertyType /*type*/, int* value) {
  *value = 0;
  return CUFFT_SUCCESS;
}

cufftResult cufftMakePlanMany64(cufftHandle handle, int rank, long long* lengths,
                                long long* input_layout, long long /*input_stride*/,
                                long long /*input_distance*/, long long* output_layout,
                                long long /*output_stride*/, long long /*output_distance*/,
                                cufftType type, long long batch, std::size_t* scratch_bytes) {
  if (rank != 1 || input_layout != nullptr || output_layout != nullptr || *lengths < 1 ||
      batch < 1) {
    return CUFFT_INVALID_VALUE;
  }
  Plan& plan = plans.at(handle);
  plan = {plan.context, plan.stream, type, static_cast<int>(*lengths), static_cast<int>(batch)};
  *scratch_bytes = 0;
  return CUFFT_SUCCESS;
}

cufftResult cufftSetStream(cufftHandle handle, cudaStream_t stream) {
  plans.at(handle).stream = stream;
  return CUFFT_SUCCESS;
}

cufftResult cufftExecC2C(cufftHandle handle, cufftComplex* input, cufftComplex* output,
                         int direction) {
  return enqueue_transform<float>(handle, CUFFT_C2C, input, output, direction);
}

cufftResult cufftExecZ2Z(cufftHandle handle, cufftDoubleComplex* input, cufftDoubleComplex* output,
                         int direction) {
  return enqueue_transform<double>(handle, CUFFT_Z2Z, input, output, direction);
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
