// Maps a function over many items on several threads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <future>
#include <thread>
#include <type_traits>
#include <vector>

namespace flopworth {

// Returns the results in the order of `items`. If calls throw, rethrows the exception of the first
// such item.
template <class Item, class Function>
auto map_in_parallel(const std::vector<Item>& items, const Function& function) {
  constexpr std::size_t max_threads = 8;  // each may hold a large file
  const auto thread_count =
      std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, max_threads);
  const std::size_t chunk_size = (items.size() + thread_count - 1) / thread_count;
  std::vector<std::invoke_result_t<const Function&, Item>> mapped(items.size());
  std::vector<std::future<void>> tasks;
  for (std::size_t first = 0; first < items.size(); first += chunk_size) {
    tasks.push_back(std::async([&, first] {
      for (std::size_t i = first; i < std::min(first + chunk_size, items.size()); ++i) {
        mapped[i] = function(items[i]);
      }
    }));
  }
  for (std::future<void>& task : tasks) {
    task.get();
  }
  return mapped;
}

}  // namespace flopworth
