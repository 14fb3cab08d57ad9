#include "harness/planning/sizes.hpp"

#include <format>

#include "results/formatting.hpp"

namespace flopworth::harness {
namespace {

// Drivers often report no cache or only an inner one, so there is a minimum. It is higher for a
// GPU, to keep the gap between two launches under 1% of an iteration.
std::uint64_t get_default_array_bytes(const DeviceInfo& device) {
  const std::uint64_t min_bytes = device.shares_host_memory ? 256 * mebibyte : gibibyte;
  return round_up(std::max(min_bytes, benchmarks::cache_overflow_factor * device.cache_bytes),
                  mebibyte);
}

std::string check_memory_limits(const benchmarks::ResourceRequirements& requirements,
                                const HostInfo& host, const DeviceInfo& device) {
  const bool is_cpu_backend = backends::is_native(device);
  // The CPU kernels need at most one scratch array.
  const unsigned scratch_count = is_cpu_backend ? std::min(requirements.scratch_array_count, 1U)
                                                : requirements.scratch_array_count;
  const std::uint64_t device_bytes =
      multiply_checked({requirements.array_bytes, requirements.array_count + scratch_count});
  const std::uint64_t host_bytes =
      requirements.array_bytes *
          ((is_cpu_backend ? 0 : requirements.array_count) + requirements.host_array_count) +
      (device.shares_host_memory ? device_bytes : 0);
  // An eighth is reserved for drivers, libraries and other processes.
  const auto get_budget = [](std::uint64_t bytes) { return bytes / 8 * 7; };
  const auto format_error = [](std::uint64_t bytes, const char* description, std::uint64_t limit) {
    return std::format("it needs {} {}, but the limit is {}", format_binary_size(bytes),
                       description, format_binary_size(limit));
  };
  if (host_bytes > get_budget(host.usable_memory_bytes)) {
    return format_error(host_bytes, "of host memory", get_budget(host.usable_memory_bytes));
  }
  if (device_bytes > get_budget(device.usable_memory_bytes)) {
    return format_error(device_bytes, "of device memory", get_budget(device.usable_memory_bytes));
  }
  if (requirements.array_bytes > device.max_allocation_bytes) {
    return format_error(requirements.array_bytes, "in one allocation", device.max_allocation_bytes);
  }
  return {};
}

benchmarks::Problem make_sized_problem(benchmarks::Problem base_problem,
                                       const benchmarks::ProblemSize& size,
                                       const std::string& file = "") {
  base_problem.n = size.n;
  base_problem.batch = size.batch;
  base_problem.subject = size.subject;
  base_problem.file = file;
  return base_problem;
}

// Unbatched sizes at powers of two, so that all devices share them, up to the last of `sizes`. Each
// has at least three times the bytes of the previous one.
std::vector<benchmarks::ProblemSize> make_sweep_sizes(
    const std::vector<benchmarks::ProblemSize>& sizes, const benchmarks::Benchmark& benchmark,
    const benchmarks::Problem& base_problem) {
  std::vector<benchmarks::ProblemSize> sweep_sizes;
  std::uint64_t min_bytes = 4 * kibibyte;
  for (std::uint64_t n = 2; !sizes.empty() && n <= sizes.back().n; n *= 2) {
    if (const std::uint64_t bytes =
            benchmark.get_requirements(make_sized_problem(base_problem, {n})).work.bytes;
        bytes >= min_bytes) {
      sweep_sizes.push_back({n});
      min_bytes = 3 * bytes;
    }
  }
  return sweep_sizes;
}

}  // namespace

std::vector<SizedProblem> size_problems(const benchmarks::Benchmark& benchmark,
                                        const benchmarks::Problem& base_problem, bool is_library,
                                        const Selection& selection, const HostInfo& host,
                                        const DeviceInfo& device,
                                        std::span<const DeviceInfo> peers) {
  benchmarks::SizingContext sizing{
      .device = device,
      .element_bytes = benchmark.get_element_bytes(base_problem.precision),
      .array_bytes = get_default_array_bytes(device),
      .n = selection.n,
      .size_class = selection.size_class,
      .quick = selection.quick,
      .is_library = is_library,
      .case_name = base_problem.case_name,
      .file = selection.input_file,
      .peers = {peers.begin(), peers.end()}};
  const std::uint64_t cache_bytes = benchmarks::get_assumed_cache_bytes(device);
  while (true) {
    std::vector<SizedProblem> problems;
    bool all_sizes_fit = true;
    const std::vector<benchmarks::ProblemSize> sizes = benchmark.list_sizes(sizing);
    for (const benchmarks::ProblemSize& size :
         selection.sweep ? make_sweep_sizes(sizes, benchmark, base_problem) : sizes) {
      const benchmarks::Problem problem =
          make_sized_problem(base_problem, size, selection.input_file);
      const benchmarks::ResourceRequirements requirements = benchmark.get_requirements(problem);
      problems.push_back({problem, requirements.work,
                          benchmark.memory_bound &&
                              requirements.footprint_bytes.value_or(requirements.work.bytes) /
                                      benchmarks::cache_overflow_factor <
                                  cache_bytes,
                          check_memory_limits(requirements, host, device)});
      all_sizes_fit = all_sizes_fit && problems.back().memory_error.empty();
    }
    if (all_sizes_fit || sizing.array_bytes <= mebibyte) {
      return problems;
    }
    sizing.array_bytes = sizing.array_bytes * 3 / 4 / mebibyte * mebibyte;
  }
}

}  // namespace flopworth::harness
