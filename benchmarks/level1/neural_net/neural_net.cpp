#include "benchmarks/level1/neural_net/neural_net.hpp"

#include <bit>

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level1/gemm/gemm.hpp"
#include "benchmarks/level1/gemm/matrix_vector.hpp"
#include "benchmarks/level1/neural_net/neural_net.kernel.hpp"

namespace flopworth::benchmarks::neural_net {
namespace {

// The network shrinks with the batch, so that memory traffic for the weights never dominates.
std::uint64_t get_unit_count(std::uint64_t n) {
  return std::min<std::uint64_t>(round_up(n, 16), 1024);
}

std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  const std::uint64_t max_batch_size =
      std::bit_floor(sizing.array_bytes / sizing.element_bytes / 2048);
  const bool is_small = sizing.device.kind == DeviceKind::cpu && sizing.device.compute_units <= 8;
  return {{sizing.choose_n({256, 1024, 4096, 16384},
                           std::min<std::uint64_t>(is_small ? 1024 : 8192, max_batch_size))}};
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t unit_count = get_unit_count(problem.n);
  const std::uint64_t row_bytes = unit_count * backends::get_precision_bytes(problem.precision);
  return {.work = {.flops = multiply_checked(
                       {10, unit_count, unit_count, require_32_bit_count(problem.n)}),
                   .bytes = (problem.n + 4 * unit_count) * row_bytes},
          .array_bytes = std::max(problem.n, unit_count) * row_bytes,
          .array_count = 9,
          .scratch_array_count = 15};
}

template <typename T>
class Network {
 public:
  Network(Workspace& workspace, const Problem& problem)
      : workspace_(workspace),
        precision_(problem.precision),
        n_(problem.n),
        unit_count_(get_unit_count(n_)),
        learning_rate_(static_cast<T>(1 / static_cast<double>(n_))),
        x_(workspace.create_random_input<T>(unit_count_ * n_)),
        weights_{create_weights(), create_weights()},
        updated_weights_{workspace.create_output<T>(unit_count_ * unit_count_),
                         workspace.create_output<T>(unit_count_ * unit_count_)},
        hidden_(workspace.create_device_output(x_.host.size_bytes)),
        error_(workspace.create_device_output(x_.host.size_bytes)),
        hidden_delta_(workspace.create_device_output(x_.host.size_bytes)),
        transposed_(workspace.create_device_output(updated_weights_[0].host.size_bytes)) {}

  backends::LaunchFunction bind(
      const std::function<backends::LaunchFunction(const backends::MatrixProduct&)>& multiply)
      const {
    const auto bind_product = [&](const MirroredBuffer& a, const MirroredBuffer& b,
                                  const MirroredBuffer& c) {
      return multiply(
          {precision_, unit_count_, n_, unit_count_, false, false, a.device, b.device, c.device});
    };
    const auto bind_weight_update = [&](std::size_t layer, const MirroredBuffer& a,
                                        const MirroredBuffer& b) {
      const backends::Buffer updated = updated_weights_.at(layer).device;
      return chain_launches(
          {[&device = workspace_.get_device(), updated, current = weights_.at(layer).device] {
             device.copy(updated, 0, current, 0, updated.size_bytes);
           },
           multiply({precision_, unit_count_, unit_count_, n_, true, true, a.device, b.device,
                     updated})});
    };
    return chain_launches(
        {bind_product(weights_[0], x_, hidden_),
         bind_elementwise(ElementwiseOperation::activate, hidden_, x_),
         bind_product(weights_[1], hidden_, error_),
         bind_elementwise(ElementwiseOperation::subtract, error_, x_),
         bind_weight_update(1, error_, hidden_),
         bind_elementwise(ElementwiseOperation::transpose, transposed_, weights_[1]),
         bind_product(transposed_, error_, hidden_delta_),
         bind_elementwise(ElementwiseOperation::scale_by_derivative, hidden_delta_, hidden_),
         bind_weight_update(0, hidden_delta_, x_)});
  }

  // Applies Freivalds' check to each of the five products, after inverting the elementwise
  // operation that follows it.
  void check_output() const {
    const auto hidden_copy = workspace_.template download_copy<T>(hidden_);
    const auto error_copy = workspace_.template download_copy<T>(error_);
    const auto delta_copy = workspace_.template download_copy<T>(hidden_delta_);
    const auto view = [&](const MirroredArray<T>& array) {
      return gemm::view_matrix(array.values(), unit_count_);
    };
    const auto multiply = [&](const auto& matrix, const Vector& vector) {
      return gemm::multiply_vector(matrix, unit_count_, vector);
    };
    const auto x = view(x_);
    const auto hidden = view(hidden_copy);
    const auto error = view(error_copy);
    const auto delta = view(delta_copy);
    const std::array weights = {view(weights_[0]), view(weights_[1])};
    const double tolerance = 64 * epsilon<T> * std::sqrt(n_ + unit_count_);

    const Vector by_sample = gemm::make_check_weights(n_);
    const auto pre_activation = [&](auto i, auto j) {
      return hidden(i, j) / (1 - std::abs(hidden(i, j)));
    };
    check_weighted_sums("activation", multiply(pre_activation, by_sample),
                        multiply(weights[0], multiply(x, by_sample)), tolerance);
    const auto output = [&](auto i, auto j) { return x(i, j) - error(i, j) / learning_rate_; };
    check_weighted_sums("output", multiply(output, by_sample),
                        multiply(weights[1], multiply(hidden, by_sample)), tolerance);
    const auto hidden_error = [&](auto i, auto j) {
      const double derivative_root = 1 - std::abs(hidden(i, j));
      return delta(i, j) / derivative_root / derivative_root;
    };
    check_weighted_sums(
        "hidden delta", multiply(hidden_error, by_sample),
        gemm::multiply_transposed(weights[1], unit_count_, multiply(error, by_sample)),
        learning_rate_ * tolerance);

    const Vector by_unit = gemm::make_check_weights(unit_count_);
    const auto check_update = [&](const char* label, std::size_t layer, const auto& layer_delta,
                                  const auto& layer_input) {
      const auto updated = view(updated_weights_.at(layer));
      const auto change = [&](auto i, auto j) { return updated(i, j) - weights[layer](i, j); };
      check_weighted_sums(
          label, multiply(change, by_unit),
          multiply(layer_delta, gemm::multiply_transposed(layer_input, n_, by_unit)),
          tolerance / 8);
    };
    check_update("second layer", 1, error, hidden);
    check_update("first layer", 0, delta, x);
  }

 private:
  using Vector = std::vector<double>;

  // The scale keeps each unit's pre-activation of order 1.
  MirroredArray<T> create_weights() const {
    return workspace_.template create_random_input<T>(
        unit_count_ * unit_count_, Paging::pinned,
        [unit_count = unit_count_](std::span<T> weights) {
          backends::for_each_index(weights.size(),
                                   [&, scale = static_cast<T>(2 / std::sqrt(unit_count))](auto i) {
                                     weights[i] *= scale;
                                   });
        });
  }

  backends::LaunchFunction bind_elementwise(ElementwiseOperation operation,
                                            const MirroredBuffer& values,
                                            const MirroredBuffer& operand) const {
    const ElementwiseJob job{operation,      values.device,
                             operand.device, values.device.size_bytes / sizeof(T),
                             unit_count_,    learning_rate_};
    const DeviceInfo& device = workspace_.get_device().get_info();
    if (backends::is_native(device)) {
      return bind_cpu(precision_, job);
    }
    KernelConfig config = make_untuned_config(device, sizeof(T), {{"WIDTH", 1}});
    config.values["STEPS"] =
        (device.kind == DeviceKind::cpu ? 16384 : 1024) / config.values["GROUP_SIZE"];
    return workspace_.bind_kernel(
        neural_net_kernel, "apply_elementwise", config,
        divide_round_up(job.count, config["GROUP_SIZE"] * config["STEPS"]),
        {job.values, job.operand, job.count, static_cast<std::uint32_t>(unit_count_),
         static_cast<T>(learning_rate_), static_cast<std::uint32_t>(operation)});
  }

  static void check_weighted_sums(const std::string& label, const Vector& actual,
                                  const Vector& expected, double tolerance) {
    const std::string full_label = "the weighted sum of the " + label + " of unit";
    for (std::size_t row = 0; row < actual.size(); ++row) {
      expect_near(full_label.c_str(), row, actual[row], expected[row], tolerance);
    }
  }

  Workspace& workspace_;
  backends::Precision precision_;
  std::uint64_t n_, unit_count_;
  double learning_rate_;
  MirroredArray<T> x_;
  std::array<MirroredArray<T>, 2> weights_, updated_weights_;
  MirroredBuffer hidden_, error_, hidden_delta_, transposed_;
};

template <typename T>
Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const Network<T> network(workspace, problem);
  return {.bind_cpu =
              [=](const KernelConfig&) {
                return network.bind([](const auto& product) { return gemm::bind_cpu(product); });
              },
          .bind_device =
              [=, &workspace](const KernelConfig& config) {
                return network.bind([&](const auto& product) {
                  return gemm::bind_device(workspace, product, config);
                });
              },
          .bind_library =
              [=](backends::Library& library) {
                return network.bind(
                    [&](const auto& product) { return backends::bind_library(library, product); });
              },
          .check = [=] { network.check_output(); }};
}

}  // namespace

Benchmark declare_benchmark() {
  return {
      .name = "neural-net",
      .level = 1,
      .summary = "A training step of a two-layer autoencoder: forward, backward and weight update",
      .work_description =
          "a batch of n samples and layers of u units (n rounded up to 16, at most 1024); 10 n u^2 "
          "flops, for the five matrix products",
      .unit = unit::gigaflops,
      .cases = {"train"},
      .study_n = 8192,
      .configs = gemm::declare_benchmark().configs,
      .list_sizes = list_sizes,
      .get_requirements = get_requirements,
      .prepare_fp32 = prepare_experiment<float>,
      .prepare_fp64 = prepare_experiment<double>};
}

}  // namespace flopworth::benchmarks::neural_net
