#include "benchmarks/level1/bfs/kronecker.hpp"

#include <bit>
#include <cmath>
#include <vector>

#include "benchmarks/level1/sort/sort.hpp"

namespace flopworth::benchmarks::bfs {
namespace {

using Word = std::uint32_t;

// Each pair of corresponding bits of an edge's endpoints is 00, 01, 10 or 11 with the R-MAT
// probabilities A, B, C and D. The table maps 16 random bits to 4 bits of the source (low nibble)
// and 4 bits of the target (high nibble).
std::vector<std::uint8_t> make_quadrant_table() {
  constexpr std::array probabilities = {0.57, 0.19, 0.19, 0.05};
  std::vector<std::uint8_t> table;
  double cumulative = 0;
  for (unsigned entry = 0; entry < 256; ++entry) {
    double probability = 1;
    for (unsigned bit = 0; bit < 4; ++bit) {
      probability *= probabilities.at((entry >> bit & 1) * 2 + (entry >> (bit + 4) & 1));
    }
    cumulative += probability;
    table.resize(std::lround(65536 * cumulative), entry);
  }
  return table;
}

backends::Buffer allocate_words(std::uint64_t count) {
  const backends::HostMemory memory = backends::allocate_host(count * sizeof(Word));
  return {memory.address, memory.size_bytes};
}

}  // namespace

void generate_kronecker_graph(const Graph& graph) {
  const std::uint64_t n = graph.get_vertex_count();
  const std::uint64_t endpoint_count = graph.neighbours.size();
  const int scale = std::max(1, std::bit_width(n - 1));
  const std::vector<std::uint8_t> table = make_quadrant_table();
  std::vector<Word> permutation(1ULL << scale);
  backends::for_each_index(permutation.size(),
                           [&](std::uint64_t i) { permutation[i] = permute_index(i % n, n); });

  // sort::bind_cpu partitions by the high bits of a key, so the source vertex goes there.
  const backends::Buffer keys = allocate_words(endpoint_count);
  const backends::Buffer targets{std::shared_ptr<void>(graph.neighbours.data(), [](void*) {})};
  const backends::PairSort sort_job{keys, targets, keys, targets, endpoint_count};
  backends::for_each_index(endpoint_count / 2, [&](std::uint64_t edge) {
    std::array<Word, 2> endpoints{};
    std::uint64_t bits = 0;
    for (int bit_offset = 0; bit_offset < scale; bit_offset += 4) {
      bits = bit_offset % 16 == 0 ? get_random_bits(bit_offset, edge) : bits >> 16;
      endpoints[0] |= Word{table[bits & 0xFFFF] & 15U} << bit_offset;
      endpoints[1] |= Word{table[bits & 0xFFFF]} >> 4 << bit_offset;
    }
    endpoints = {permutation[endpoints[0] & (permutation.size() - 1)],
                 permutation[endpoints[1] & (permutation.size() - 1)]};
    endpoints = edge == 0 ? std::array{0U, permutation[0]} : endpoints;
    for (const int end : {0, 1}) {
      sort_job.keys.as<Word>()[2 * edge + end] = endpoints[end] << (32 - scale);
      sort_job.values.as<Word>()[2 * edge + end] = endpoints[1 - end];
    }
  });
  sort::bind_cpu(sort_job)();

  const auto get_source_vertex = [sorted = keys.as<Word>(), scale](std::uint64_t i) {
    return std::uint64_t{sorted[i] >> (32 - scale)};
  };
  backends::for_each_index(endpoint_count + 1, [&](std::uint64_t i) {
    const std::uint64_t last = i < endpoint_count ? get_source_vertex(i) : n;
    for (std::uint64_t vertex = i > 0 ? get_source_vertex(i - 1) + 1 : 0; vertex <= last;
         ++vertex) {
      graph.row_offsets[vertex] = i;
    }
  });
}

}  // namespace flopworth::benchmarks::bfs
