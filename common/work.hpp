// Defines how a benchmark's work is counted, and the units of its results.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace flopworth {

// The work of one iteration. `bytes` is the minimum memory traffic that it requires.
struct Work {
  std::uint64_t flops = 0;
  std::uint64_t bytes = 0;
  std::uint64_t items = 0;  // for a unit that counts neither, such as hashes
};

namespace unit {
inline constexpr std::string_view gigaflops = "GFLOP/s";  // work.flops / time
inline constexpr std::string_view gigabytes = "GB/s";     // work.bytes / time

// work.items / time
inline constexpr std::string_view gigahashes = "GHash/s";
inline constexpr std::string_view gigakeys = "GKey/s";
inline constexpr std::string_view gigaedges = "GEdge/s";
inline constexpr std::string_view gigapaths = "GPath/s";
inline constexpr std::string_view gigapixels = "GPixel/s";
inline constexpr std::string_view gigapoints = "GPoint/s";
inline constexpr std::string_view gigaoperations = "GOP/s";
inline constexpr std::array item_rates = {gigahashes, gigakeys,   gigaedges,     gigapaths,
                                          gigapixels, gigapoints, gigaoperations};

// Lower is better.
inline constexpr std::string_view microseconds = "us";  // time
inline constexpr std::string_view nanoseconds = "ns";   // time / work.items
}  // namespace unit

// Returns the work that a rate in `unit` counts, in billions, or 0 if `unit` is not a rate.
inline double get_work_in_unit(std::string_view unit, const Work& work) {
  const std::uint64_t amount = unit == unit::gigaflops                         ? work.flops
                               : unit == unit::gigabytes                       ? work.bytes
                               : std::ranges::contains(unit::item_rates, unit) ? work.items
                                                                               : 0;
  return static_cast<double>(amount) / 1e9;
}

// A case name may have a parameter after a colon: "numa:0-1", "csr:web.mtx#12ab34cd".
inline std::string get_base_case(const std::string& case_name) {
  return case_name.substr(0, case_name.find(':'));
}
inline std::string get_case_parameter(const std::string& case_name) {
  return case_name.substr(std::min(get_base_case(case_name).size() + 1, case_name.size()));
}

// A benchmark that a study's workload can name as its proxy, with the key `like`.
struct ProxyBenchmark {
  std::string benchmark;
  std::vector<std::string> cases;  // the first is the default
  std::uint64_t default_n = 0;
  // True if n changes the problem (an FFT's length) and not only its size, so that only results
  // with the same n are comparable.
  bool n_must_match = false;
  // Throws BadInput for an n whose work does not fit in 64 bits.
  std::function<Work(const std::string& case_name, const std::string& precision, std::uint64_t n)>
      count_work;
  bool has_precision = true;
  std::vector<std::string> reduced_precisions;  // in addition to FP32 and FP64
};

}  // namespace flopworth
