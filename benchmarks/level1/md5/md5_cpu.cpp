// MD5 on the CPU, with one slot per lane. Several keys per slot are interleaved to hide the latency
// of each step.
#include <utility>

#include "backends/host/threads.hpp"
#include "benchmarks/level1/md5/md5.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/level1/md5/md5_cpu.cpp"
#include <hwy/foreach_target.h>

#include "benchmarks/framework/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {
namespace {

using Words = Vector<std::uint32_t>;
constexpr std::uint32_t interleaved_keys = vector_register_count == 32 ? 6 : 3;
using States = std::array<std::array<Words, 4>, interleaved_keys>;

template <int Round>
HWY_INLINE Words apply_round_function(Words b, Words c, Words d) {
  if constexpr (Round == 0) {
    return d ^ (b & (c ^ d));
  } else if constexpr (Round == 1) {
    return c ^ (d & (b ^ c));
  } else if constexpr (Round == 2) {
    return b ^ c ^ d;
  } else {
    // Unlike hn::Not, this form compiles to a single ternary-logic instruction.
    return c ^ (b | (d ^ hn::Set(Tag<std::uint32_t>(), ~0U)));
  }
}

// The index of `a` rotates with Step, so the state words never move between registers.
template <int Step>
HWY_INLINE void apply_step(States& states, Words first, Words second, const std::uint32_t* sines) {
  constexpr std::array rotations = {7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
  constexpr int round = Step / 16;
  constexpr int word_index = std::array{Step, 5 * Step + 1, 3 * Step + 5, 7 * Step}[round] % 16;
  constexpr std::uint32_t padding = (word_index == 2 ? 0x80 : 0) + (word_index == 14 ? 64 : 0);
  constexpr int a = (64 - Step) % 4;
  const Tag<std::uint32_t> tag;
  Words addend = hn::Set(tag, sines[Step] + padding);
  if constexpr (word_index < 2) {
    addend += word_index == 0 ? first : second;
  }
  FLOPWORTH_UNROLL
  for (std::array<Words, 4>& state : states) {
    const Words b = state[(a + 1) % 4];
    const Words sum =
        state[a] + addend + apply_round_function<round>(b, state[(a + 2) % 4], state[(a + 3) % 4]);
    state[a] = b + hn::RotateRight<32 - rotations[4 * round + Step % 4]>(sum);
    if constexpr (word_index == 0) {
      addend += hn::Set(tag, 1);
    }
  }
}

template <int... Steps>
void hash_slots(const md5::Job& job, backends::IndexRange range,
                std::integer_sequence<int, Steps...>) {
  const Tag<std::uint32_t> tag;
  const std::uint32_t* const sines = md5::get_sine_table().data();
  for (std::uint64_t slot = range.begin; slot < range.end; slot += lanes<std::uint32_t>) {
    const Words seed = hn::Load(tag, job.seeds.as<std::uint32_t>() + slot);
    Words sum = hn::Zero(tag);
    for (std::uint32_t key = 0; key < md5::keys_per_slot; key += interleaved_keys) {
      States states;
      FLOPWORTH_UNROLL
      for (std::size_t i = 0; i < std::size_t{4} * interleaved_keys; ++i) {
        states[i / 4][i % 4] = hn::Set(tag, md5::initial_state[i % 4]);
      }
      (apply_step<Steps>(states, seed + hn::Set(tag, key), hn::Not(seed), sines), ...);
      FLOPWORTH_UNROLL
      for (std::size_t i = 0; i < std::size_t{4} * interleaved_keys; ++i) {
        sum += states[i / 4][i % 4] + hn::Set(tag, md5::initial_state[i % 4]);
      }
    }
    hn::Store(sum & hn::Set(tag, md5::output_mask), tag, job.outputs.as<std::uint32_t>() + slot);
  }
}

void hash_range(const md5::Job& job, backends::IndexRange range) {
  hash_slots(job, range, std::make_integer_sequence<int, 64>());
}

}  // namespace
}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flopworth::benchmarks {
HWY_EXPORT(hash_range);
backends::LaunchFunction md5::bind_cpu(const Job& job) {
  return [job] {
    backends::parallel_for_balanced(job.slot_count, slot_alignment, 64,
                                    [&](backends::IndexRange range, unsigned) {
                                      HWY_DYNAMIC_DISPATCH(hash_range)(job, range);
                                    });
  };
}
}  // namespace flopworth::benchmarks
#endif
