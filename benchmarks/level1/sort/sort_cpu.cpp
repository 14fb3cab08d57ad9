// A radix sort on the CPU. One MSD pass over memory partitions the pairs into buckets, and each
// bucket is then sorted by LSD passes within a core's cache.
#include <atomic>
#include <memory>
#include <numeric>
#include <vector>

#include "benchmarks/level1/sort/sort.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/level1/sort/sort_cpu.cpp"
#include <hwy/foreach_target.h>

#include "benchmarks/framework/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {
namespace {

class RadixSorter {
 public:
  explicit RadixSorter(const backends::PairSort& job)
      : job_(job),
        low_bits_(32 - std::clamp(std::bit_width(job.n) - 12, 1, max_digit_bits)),
        bucket_count_(std::size_t{1} << (32 - low_bits_)),
        active_threads_(
            std::min<std::uint64_t>(backends::get_thread_count(), divide_round_up(job.n, 4096))),
        segment_counts_(active_threads_ * bucket_count_),
        segment_offsets_(segment_counts_.size()),
        bucket_offsets_(bucket_count_ + 1),
        partitioned_(
            backends::allocate_host((job.n + segment_counts_.size() * line_pairs) * sizeof(Pair))),
        write_buffers_(bucket_count_ * line_pairs * sizeof(Pair), active_threads_),
        thread_scratch_(active_threads_) {}

  void run() {
    run_on_threads([&](std::size_t thread) { count_buckets(thread); });
    std::uint64_t offset = 0;
    for (std::size_t bucket = 0; bucket < bucket_count_; ++bucket) {
      bucket_offsets_[bucket + 1] = bucket_offsets_[bucket];
      for (std::size_t segment = bucket; segment < segment_counts_.size();
           segment += bucket_count_) {
        segment_offsets_[segment] = offset;
        offset += (segment_counts_[segment] + line_pairs - 1) / line_pairs * line_pairs;
        bucket_offsets_[bucket + 1] += segment_counts_[segment];
      }
    }
    run_on_threads([&](std::size_t thread) { partition_pairs(thread); });
    std::atomic<std::size_t> next = 0;
    run_on_threads([&](std::size_t thread) {
      for (std::size_t bucket = next++; bucket < bucket_count_; bucket = next++) {
        (low_bits_ > 2 * max_digit_bits
             ? &RadixSorter::sort_bucket<3>
             : &RadixSorter::sort_bucket<2>)(*this, bucket, thread_scratch_[thread]);
      }
    });
  }

 private:
  using Word = std::uint32_t;
  using Pair = std::uint64_t;  // the key is in the high 32 bits
  static constexpr std::size_t line_pairs = cache_line_bytes / sizeof(Pair);
  static constexpr int max_digit_bits = 11;

  void run_on_threads(const std::function<void(std::size_t)>& function) const {
    backends::for_each_index(active_threads_, function, 1);
  }

  void count_buckets(std::size_t thread) {
    const backends::IndexRange range =
        backends::get_subrange(job_.n, 1024, active_threads_, thread);
    const Word* const keys = job_.keys.as<Word>();
    const int shift = low_bits_;
    std::array<Word, 1 << max_digit_bits> histogram{};
    for (std::uint64_t i = range.begin; i < range.end; ++i) {
      ++histogram[keys[i] >> shift];
    }
    std::copy_n(histogram.begin(), bucket_count_, &segment_counts_[thread * bucket_count_]);
  }

  // Software write-combining. A segment (one thread's part of one bucket) starts on a cache line.
  // Pairs are buffered until they fill a line, which is then written with streaming stores.
  void partition_pairs(std::size_t thread) {
    const backends::IndexRange range =
        backends::get_subrange(job_.n, 1024, active_threads_, thread);
    const Word* const keys = job_.keys.as<Word>();
    const Word* const values = job_.values.as<Word>();
    Pair* const write_buffer = write_buffers_.get_block<Pair>(thread);
    Pair* const partitioned = partitioned_.as<Pair>();
    const int shift = low_bits_;
    const auto flush_line = [=](std::size_t bucket, std::uint64_t position) HWY_ATTR {
      const Tag<Pair> tag;
      for (std::size_t lane = 0; lane < line_pairs; lane += lanes<Pair>) {
        hn::Stream(hn::Load(tag, write_buffer + bucket * line_pairs + lane), tag,
                   partitioned + position / line_pairs * line_pairs + lane);
      }
    };
    std::array<std::uint64_t, 1 << max_digit_bits> next{};
    std::copy_n(&segment_offsets_[thread * bucket_count_], bucket_count_, next.begin());
    for (std::uint64_t i = range.begin; i < range.end; ++i) {
      const std::size_t bucket = keys[i] >> shift;
      const std::uint64_t position = next[bucket]++;
      write_buffer[bucket * line_pairs + position % line_pairs] = Pair{keys[i]} << 32 | values[i];
      if (position % line_pairs == line_pairs - 1) {
        flush_line(bucket, position);
      }
    }
    for (std::size_t bucket = 0; bucket < bucket_count_; ++bucket) {
      if (next[bucket] % line_pairs != 0) {
        flush_line(bucket, next[bucket]);
      }
    }
    hwy::FlushStream();
  }

  template <int Digits>
  static void sort_bucket(const RadixSorter& self, std::size_t bucket, std::vector<Pair>& scratch) {
    const std::size_t size = self.bucket_offsets_[bucket + 1] - self.bucket_offsets_[bucket];
    scratch.resize(std::max(scratch.size(), 2 * size));
    const int bits = (self.low_bits_ + Digits - 1) / Digits;
    const auto get_digit = [bits](Pair pair, int index) {
      return pair >> (32 + index * bits) & ((1U << bits) - 1);
    };
    const auto for_each_pair = [&](const auto& visit) {
      for (std::size_t segment = bucket; segment < self.segment_counts_.size();
           segment += self.bucket_count_) {
        for (const Pair pair :
             std::span(self.partitioned_.as<Pair>() + self.segment_offsets_[segment],
                       self.segment_counts_[segment])) {
          visit(pair);
        }
      }
    };
    std::array<std::array<Word, 1 << max_digit_bits>, Digits> next;
    for (auto& digit_offsets : next) {
      std::fill_n(digit_offsets.begin(), 1 << bits, 0);
    }
    for_each_pair([&](Pair pair) {
      FLOPWORTH_UNROLL
      for (int index = 0; index < Digits; ++index) {
        ++next[index][get_digit(pair, index)];
      }
    });
    for (auto& digit_offsets : next) {
      std::exclusive_scan(digit_offsets.begin(), digit_offsets.begin() + (1 << bits),
                          digit_offsets.begin(), Word{0});
    }
    std::span<Pair> source(scratch.data(), size);
    std::span<Pair> destination(scratch.data() + size, size);
    for_each_pair([&](Pair pair) { source[next[0][get_digit(pair, 0)]++] = pair; });
    for (int index = 1; index < Digits; ++index, std::swap(source, destination)) {
      for (const Pair pair : source) {
        destination[next[index][get_digit(pair, index)]++] = pair;
      }
    }
    Word* const keys = self.job_.sorted_keys.as<Word>() + self.bucket_offsets_[bucket];
    Word* const values = self.job_.sorted_values.as<Word>() + self.bucket_offsets_[bucket];
    for (std::size_t i = 0; i < size; ++i) {
      keys[i] = source[i] >> 32;
      values[i] = static_cast<Word>(source[i]);
    }
  }

  backends::PairSort job_;
  int low_bits_;
  std::size_t bucket_count_, active_threads_;
  std::vector<Word> segment_counts_;            // by thread, then bucket
  std::vector<std::uint64_t> segment_offsets_;  // into partitioned_
  std::vector<std::uint64_t> bucket_offsets_;   // into the output
  backends::HostMemory partitioned_;
  backends::ThreadScratch write_buffers_;
  std::vector<std::vector<Pair>> thread_scratch_;
};

backends::LaunchFunction bind_sort(const backends::PairSort& job) {
  return [sorter = std::make_shared<RadixSorter>(job)] { sorter->run(); };
}

}  // namespace
}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flopworth::benchmarks {
HWY_EXPORT(bind_sort);
backends::LaunchFunction sort::bind_cpu(const backends::PairSort& job) {
  return HWY_DYNAMIC_DISPATCH(bind_sort)(job);
}
}  // namespace flopworth::benchmarks
#endif
