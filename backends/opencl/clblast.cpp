// Matrix products through CLBlast.
#include <clblast.h>

#include <format>

#include "backends/interface/library.hpp"
#include "backends/opencl/opencl.hpp"

namespace flopworth::backends {
namespace {

void check(clblast::StatusCode status) {
  using enum clblast::StatusCode;
  const int code = static_cast<int>(status);
  if (status == kInvalidLocalThreadsTotal || status == kInvalidLocalThreadsDim ||
      status == kInvalidLocalMemUsage || status == kNoDoublePrecision) {
    throw Unsupported(
        std::format("CLBlast's kernel exceeds the device's limits (status {})", code));
  }
  if (status != kSuccess) {
    throw std::runtime_error(std::format("CLBlast failed with status {}", code));
  }
}

class Clblast final : public OperationLibrary<MatrixProduct> {
 public:
  explicit Clblast(Device& device) : device_(device) {}

  std::string get_version() const override { return "CLBlast " CLBLAST_VERSION_TEXT; }

  LaunchFunction bind(const MatrixProduct& product) override {
    // CLBlast's kernels use int indices.
    to_library_int(std::max(product.row_count, product.depth) *
                   std::max(product.column_count, product.depth));
    return dispatch_precision(product.precision,
                              [&]<typename T>(T) { return bind_gemm<T>(product); });
  }

 private:
  template <typename T>
  LaunchFunction bind_gemm(const MatrixProduct& product) {
    constexpr auto layout = clblast::Layout::kRowMajor;
    constexpr auto no_transpose = clblast::Transpose::kNo;
    const auto b_transpose = product.transpose_b ? clblast::Transpose::kYes : no_transpose;
    const std::size_t m = product.row_count;
    const std::size_t n = product.column_count;
    const std::size_t k = product.depth;
    auto* queue = static_cast<cl_command_queue>(device_.get_native_queue());
    // Without this buffer, CLBlast would allocate one inside every timed call.
    std::size_t scratch_bytes = 0;
    check(clblast::GemmTempBufferSize<T>(layout, no_transpose, b_transpose, m, n, k, 0, k, 0,
                                         product.get_b_pitch(), 0, n, &queue, scratch_bytes));
    const Buffer scratch = scratch_bytes > 0 ? device_.allocate(scratch_bytes) : Buffer{};
    return [=]() mutable {
      check(opencl::retry_build(clblast::StatusCode::kOpenCLBuildProgramFailure, [&] {
        return clblast::Gemm<T>(
            layout, no_transpose, b_transpose, m, n, k, T{1}, product.a.as<_cl_mem>(), 0, k,
            product.b.as<_cl_mem>(), 0, product.get_b_pitch(), T(product.accumulate ? 1 : 0),
            product.c.as<_cl_mem>(), 0, n, &queue, nullptr, scratch.as<_cl_mem>());
      }));
    };
  }

  Device& device_;
};

}  // namespace

Library* flopworth_open_library(Device& device, const std::string& /*variant*/) {
  return new Clblast(device);
}

}  // namespace flopworth::backends
