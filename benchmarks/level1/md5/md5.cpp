#include "benchmarks/level1/md5/md5.hpp"

#include <bit>
#include <format>
#include <numeric>
#include <utility>

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level1/md5/md5.kernel.hpp"
#include "common/join.hpp"

namespace flopworth::benchmarks::md5 {
namespace {

using Word = std::uint32_t;

std::uint64_t get_slot_count(std::uint64_t n) { return divide_round_up(n, keys_per_slot); }

std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  return {{sizing.choose_n({10'000'000, 52'521'875, 244'140'625, 1'680'700'000},
                           sizing.get_full_wave_item_count() * keys_per_slot)}};
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t slot_count = get_slot_count(problem.n);
  const std::uint64_t bytes = slot_count * sizeof(Word);
  return {.work = {.bytes = 2 * bytes, .items = multiply_checked({slot_count, keys_per_slot})},
          .array_bytes = bytes,
          .array_count = 2};
}

// The host is too slow to recompute all of a GPU's digests. It checks that every slot was written,
// and recomputes a sample of up to 4096 slots.
void check_output(std::span<Word> seeds, std::span<Word> outputs) {
  expect_each(outputs, 0, [&](std::uint64_t slot) { return outputs[slot] & output_mask; });
  for_each_sample(outputs.size(), 4096, [&](std::uint64_t slot) {
    Word sum = 0;
    for (Word key = 0; key < keys_per_slot; ++key) {
      const std::array<Word, 4> words = compute_digest(seeds[slot] + key, ~seeds[slot]);
      sum = std::accumulate(words.begin(), words.end(), sum);
    }
    expect_near("the sum of the digests of slot", slot, outputs[slot], sum & output_mask, 0);
  });
}

Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  static const std::string source =
      std::format("#define SINES {{{}U}}\n{}", join(get_sine_table(), "U, "), md5_kernel);
  const std::uint64_t slot_count = get_slot_count(problem.n);
  const MirroredArray<Word> seeds{
      workspace.create_random_input<float>(round_up(slot_count, slot_alignment))};
  const auto outputs = workspace.create_output<Word>(round_up(slot_count, slot_alignment));
  const Job job{seeds.device, outputs.device, slot_count};
  return {
      .bind_cpu = [=](const KernelConfig&) { return bind_cpu(job); },
      .bind_device =
          [=, &workspace](KernelConfig config) {
            config.values.insert({{"KEYS_PER_SLOT", keys_per_slot}, {"OUTPUT_MASK", output_mask}});
            return workspace.bind_kernel(
                source, "hash_keys", config,
                divide_round_up(slot_count, config["GROUP_SIZE"] * config["WIDTH"]),
                {job.seeds, job.outputs, slot_count});
          },
      .check = [=] { check_output(seeds.values(), outputs.values().first(slot_count)); }};
}

}  // namespace

const std::array<Word, 64>& get_sine_table() {
  static const auto table = [] {
    std::array<Word, 64> words{};
    for (std::size_t step = 0; step < words.size(); ++step) {
      words[step] =
          static_cast<Word>(std::ldexp(std::abs(std::sin(static_cast<double>(step + 1))), 32));
    }
    return words;
  }();
  return table;
}

std::array<Word, 4> compute_digest(Word first, Word second) {
  constexpr std::array rotations = {7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
  std::array<Word, 16> block = {first, second, 0x80};
  block[14] = 64;  // the message length in bits
  auto [a, b, c, d] = initial_state;
  const std::array<Word, 64>& constants = get_sine_table();
  for (std::size_t step = 0; step < 64; ++step) {
    const std::size_t round = step / 16;
    const std::array round_functions = {(b & c) | (~b & d), (b & d) | (c & ~d), b ^ c ^ d,
                                        c ^ (b | ~d)};
    const std::array word_indices = {step, 5 * step + 1, 3 * step + 5, 7 * step};
    const Word sum = a + round_functions[round] + constants[step] + block[word_indices[round] % 16];
    a = std::exchange(d, std::exchange(c, b));
    b += std::rotl(sum, rotations[4 * round + step % 4]);
  }
  return {a + initial_state[0], b + initial_state[1], c + initial_state[2], d + initial_state[3]};
}

Benchmark declare_benchmark() {
  return {.name = "md5",
          .level = 1,
          .summary = "MD5 digests of short keys: integer operations, with almost no memory traffic",
          .work_description =
              "n keys of 8 bytes, rounded up to a multiple of 240, each through all 64 steps",
          .unit = unit::gigahashes,
          .cases = {"keys"},
          .depends_on_precision = false,
          .study_n = 1 << 26,
          .configs = concatenate_configs(
              {{{KernelTarget::native}},
               list_gpu_configs({"GROUP_SIZE", "WIDTH", "AT_ONCE"},
                                {{256, 1, 1}, {256, 1, 2}, {128, 1, 4}, {64, 1, 1}}),
               {{KernelTarget::opencl_cpu, {{"AT_ONCE", 3}}},
                {KernelTarget::opencl_cpu, {{"AT_ONCE", 6}}}}}),
          .list_sizes = list_sizes,
          .get_requirements = get_requirements,
          .prepare_fp32 = prepare_experiment};
}

}  // namespace flopworth::benchmarks::md5
