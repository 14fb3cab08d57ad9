#include "benchmarks/level1/sort/sort.hpp"

#include <format>
#include <utility>

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level1/sort/sort_chunks.kernel.hpp"
#include "benchmarks/level1/sort/sort_onesweep.kernel.hpp"
#include "benchmarks/primitives/parallel_sum.hpp"

namespace flopworth::benchmarks::sort {
namespace {

using Word = std::uint32_t;

std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  return {{sizing.choose_n({1 << 18, 1 << 21, 1 << 23, 1 << 24},
                           sizing.with_smaller_arrays().array_bytes / 8)}};
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t bytes = require_32_bit_count(problem.n) * sizeof(Word);
  return {.work = {.bytes = 4 * bytes, .items = problem.n},
          .array_bytes = bytes,
          .array_count = 5,
          .scratch_array_count = 7};
}

// Each value is the original index of its pair, so a stable sort leaves the pairs strictly
// ascending. Equal sums of hashes show that the output is a permutation of the input.
void check_output(std::span<Word> keys, std::span<Word> sorted_keys,
                  std::span<Word> sorted_values) {
  const auto pack_pair = [](std::uint64_t key, std::uint64_t value) { return key << 32 | value; };
  const auto hash_difference = sum_in_parallel<std::uint64_t>(keys.size(), [&](std::uint64_t i) {
    const std::uint64_t actual = pack_pair(sorted_keys[i], sorted_values[i]);
    if (i > 0 && actual <= pack_pair(sorted_keys[i - 1], sorted_values[i - 1])) {
      throw WrongResult(std::format("output pair {} (key {}, value {}) is out of order", i,
                                    sorted_keys[i], sorted_values[i]));
    }
    return mix_bits(actual) - mix_bits(pack_pair(keys[i], i));
  });
  if (hash_difference != 0) {
    throw WrongResult("the output pairs are not a permutation of the input pairs");
  }
}

// The keys and the values.
using Pairs = std::array<backends::Buffer, 2>;

// An LSD radix sort. It alternates between the output and a scratch copy, ending in the output.
backends::LaunchFunction bind_digits(
    backends::Device& device, const backends::PairSort& job, Word digit_bits,
    const std::function<backends::LaunchFunction(const Pairs& source, const Pairs& destination,
                                                 Word shift)>& bind) {
  const std::array<Pairs, 2> destinations = {
      {{job.sorted_keys, job.sorted_values},
       {device.allocate(job.keys.size_bytes), device.allocate(job.keys.size_bytes)}}};
  Pairs source = {job.keys, job.values};
  std::vector<backends::LaunchFunction> passes;
  for (Word shift = 0; shift < 32; shift += digit_bits) {
    const Pairs& destination = destinations.at((31 - shift) / digit_bits % 2);
    passes.push_back(bind(std::exchange(source, destination), destination, shift));
  }
  return chain_launches(passes);
}

backends::LaunchFunction bind_chunks(const Workspace& workspace, const backends::PairSort& job,
                                     const KernelConfig& config) {
  backends::Device& device = workspace.get_device();
  const std::uint64_t chunk_size =
      divide_round_up(job.n, std::max(1U, device.get_info().compute_units));
  const auto group_count = static_cast<Word>(divide_round_up(job.n, chunk_size));
  const backends::Buffer counts = device.allocate(group_count * sizeof(Word) << config["BITS"]);
  return bind_digits(
      device, job, config["BITS"], [&](const Pairs& source, const Pairs& destination, Word shift) {
        return chain_launches(
            {workspace.bind_kernel(sort_chunks_kernel, "count_digits", config, group_count,
                                   {source[0], counts, job.n, chunk_size, shift}),
             workspace.bind_kernel(sort_chunks_kernel, "scatter_pairs", config, group_count,
                                   {source[0], source[1], destination[0], destination[1], counts,
                                    job.n, chunk_size, group_count, shift})});
      });
}

backends::LaunchFunction bind_onesweep(const Workspace& workspace, const backends::PairSort& job,
                                       const KernelConfig& config) {
  constexpr std::uint64_t pass_count = 4;
  constexpr std::uint64_t digit_count = 256;
  backends::Device& device = workspace.get_device();
  const std::uint64_t tile_size = config["GROUP_SIZE"] * config["ITEMS"];
  // A 32-bit state holds an index into the padded array plus PREFIX_BASE, which is tile_size + 2.
  if ((job.n + 2 * tile_size + 2) >> 32 != 0) {
    throw Unsupported(
        std::format("n = {} is too large for the portable GPU sort; choose an --n below {}", job.n,
                    (1ULL << 32) - 2 * tile_size - 2));
  }
  const auto tile_count = static_cast<Word>(divide_round_up(job.n, tile_size));
  const Word counting_groups =
      std::min(tile_count, std::max(1U, device.get_info().compute_units) *
                               static_cast<Word>(config["GROUPS_PER_UNIT"]));
  const backends::Buffer states =
      device.allocate((1 + pass_count * (tile_count + 1)) * digit_count * sizeof(Word));
  KernelConfig launch_config = config;
  launch_config.set("LARGE_SHARED_BYTES", tile_size * 2 * sizeof(Word));
  const auto bind_kernel = [&](const char* name, std::uint64_t groups,
                               std::vector<backends::KernelArgument> arguments) {
    return workspace.bind_kernel(sort_onesweep_kernel, name, launch_config, groups,
                                 std::move(arguments));
  };
  return chain_launches(
      {[states, &device] { device.fill(states, 0); },
       bind_kernel("count_digits", counting_groups,
                   {job.keys, states, job.n, tile_count, counting_groups}),
       bind_kernel("scan_histograms", pass_count, {states, tile_count}),
       bind_digits(device, job, 8, [&](const Pairs& source, const Pairs& destination, Word shift) {
         return bind_kernel("scatter_pairs", tile_count,
                            {source[0], source[1], destination[0], destination[1], states, job.n,
                             tile_count, shift});
       })});
}

backends::LaunchFunction bind_device(const Workspace& workspace, const backends::PairSort& job,
                                     const KernelConfig& config) {
  return (config.target == KernelTarget::gpu ? bind_onesweep : bind_chunks)(workspace, job, config);
}

Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const std::uint64_t n = problem.n;
  const auto keys = workspace.create_indexed_input<Word>(
      n, [](std::uint64_t i) { return get_random_bits(1, i); });
  const auto values = workspace.create_indexed_input<Word>(n, std::identity());
  const auto sorted_keys = workspace.create_output<Word>(n);
  const auto sorted_values = workspace.create_output<Word>(n);
  const backends::PairSort job{keys.device, values.device, sorted_keys.device, sorted_values.device,
                               n};
  return {
      .bind_cpu = [=](const KernelConfig&) { return bind_cpu(job); },
      .bind_device = std::bind_front(bind_device, std::cref(workspace), job),
      .bind_library =
          [=](backends::Library& library) { return backends::bind_library(library, job); },
      .check = [=] { check_output(keys.values(), sorted_keys.values(), sorted_values.values()); }};
}

}  // namespace

Benchmark declare_benchmark() {
  return {
      .name = "sort",
      .level = 1,
      .summary =
          "A stable sort of random 32-bit keys with 32-bit values, from unsorted input each time",
      .work_description = "n key-value pairs",
      .unit = unit::gigakeys,
      .cases = {"pairs"},
      .depends_on_precision = false,
      .memory_bound = true,
      .study_n = 1 << 25,
      .configs = concatenate_configs(
          {{{KernelTarget::native}},
           list_gpu_configs({"GROUP_SIZE", "ITEMS", "GROUPS_PER_UNIT", "BALLOT"},
                            {{256, 12, 3, 0},
                             {256, 16, 3, 1},
                             {256, 8, 4, 1},
                             {256, 16, 3, 0},
                             {256, 24, 2, 0},
                             {256, 22, 3, 1},
                             {384, 16, 2, 0},
                             {512, 12, 2, 1}}),
           {{KernelTarget::opencl_cpu, {{"BITS", 8}}},
            {KernelTarget::opencl_cpu, {{"BITS", 11}}}}}),
      .list_sizes = list_sizes,
      .get_requirements = get_requirements,
      .prepare_fp32 = prepare_experiment};
}

}  // namespace flopworth::benchmarks::sort
