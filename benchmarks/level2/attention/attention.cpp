#include "benchmarks/level2/attention/attention.hpp"

#include <format>
#include <numeric>

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level2/attention/attention.kernel.hpp"
#include "common/float_formats.hpp"

namespace flopworth::benchmarks::attention {
namespace {

using Bf16 = std::uint16_t;

constexpr std::uint64_t head_size = backends::Attention::head_size;
constexpr std::uint64_t row_bytes = head_size * sizeof(Bf16);
// Grouped-query attention: in decoding, this many query heads share each key-value head, with one
// new token each.
constexpr std::uint64_t decode_query_count = 8;

std::uint64_t get_query_count(const Problem& problem) {
  return problem.case_name == "decode" ? decode_query_count : problem.n;
}

std::vector<ProblemSize> list_prefill_sizes(const SizingContext& sizing) {
  const bool is_cpu = sizing.device.kind == DeviceKind::cpu;
  return {{sizing.choose_n({1024, 2048, 4096, 8192}, is_cpu ? 1024 : 8192),
           is_cpu ? 2 * std::max(1U, sizing.device.compute_units) : 32}};
}

// The KV cache is far larger than the device's cache, and its heads divide evenly among the compute
// units.
std::vector<ProblemSize> list_decode_sizes(const SizingContext& sizing) {
  const std::uint64_t n = sizing.n > 0 ? sizing.n : 4096;
  SizingContext cache_sizing =
      sizing.device.kind == DeviceKind::cpu ? sizing.with_smaller_arrays() : sizing;
  cache_sizing.n = 0;
  cache_sizing.element_bytes = 2 * row_bytes;
  const std::uint64_t head_count =
      divide_round_up(cache_sizing.choose_element_count({16, 64, 256, 1024}), n);
  const std::uint64_t unit_count = std::max(1U, sizing.device.compute_units);
  return {{n, std::min<std::uint64_t>(
                  head_count < unit_count ? head_count : round_up(head_count, unit_count), 32768)}};
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t query_count = get_query_count(problem);
  const std::uint64_t flops =
      multiply_checked({4, head_size, query_count, require_32_bit_count(problem.n), problem.batch});
  return {
      .work = {.bytes = multiply_checked({2, query_count + problem.n, problem.batch, row_bytes}),
               .items = problem.case_name == "decode" ? 0 : flops},
      .array_bytes = std::max(query_count, problem.n) * problem.batch * row_bytes,
      .array_count = query_count < problem.n / 8 ? 2U : 4U,
      .scratch_array_count = 1};
}

float generate_uniform(std::uint64_t seed, std::uint64_t index) {
  return static_cast<float>(2 * get_random_fraction(seed, index) - 1);
}

// In every row of the values, column 0 is 1 and the second half is the negation of the first. Each
// output row is a convex combination of those rows, so it must have both properties too.
float generate_value(std::uint64_t index) {
  const std::uint64_t column = index % (head_size / 2);
  const float value = column == 0 ? 1 : generate_uniform(3, index / head_size * head_size + column);
  return index % head_size < head_size / 2 ? value : -value;
}

struct Arrays {
  MirroredArray<Bf16> queries, keys, values, output;
};

// BF16 has a relative rounding error of up to 2^-8. It applies to the output, and independently to
// each probability.
void check_row(const backends::Attention& job, const Arrays& arrays, std::uint64_t row) {
  const auto get_row = [](const MirroredArray<Bf16>& array, std::uint64_t index) {
    std::array<float, head_size> decoded{};
    std::ranges::transform(array.values().subspan(index * head_size, head_size), decoded.begin(),
                           decode_bf16);
    return decoded;
  };
  const auto query = get_row(arrays.queries, row);
  std::array<double, head_size> sums{};
  std::array<double, head_size> squares{};
  double total_weight = 0;
  for (std::uint64_t i = 0; i < job.key_count; ++i) {
    const std::uint64_t index = row / job.query_count * job.key_count + i;
    const auto key = get_row(arrays.keys, index);
    const auto value = get_row(arrays.values, index);
    const double weight =
        std::exp(backends::Attention::scale *
                 std::transform_reduce(query.begin(), query.end(), key.begin(), 0.0F));
    total_weight += weight;
    for (std::size_t column = 0; column < head_size; ++column) {
      const double term = weight * value[column];
      sums[column] += term;
      squares[column] += term * term;
    }
  }
  const auto actual = get_row(arrays.output, row);
  for (std::size_t column = 0; column < head_size; ++column) {
    expect_near("element", row * head_size + column, actual[column], sums[column] / total_weight,
                0x1p-7 * (std::abs(sums[column]) + 3 * std::sqrt(squares[column])) / total_weight);
  }
}

void check_output(const backends::Attention& job, const Arrays& arrays) {
  const std::span<const Bf16> output = arrays.output.values();
  backends::for_each_index(output.size(), [&](std::uint64_t i) {
    const double actual = decode_bf16(output[i]);
    const double expected = i % head_size == 0 ? 1 : -decode_bf16(output[i ^ (head_size / 2)]);
    expect_near("element", i, actual, expected, 0x1p-7 * std::abs(expected) + 1e-6);
  });
  // The sampled rows cost about 2^16 keys per thread.
  const std::uint64_t sample_count = std::max<std::uint64_t>(
      32, divide_round_up(std::uint64_t{backends::get_thread_count()} << 16, job.key_count));
  for_each_sample(job.head_count * job.query_count, sample_count,
                  [&](std::uint64_t row) { check_row(job, arrays, row); });
}

// Unfused attention: Q K', softmax, and the product with V, in batches of heads whose scores fit in
// 1 GiB.
backends::LaunchFunction bind_unfused(const Workspace& workspace, backends::Library& library,
                                      const backends::Attention& job) {
  backends::Device& device = workspace.get_device();
  const std::uint64_t pitch = round_up(job.key_count, 8);
  const std::uint64_t head_scores = job.query_count * pitch;
  const std::uint64_t budget_bytes = std::min(gibibyte, device.get_info().usable_memory_bytes / 16);
  if (head_scores * (sizeof(float) + sizeof(Bf16)) > device.get_info().usable_memory_bytes / 2) {
    throw Unsupported(
        std::format("at n = {}, the scores of one attention head need over half of the memory of "
                    "{}; choose a smaller --n",
                    job.key_count, device.get_info().id));
  }
  const std::uint64_t heads_per_batch =
      std::clamp<std::uint64_t>(budget_bytes / (head_scores * sizeof(float)), 1, job.head_count);
  const backends::Buffer scores = device.allocate(heads_per_batch * head_scores * sizeof(float));
  const backends::Buffer probabilities =
      device.allocate(heads_per_batch * head_scores * sizeof(Bf16));
  std::vector<backends::LaunchFunction> launches;
  for (std::uint64_t head = 0; head < job.head_count; head += heads_per_batch) {
    const std::uint64_t head_count = std::min(heads_per_batch, job.head_count - head);
    const auto select_heads = [&](const backends::Buffer& buffer, std::uint64_t row_count) {
      return backends::MatrixBatch{buffer, head * row_count * head_size, row_count, head_size,
                                   head_size};
    };
    backends::KernelCall softmax = create_softmax_call(device.get_info());
    softmax.group_count = head_count * job.query_count;
    softmax.arguments = {scores, probabilities, static_cast<std::uint32_t>(job.key_count),
                         static_cast<std::uint32_t>(pitch)};
    launches.append_range(std::array{
        backends::bind_library(
            library,
            backends::BatchedProduct{.a = select_heads(job.queries, job.query_count),
                                     .b = select_heads(job.keys, job.key_count),
                                     .c = {scores, 0, job.query_count, job.key_count, pitch},
                                     .batch_size = head_count,
                                     .transpose_b = true,
                                     .has_fp32_output = true,
                                     .scale = backends::Attention::scale}),
        device.bind_kernel(softmax),
        backends::bind_library(
            library,
            backends::BatchedProduct{.a = {probabilities, 0, job.query_count, job.key_count, pitch},
                                     .b = select_heads(job.values, job.key_count),
                                     .c = select_heads(job.output, job.query_count),
                                     .batch_size = head_count})});
  }
  return chain_launches(launches);
}

Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const std::uint64_t query_count = get_query_count(problem);
  const auto create_input = [&](std::uint64_t row_count, const auto& generate) {
    return workspace.create_indexed_input<Bf16>(
        problem.batch * row_count * head_size,
        [=](std::uint64_t i) { return encode_bf16(generate(i)); });
  };
  // The scores have a standard deviation of 2, so the probabilities are far from uniform.
  const Arrays arrays{create_input(query_count, [](auto i) { return 6 * generate_uniform(1, i); }),
                      create_input(problem.n, [](auto i) { return generate_uniform(2, i); }),
                      create_input(problem.n, [](auto i) { return generate_value(i); }),
                      workspace.create_output<Bf16>(problem.batch * query_count * head_size)};
  const backends::Attention job{problem.batch,         query_count,        problem.n,
                                arrays.queries.device, arrays.keys.device, arrays.values.device,
                                arrays.output.device};
  return {.bind_library =
              [=, &workspace](backends::Library& library) {
                return dynamic_cast<backends::OperationLibrary<backends::Attention>*>(&library) !=
                               nullptr
                           ? backends::bind_library(library, job)
                           : bind_unfused(workspace, library, job);
              },
          .check = [=] { check_output(job, arrays); }};
}

}  // namespace

backends::KernelCall create_softmax_call(const DeviceInfo& device) {
  return {.source = attention_kernel,
          .definitions = make_untuned_config(device, sizeof(float), {{"WIDTH", 4}}).values,
          .name = "apply_softmax"};
}

Benchmark declare_prefill() {
  return {
      .name = "attention",
      .level = 2,
      .summary = "A transformer's attention over a full prompt, without a mask, through a library",
      .work_description = "heads of dimension 128 and n tokens; 512 n^2 operations per head",
      .unit = unit::gigaoperations,
      .cases = {"prefill"},
      .precisions = {"bf16"},
      .has_portable = false,
      .list_sizes = list_prefill_sizes,
      .get_requirements = get_requirements,
      .prepare_fp32 = prepare_experiment};
}

Benchmark declare_decode() {
  Benchmark benchmark = declare_prefill();
  benchmark.part = "decode";
  benchmark.summary = "Attention for one new token, with 8 query heads per key-value head";
  benchmark.work_description =
      "heads of n cached tokens; the bytes of keys, values, queries and output";
  benchmark.unit = unit::gigabytes;
  benchmark.cases = {"decode"};
  benchmark.memory_bound = true;
  benchmark.list_sizes = list_decode_sizes;
  return benchmark;
}

}  // namespace flopworth::benchmarks::attention
