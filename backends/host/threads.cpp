#include "backends/host/threads.hpp"

#include <omp.h>

#include <atomic>
#include <cstdlib>
#include <exception>
#include <format>
#include <map>
#include <vector>

#include "backends/host/affinity.hpp"
#include "backends/host/topology.hpp"

namespace flopworth::backends {
namespace {

std::atomic<bool> is_pinning_enabled = false;

// Called in every parallel region, because OpenMP replaces threads when a library resizes the team.
void update_thread_affinity(unsigned thread) {
  constexpr unsigned unpinned = ~0U;
  thread_local unsigned current_slot = unpinned;
  if (const unsigned expected_slot = is_pinning_enabled ? thread : unpinned;
      current_slot != expected_slot) {
    const std::span<const unsigned> cores = get_host_topology().usable_cores;
    set_affinity(is_pinning_enabled ? cores.subspan(thread % cores.size(), 1)
                                    : get_permitted_processors());
    current_slot = expected_slot;
  }
}

unsigned choose_thread_count() {
  const char* text = std::getenv("FLOPWORTH_THREADS");
  if (text == nullptr) {
    return get_host_topology().usable_cores.size();
  }
  char* end = nullptr;
  const unsigned long count = std::strtoul(text, &end, 10);
  if (*end != '\0' || count < 1 || count > 4096) {
    throw BadInput(
        std::format("FLOPWORTH_THREADS is '{}'; set it to an integer from 1 to 4096", text));
  }
  return count;
}

// Lists, for each thread, the threads of its NUMA node in cyclic order, starting with itself.
std::vector<std::vector<unsigned>> list_node_threads() {
  const Topology& topology = get_host_topology();
  std::map<std::ptrdiff_t, std::vector<unsigned>> threads_by_node;
  for (unsigned thread = 0; thread < get_thread_count(); ++thread) {
    const unsigned core = topology.usable_cores[thread % topology.usable_cores.size()];
    const auto node = std::ranges::find_if(topology.nodes, [=](const NumaNode& candidate) {
      return std::ranges::contains(candidate.processors, core);
    });
    threads_by_node[node - topology.nodes.begin()].push_back(thread);
  }
  std::vector<std::vector<unsigned>> lists(get_thread_count());
  for (auto& [node, threads] : threads_by_node) {
    for (std::size_t rotation = 0; rotation < threads.size(); ++rotation) {
      lists[threads.front()] = threads;
      std::ranges::rotate(threads, threads.begin() + 1);
    }
  }
  return lists;
}

// The unclaimed part of one thread's subrange. It fills two cache lines, which CPUs fetch in pairs.
struct alignas(128) ChunkQueue {
  std::atomic<std::uint64_t> next = 0;
  std::uint64_t end = 0;

  // Claims a quarter of the remainder, so that chunks are few and the last are small. Returns an
  // empty range when nothing remains.
  IndexRange take_chunk(std::uint64_t grain, std::uint64_t min_size) {
    IndexRange chunk{next.load(std::memory_order_relaxed)};
    do {
      chunk.end =
          std::min(end, chunk.begin + round_up(std::max(min_size, (end - chunk.begin) / 4), grain));
    } while (chunk.begin < end &&
             !next.compare_exchange_weak(chunk.begin, chunk.end, std::memory_order_relaxed));
    return chunk;
  }
};

}  // namespace

unsigned get_thread_count() {
  static const unsigned count = choose_thread_count();
  return count;
}

void set_thread_pinning(bool is_enabled) {
  is_pinning_enabled = is_enabled;
  omp_set_num_threads(static_cast<int>(get_thread_count()));
  run_on_each_thread([](unsigned) {});
}

void run_on_each_thread(const std::function<void(unsigned)>& work) {
  const unsigned count = get_thread_count();
  std::exception_ptr failure;
#pragma omp parallel for num_threads(count) schedule(static, 1)
  for (unsigned thread = 0; thread < count; ++thread) {
    try {
      update_thread_affinity(omp_get_thread_num());
      work(thread);
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

void parallel_for(std::uint64_t count, std::uint64_t grain,
                  const std::function<void(IndexRange)>& work) {
  if (count <= grain) {
    work({0, count});
    return;
  }
  run_on_each_thread([&](unsigned thread) {
    if (const IndexRange range = get_subrange(count, grain, get_thread_count(), thread);
        range.size() > 0) {
      work(range);
    }
  });
}

void parallel_for_balanced(std::uint64_t count, std::uint64_t grain, std::uint64_t min_chunk_size,
                           const std::function<void(IndexRange, unsigned thread)>& work) {
  if (count <= grain) {
    work({0, count}, 0);
    return;
  }
  // Short subranges are not split, so they stay in their core's cache between iterations.
  if (count / get_thread_count() < 4 * min_chunk_size) {
    run_on_each_thread([&](unsigned thread) {
      if (const IndexRange range = get_subrange(count, grain, get_thread_count(), thread);
          range.size() > 0) {
        work(range, thread);
      }
    });
    return;
  }
  static const std::vector<std::vector<unsigned>> node_threads = list_node_threads();
  std::vector<ChunkQueue> queues(get_thread_count());
  for (unsigned thread = 0; thread < queues.size(); ++thread) {
    const IndexRange range = get_subrange(count, grain, queues.size(), thread);
    queues[thread].next.store(range.begin, std::memory_order_relaxed);
    queues[thread].end = range.end;
  }
  run_on_each_thread([&](unsigned thread) {
    for (const unsigned owner : node_threads[thread]) {
      for (IndexRange chunk;
           (chunk = queues[owner].take_chunk(grain, min_chunk_size)).size() > 0;) {
        work(chunk, thread);
      }
    }
  });
}

}  // namespace flopworth::backends
