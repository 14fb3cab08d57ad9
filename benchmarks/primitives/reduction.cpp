#include "benchmarks/primitives/reduction.hpp"

#include <bit>

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/primitives/parallel_sum.hpp"
#include "benchmarks/primitives/reduction.kernel.hpp"

namespace flopworth::benchmarks::reduction {

// With random signs, a sum would have to exceed 12 standard deviations to be inexact.
template <typename T>
void quantize_to_integers(std::span<T> values, std::uint64_t term_count) {
  const int headroom = (std::bit_width(term_count) + 1) / 2 + 3;
  const T scale = std::ldexp(T{1}, std::max(1, std::numeric_limits<T>::digits - headroom));
  backends::parallel_for(values.size(), 4096, [=](backends::IndexRange range) {
    for (T& value : values.subspan(range.begin, range.size())) {
      value = static_cast<T>(static_cast<std::int64_t>(value * scale)) + std::copysign(T{1}, value);
    }
  });
}

template <typename T>
double compute_exact_sum(std::span<T> values) {
  return static_cast<double>(sum_in_parallel<std::int64_t>(
      values.size(), [=](std::uint64_t i) { return static_cast<std::int64_t>(values[i]); }));
}

template void quantize_to_integers(std::span<float>, std::uint64_t);
template void quantize_to_integers(std::span<double>, std::uint64_t);
template double compute_exact_sum(std::span<float>);
template double compute_exact_sum(std::span<double>);

std::vector<KernelConfig> list_streaming_configs() {
  return concatenate_configs(
      {{{KernelTarget::native, {{"STREAMS", 1}}},
        {KernelTarget::native, {{"STREAMS", 2}}},
        {KernelTarget::native, {{"STREAMS", 4}}},
        {KernelTarget::native, {{"STREAMS", 8}}}},
       list_gpu_configs(
           {"GROUP_SIZE", "STREAMS", "STEPS"},
           {{256, 4, 1}, {256, 1, 1}, {128, 2, 1}, {1024, 1, 1}, {512, 4, 4}, {256, 4, 8}}),
       // These STEPS avoid power-of-two distances between streams, which would share cache sets.
       {{KernelTarget::opencl_cpu, {{"STREAMS", 2}, {"STEPS", 4104}}},
        {KernelTarget::opencl_cpu, {{"STREAMS", 8}, {"STEPS", 1032}}}}});
}

std::uint64_t count_tiles(const KernelConfig& config, std::uint64_t n) {
  return divide_round_up(
      n, config["GROUP_SIZE"] * config["STREAMS"] * config["STEPS"] * config["WIDTH"]);
}

// Each launch reduces every tile to one value, until one value remains.
backends::LaunchFunction bind_device(const Workspace& workspace, const Job& job,
                                     const KernelConfig& config) {
  std::vector<backends::LaunchFunction> launches;
  backends::Buffer source = job.values;
  std::uint64_t count = job.n;
  do {
    const std::uint64_t tile_count = count_tiles(config, count);
    const backends::Buffer destination =
        tile_count > 1 ? workspace.get_device().allocate(
                             tile_count * backends::get_precision_bytes(job.precision))
                       : job.sum;
    launches.push_back(workspace.bind_kernel(reduction_kernel, "sum_tiles", config, tile_count,
                                             {source, destination, count}));
    source = destination;
    count = tile_count;
  } while (count > 1);
  return chain_launches(launches);
}

template <typename T>
Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const auto values = workspace.create_random_input<T>(
      problem.n, Paging::pinned,
      [](std::span<T> elements) { quantize_to_integers(elements, elements.size()); });
  const auto sum = workspace.create_output<T>(1);
  const Job job{problem.precision, values.device, sum.device, problem.n};
  return {
      .bind_cpu = std::bind_front(bind_cpu, job),
      .bind_device = std::bind_front(bind_device, std::cref(workspace), job),
      .bind_library =
          [=](backends::Library& library) { return backends::bind_library(library, job); },
      .check =
          [=] { expect_near("sum", 0, sum.values()[0], compute_exact_sum(values.values()), 0); }};
}

template Experiment prepare_experiment<float>(Workspace&, const Problem&);
template Experiment prepare_experiment<double>(Workspace&, const Problem&);

}  // namespace flopworth::benchmarks::reduction
