#include "benchmarks/level0/memory_bandwidth/caches.hpp"

#include <bit>
#include <format>

#include "backends/host/topology.hpp"
#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level0/memory_bandwidth/caches.kernel.hpp"
#include "benchmarks/primitives/reduction.hpp"

namespace flopworth::benchmarks::caches {
namespace {

constexpr std::uint64_t block_bytes = block_elements * sizeof(float);

std::uint64_t get_reader_count(const DeviceInfo& device) {
  return std::uint64_t{std::max(1U, device.compute_units)} * (backends::is_native(device) ? 1 : 8);
}

bool is_cache_level(const std::string& case_name) { return case_name.size() == 2; }

// The cache determines the size, so --n yields no rows. `batch` counts the sweeps of all readers.
std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  const DeviceInfo& device = sizing.device;
  const std::uint64_t bytes = is_cache_level(sizing.case_name)
                                  ? get_cache_working_set_bytes(sizing.case_name, device)
                              : backends::is_native(device) ? 0
                                                            : block_bytes;
  if (bytes == 0 || sizing.n > 0) {
    return {};
  }
  const bool is_fast_reader = device.kind == DeviceKind::cpu && sizing.case_name != "texture";
  return {
      {bytes / sizeof(float),
       get_reader_count(device) * divide_round_up((is_fast_reader ? 32 : 4) * mebibyte, bytes)}};
}

std::uint64_t get_element_count(const Problem& problem) {
  return is_cache_level(problem.case_name)
             ? std::bit_ceil(std::max(require_32_bit_count(problem.n), block_elements))
             : block_elements;
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t bytes = get_element_count(problem) * sizeof(float);
  return {.work = {.bytes = multiply_checked({bytes, problem.batch})},
          .array_bytes = bytes,
          .array_count = 1,
          .footprint_bytes = 0};
}

Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const std::uint64_t n = get_element_count(problem);
  const std::uint64_t reader_count =
      std::min(problem.batch, get_reader_count(workspace.get_device().get_info()));
  const std::uint64_t sweep_count = divide_round_up(problem.batch, reader_count);
  if (reader_count * sweep_count != problem.batch) {
    throw Unsupported(std::format("batch {} is not a multiple of the device's {} readers",
                                  problem.batch, reader_count));
  }
  const bool writes =
      problem.case_name == "local-write" && !backends::is_native(workspace.get_device().get_info());
  const auto values =
      workspace.create_random_input<float>(n, Paging::pageable, [=](std::span<float> elements) {
        reduction::quantize_to_integers(elements, n * sweep_count * sweep_count);
      });
  const auto sums = workspace.create_output<float>(reader_count, Paging::pageable);
  // Fibonacci hashing spreads the start offsets, so that no reader finds another's data in a lower
  // cache level.
  const auto starts =
      workspace.create_indexed_input<std::uint32_t>(reader_count, [=](std::uint64_t reader) {
        return ((reader * 0x9E3779B9 & 0xFFFFFFFF) * (n / block_elements) >> 32) * block_elements;
      });
  const auto run_on_cpu = [=] {
    backends::for_each_index(
        reader_count,
        [&](auto reader) {
          sums.values()[reader] = sum_sweeps(values.values(), starts.values()[reader], sweep_count);
        },
        1);
  };
  return {.bind_cpu = [=](const KernelConfig&) { return backends::LaunchFunction(run_on_cpu); },
          .bind_device =
              [=, &workspace](KernelConfig config) {
                const bool is_texture = problem.case_name == "texture";
                config.values.insert({{"BLOCK", block_elements},
                                      {"FROM_LOCAL", problem.case_name.starts_with("local")},
                                      {"WRITES", writes},
                                      {"FROM_TEXTURE", is_texture}});
                config.values["WIDTH"] = is_texture ? 4 : config.values["WIDTH"];
                return workspace.bind_kernel(
                    caches_kernel, "sum_sweeps", config, reader_count,
                    {is_texture ? backends::KernelArgument(backends::Texture{values.device})
                                : values.device,
                     starts.device, sums.device, static_cast<std::uint32_t>(n - 1),
                     static_cast<std::uint32_t>(n * sweep_count)});
              },
          .check =
              [=] {
                const double sum =
                    static_cast<double>(sweep_count) *
                    (writes ? block_elements : reduction::compute_exact_sum(values.values()));
                expect_each(sums.values(), 0, [=](auto) { return sum; });
              }};
}

}  // namespace

// A GPU's last level is L2. A working set below 2 MiB would largely fit in its L1 caches.
std::uint64_t get_cache_working_set_bytes(const std::string& level, const DeviceInfo& device) {
  if (level == "l1") {
    return block_bytes;
  }
  if (device.kind != DeviceKind::cpu) {
    const std::uint64_t bytes = std::bit_floor(device.cache_bytes / 3);
    return level == "l2" && bytes >= 2 * mebibyte ? bytes : 0;
  }
  const std::size_t index = level == "l2" ? 1 : 2;
  const std::vector<std::uint64_t>& levels = backends::get_host_topology().cache_level_bytes;
  const std::uint64_t bytes = std::bit_floor(levels.at(index) / (index + 1));
  return bytes >= std::max(3 * levels.at(index - 1), 2 * block_bytes) ? bytes : 0;
}

Benchmark declare_benchmark() {
  return {.name = "memory-bandwidth",
          .part = "caches",
          .level = 0,
          .summary =
              "All compute units repeatedly reading one small array: from a cache level, from "
              "local memory, or as a texture",
          .work_description =
              "the bytes read, or written. The cache sets n, so there are no rows under --n",
          .unit = unit::gigabytes,
          .cases = {"l1", "l2", "l3", "local", "local-write", "texture"},
          .quick_cases = {"l1", "l2", "l3", "local", "texture"},
          .precisions = {"fp32"},
          .memory_bound = true,
          .shared_cache_case = "l3",
          .configs = {{KernelTarget::native},
                      {KernelTarget::gpu, {{"GROUP_SIZE", 256}, {"AT_ONCE", 4}}},
                      {KernelTarget::opencl_cpu, {{"AT_ONCE", 8}}}},
          .list_sizes = list_sizes,
          .get_requirements = get_requirements,
          .prepare_fp32 = prepare_experiment};
}

}  // namespace flopworth::benchmarks::caches
