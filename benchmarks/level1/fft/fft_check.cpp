// Checks every transform of a batch against the definition of the DFT, in linear time.
#include "benchmarks/level1/fft/fft_probe.hpp"

namespace flopworth::benchmarks::fft {

// Transforms are assigned to bin_count probe bins round-robin. In a batch smaller than that, each
// transform is probed at several bins.
template <typename T>
void check_output(const Job& job, std::span<T> input, std::span<T> output) {
  constexpr std::uint64_t bin_count = 16;
  std::vector<DftProbe> input_probes;
  std::vector<DftProbe> output_probes;
  for (std::uint64_t i = 0; i < bin_count; ++i) {
    const std::uint64_t bin = get_probe_bin(i, job.length);
    input_probes.emplace_back(job.length, bin, job.is_inverse);
    output_probes.emplace_back(job.length, bin, !job.is_inverse);
  }
  backends::parallel_for(std::max(job.batch_size, bin_count), 1, [&](backends::IndexRange range) {
    for (std::uint64_t task = range.begin; task < range.end; ++task) {
      const std::uint64_t index = task % job.batch_size;
      const T* const transform_input = &input[2 * job.length * index];
      const T* const transform_output = &output[2 * job.length * index];
      const std::uint64_t bin = get_probe_bin(task % bin_count, job.length);
      check_probe(
          {.input_sums = input_probes[task % bin_count].sum_terms(transform_input, {0, job.length}),
           .output_sums =
               output_probes[task % bin_count].sum_terms(transform_output, {0, job.length}),
           .input = {transform_input[2 * bin], transform_input[2 * bin + 1]},
           .output = {transform_output[2 * bin], transform_output[2 * bin + 1]}},
          job.length, index, epsilon<T>);
    }
  });
}

template void check_output(const Job&, std::span<float>, std::span<float>);
template void check_output(const Job&, std::span<double>, std::span<double>);

}  // namespace flopworth::benchmarks::fft
