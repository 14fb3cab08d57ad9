// Verifies and rewrites the words of a burn load on the CPU.
#include <array>
#include <mutex>

#include "backends/host/threads.hpp"
#include "benchmarks/burn/loads.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/burn/rewrite_cpu.cpp"
#include <hwy/foreach_target.h>

#include "benchmarks/framework/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {
namespace {

using Word = std::uint64_t;

template <typename D>
HWY_INLINE burn::WordMismatch rewrite_vectors(D tag, const burn::RewriteJob& job,
                                              backends::IndexRange range) {
  constexpr std::size_t width = hn::MaxLanes(D());
  std::array<Word, width> lane_values{};
  for (std::size_t lane = 0; lane < width; ++lane) {
    lane_values[lane] = (job.first_index + range.begin + lane) * burn::pattern_step;
  }
  auto pattern = hn::LoadU(tag, lane_values.data());
  const auto old_key = hn::Set(tag, job.old_key);
  const auto new_key = hn::Set(tag, job.new_key);
  Word* const words = job.words.as<Word>();
  const Word* const reference = job.reference.as<Word>();
  burn::WordMismatch mismatch;
  for (std::size_t i = range.begin; i < range.end; i += width) {
    const auto expected =
        reference != nullptr ? hn::Load(tag, reference + i) : hn::Xor(pattern, old_key);
    const auto actual = hn::Load(tag, words + i);
    if (!hn::AllTrue(tag, hn::Eq(actual, expected))) [[unlikely]] {
      hn::StoreU(hn::Xor(actual, expected), tag, lane_values.data());
      for (std::size_t lane = 0; lane < width; ++lane) {
        mismatch =
            lane_values[lane] != 0 ? burn::WordMismatch{i + lane, lane_values[lane]} : mismatch;
      }
    }
    hn::Store(hn::Xor(pattern, new_key), tag, words + i);
    pattern = hn::Add(pattern, hn::Set(tag, width * burn::pattern_step));
  }
  return mismatch;
}

burn::WordMismatch rewrite_range(const burn::RewriteJob& job, backends::IndexRange range) {
  const std::size_t vector_end = range.begin + range.size() / lanes<Word> * lanes<Word>;
  const burn::WordMismatch mismatch = rewrite_vectors(Tag<Word>(), job, {range.begin, vector_end});
  const burn::WordMismatch tail_mismatch =
      rewrite_vectors(hn::CappedTag<Word, 1>(), job, {vector_end, range.end});
  return mismatch.wrong_bits != 0 ? mismatch : tail_mismatch;
}

}  // namespace
}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flopworth::benchmarks {
HWY_EXPORT(rewrite_range);

burn::WordMismatch burn::verify_and_rewrite_on_cpu(const RewriteJob& job) {
  std::mutex mutex;
  WordMismatch any_mismatch;
  backends::parallel_for(job.count, 8192, [&](backends::IndexRange range) {
    if (const WordMismatch mismatch = HWY_DYNAMIC_DISPATCH(rewrite_range)(job, range);
        mismatch.wrong_bits != 0) {
      const std::scoped_lock lock(mutex);
      any_mismatch = mismatch;
    }
  });
  return any_mismatch;
}
}  // namespace flopworth::benchmarks
#endif
