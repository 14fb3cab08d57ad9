// Reduced-precision matrix products and attention through oneDNN, which uses AMX, VNNI or BF16
// instructions.

#include <dnnl.hpp>
#include <format>

#include "backends/cpu/onednn_attention.hpp"

namespace flopworth::backends {
namespace {

using Type = dnnl::memory::data_type;
using Layout = dnnl::memory::format_tag;

class OneDnn final : public OperationLibrary<ReducedPrecisionProduct>,
                     public OperationLibrary<Attention> {
 public:
  std::string get_version() const override {
    const dnnl::version_t& number = *dnnl::version();
    return std::format("oneDNN {}.{}.{}", number.major, number.minor, number.patch);
  }

  LaunchFunction bind(const ReducedPrecisionProduct& operation) override {
    if (operation.operands == ReducedPrecision::tf32) {
      throw Unsupported("CPUs do not support TF32");
    }
    const bool is_integer = operation.operands == ReducedPrecision::int8;
    const Type operands = is_integer                                     ? Type::s8
                          : operation.operands == ReducedPrecision::bf16 ? Type::bf16
                                                                         : Type::f16;
    const auto describe_matrix = [&](const Buffer& buffer, Type type, Layout layout) {
      const dnnl::memory::dim dimension = to_library_int(operation.dimension);
      return dnnl::memory({{dimension, dimension}, type, layout}, engine_, buffer.handle.get());
    };
    const dnnl::memory a = describe_matrix(operation.a, operands, Layout::ab);
    const dnnl::memory b =
        describe_matrix(operation.b, operands, operation.transpose_b ? Layout::ba : Layout::ab);
    const dnnl::memory c =
        describe_matrix(operation.c, is_integer ? Type::s32 : Type::f32, Layout::ab);
    const auto plan = onednn::plan_product(engine_, a.get_desc(), b.get_desc(), c.get_desc());
    if (plan.get(true) == nullptr) {
      throw Unsupported("oneDNN has no vectorized implementation of this precision on this CPU");
    }
    return [=, product = dnnl::matmul(plan), stream = dnnl::stream(engine_),
            retained = operation]() mutable {
      product.execute(stream, {{DNNL_ARG_SRC, a}, {DNNL_ARG_WEIGHTS, b}, {DNNL_ARG_DST, c}});
      stream.wait();
    };
  }

  LaunchFunction bind(const Attention& attention) override {
    return onednn::bind_attention(engine_, attention);
  }

 private:
  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
};

}  // namespace

Library* flopworth_open_library(Device& /*device*/, const std::string& /*variant*/) {
  return new OneDnn;
}

}  // namespace flopworth::backends
