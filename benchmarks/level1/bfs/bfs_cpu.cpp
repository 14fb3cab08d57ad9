// BFS on the CPU. The frontier and the visited set are bitmaps, processed 64 vertices at a time.
#include <atomic>
#include <bit>
#include <memory>
#include <utility>

#include "benchmarks/level1/bfs/bfs.hpp"
#include "benchmarks/level1/bfs/kronecker.hpp"

namespace flopworth::benchmarks::bfs {
namespace {

class BreadthFirstSearch {
 public:
  explicit BreadthFirstSearch(const Job& job)
      : graph_{{job.row_offsets.as<std::uint32_t>(), std::size_t{job.vertex_count} + 1},
               {job.neighbours.as<std::uint32_t>(),
                job.neighbours.size_bytes / sizeof(std::uint32_t)}},
        levels_(job.levels.as<std::uint32_t>(), job.vertex_count),
        visited_(divide_round_up(job.vertex_count, 64)),
        frontier_(visited_.size()),
        next_frontier_(visited_.size()) {}

  void run() {
    for_each_word_range([&](backends::IndexRange words) {
      const backends::IndexRange vertices = get_vertex_range(words);
      std::ranges::fill(levels_.subspan(vertices.begin, vertices.size()), unreached);
      std::fill_n(&visited_[words.begin], words.size(), 0);
    });
    visited_.back() = levels_.size() % 64 == 0 ? 0 : ~Bits{0} << levels_.size() % 64;
    next_frontier_[0] = 1;
    for (std::uint32_t level = 0;; ++level) {
      std::atomic<std::uint64_t> edge_count = 0;
      for_each_word_range(
          [&](backends::IndexRange words) { edge_count += advance_frontier(words, level); });
      if (edge_count == 0) {
        return;
      }
      for_each_word_range([&](backends::IndexRange words) {
        edge_count < levels_.size() ? expand_top_down(words) : expand_bottom_up(words);
      });
    }
  }

 private:
  using Bits = std::uint64_t;

  void for_each_word_range(const std::function<void(backends::IndexRange)>& function) const {
    backends::parallel_for(visited_.size(), 64, function);
  }
  backends::IndexRange get_vertex_range(backends::IndexRange words) const {
    return {64 * words.begin, std::min(64 * words.end, levels_.size())};
  }
  bool is_visited(std::uint64_t vertex) const {
    return (visited_[vertex / 64] >> vertex % 64 & 1) != 0;
  }

  static void for_each_bit(std::uint64_t word, Bits bits, const auto& visit) {
    for (; bits != 0; bits &= bits - 1) {
      visit(64 * word + std::countr_zero(bits));
    }
  }

  std::uint64_t advance_frontier(backends::IndexRange words, std::uint32_t level) {
    std::uint64_t edge_count = 0;
    for (std::uint64_t word = words.begin; word < words.end; ++word) {
      visited_[word] |= frontier_[word] = std::exchange(next_frontier_[word], 0);
      for_each_bit(word, frontier_[word], [&](std::uint64_t vertex) {
        levels_[vertex] = level;
        edge_count += graph_.get_degree(vertex);
      });
    }
    return edge_count;
  }

  void expand_top_down(backends::IndexRange words) {
    for (std::uint64_t word = words.begin; word < words.end; ++word) {
      for_each_bit(word, frontier_[word], [&](std::uint64_t vertex) {
        for (const std::uint32_t neighbour : graph_.get_neighbours(vertex)) {
          if (!is_visited(neighbour)) {
            std::atomic_ref(next_frontier_[neighbour / 64])
                .fetch_or(Bits{1} << neighbour % 64, std::memory_order_relaxed);
          }
        }
      });
    }
  }

  // Returns the unvisited vertices of `word` that have neighbours, and prefetches their edges.
  Bits prefetch_candidates(std::uint64_t word) const {
    Bits found = 0;
    for_each_bit(word, ~visited_[word], [&](std::uint64_t vertex) {
      __builtin_prefetch(graph_.neighbours.data() + graph_.row_offsets[vertex]);
      found |= Bits{graph_.get_degree(vertex) > 0} << vertex % 64;
    });
    return found;
  }

  // All vertices of a word test their first neighbour, then those still pending test their second,
  // and so on. No branch then depends on a single vertex.
  void expand_bottom_up(backends::IndexRange words) {
    Bits next = prefetch_candidates(words.begin);
    for (std::uint64_t word = words.begin; word < words.end; ++word) {
      Bits pending = std::exchange(next, word + 1 < words.end ? prefetch_candidates(word + 1) : 0);
      Bits found = 0;
      for (std::uint32_t step = 0; pending != 0; ++step) {
        Bits exhausted = 0;
        for_each_bit(word, pending, [&](std::uint64_t vertex) {
          const std::uint32_t edge = graph_.row_offsets[vertex] + step;
          found |= Bits{is_visited(graph_.neighbours[edge])} << vertex % 64;
          exhausted |= Bits{edge + 1 == graph_.row_offsets[vertex + 1]} << vertex % 64;
        });
        pending &= ~(found | exhausted);
      }
      next_frontier_[word] = found;
    }
  }

  Graph graph_;
  std::span<std::uint32_t> levels_;
  std::vector<Bits> visited_, frontier_, next_frontier_;
};

}  // namespace

backends::LaunchFunction bind_cpu(const Job& job) {
  return [job, search = std::make_shared<BreadthFirstSearch>(job)] { search->run(); };
}

}  // namespace flopworth::benchmarks::bfs
