// The elementwise operations between the matrix products, on the CPU.
#include "benchmarks/level1/neural_net/neural_net.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/level1/neural_net/neural_net_cpu.cpp"
#include <hwy/foreach_target.h>

#include "benchmarks/framework/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {
namespace {

template <typename T>
void transpose_rows(const neural_net::ElementwiseJob& job, backends::IndexRange rows) {
  const Tag<T> tag;
  for (std::uint64_t top = rows.begin; top < rows.end; top += lanes<T>) {
    for (std::uint64_t left = 0; left < job.side; left += lanes<T>) {
      std::array<Vector<T>, lanes<T>> square;
      FLOPWORTH_UNROLL
      for (std::size_t i = 0; i < lanes<T>; ++i) {
        square[i] = hn::Load(tag, job.operand.as<T>() + (left + i) * job.side + top);
      }
      transpose_square(tag, square);
      FLOPWORTH_UNROLL
      for (std::size_t i = 0; i < lanes<T>; ++i) {
        hn::Store(square[i], tag, job.values.as<T>() + (top + i) * job.side + left);
      }
    }
  }
}

template <typename T>
void apply_elementwise(const neural_net::ElementwiseJob& job, backends::IndexRange range) {
  using neural_net::ElementwiseOperation;
  const Tag<T> tag;
  const auto one = hn::Set(tag, 1);
  const auto learning_rate = hn::Set(tag, static_cast<T>(job.learning_rate));
  T* const values = job.values.as<T>();
  const T* const operands = job.operand.as<T>();
  const ElementwiseOperation operation = job.operation;
  for (std::uint64_t index = range.begin; index < range.end; index += lanes<T>) {
    auto value = hn::Load(tag, values + index);
    if (operation == ElementwiseOperation::activate) {
      value /= one + hn::Abs(value);
    } else if (operation == ElementwiseOperation::subtract) {
      value = learning_rate * (hn::Load(tag, operands + index) - value);
    } else {
      const auto derivative_root = one - hn::Abs(hn::Load(tag, operands + index));
      value *= derivative_root * derivative_root;
    }
    hn::Store(value, tag, values + index);
  }
}

backends::LaunchFunction bind_step(backends::Precision precision,
                                   const neural_net::ElementwiseJob& job) {
  return backends::dispatch_precision(precision, [&]<typename T>(T) -> backends::LaunchFunction {
    if (job.operation == neural_net::ElementwiseOperation::transpose) {
      return [job] {
        backends::parallel_for(job.side, 16,
                               [&](backends::IndexRange rows) { transpose_rows<T>(job, rows); });
      };
    }
    return [job] {
      backends::parallel_for(job.count, 4096,
                             [&](backends::IndexRange range) { apply_elementwise<T>(job, range); });
    };
  });
}

}  // namespace
}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flopworth::benchmarks {
HWY_EXPORT(bind_step);
backends::LaunchFunction neural_net::bind_cpu(backends::Precision precision,
                                              const ElementwiseJob& job) {
  return HWY_DYNAMIC_DISPATCH(bind_step)(precision, job);
}
}  // namespace flopworth::benchmarks
#endif
