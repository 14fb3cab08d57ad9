// The declaration of a benchmark: what to run and how to validate it. A benchmark never times or
// prints.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <format>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backends/interface/library.hpp"
#include "benchmarks/framework/kernel_config.hpp"
#include "benchmarks/framework/workspace.hpp"
#include "common/arithmetic.hpp"
#include "common/work.hpp"

namespace flopworth::benchmarks {

inline constexpr std::string_view portable_variant = "portable";

// A cache retains part of a stream that exceeds it, so a stream must exceed it by this factor.
inline constexpr std::uint64_t cache_overflow_factor = 4;

// Some drivers do not report a cache size.
inline std::uint64_t get_assumed_cache_bytes(const DeviceInfo& device) {
  return device.cache_bytes > 0 ? device.cache_bytes : 64 * mebibyte;
}

struct ProblemSize {
  std::uint64_t n = 0;
  std::uint64_t batch = 1;
  std::string subject;  // the case's parameter, such as "0-1" in "numa:0-1"
};

struct Problem {
  std::string case_name;  // without `subject`
  backends::Precision precision = backends::Precision::fp32;
  std::uint64_t n = 0;
  std::uint64_t batch = 1;
  std::string subject;
  std::string file;                                             // the path of --matrix
  std::optional<backends::ReducedPrecision> reduced_precision;  // if set, `precision` is FP32
};

// The inputs from which a benchmark chooses its problem sizes.
struct SizingContext {
  DeviceInfo device;
  std::uint64_t element_bytes = 0;
  // Exceeds the device's cache by cache_overflow_factor, unless the memory is too small for that.
  std::uint64_t array_bytes = 0;
  std::uint64_t n = 0;  // from --n, or 0
  int size_class = 0;   // from --size, or 0
  bool quick = false;
  bool is_library = false;
  std::string case_name;
  std::string file;
  std::vector<DeviceInfo> peers;  // the other devices that the worker can open concurrently

  // A GPU library runs about twenty times slower on a CPU, and no verdict uses that result.
  bool is_gpu_library_on_cpu() const {
    return is_library && device.kind == DeviceKind::cpu && !backends::is_native(device);
  }

  // A multiple of 1024, 1536 and 2048 work-items per compute unit, so the last wave is full.
  std::uint64_t get_full_wave_item_count() const {
    return std::uint64_t{std::max(1U, device.compute_units)} * 12288;
  }

  // Halves array_bytes for a benchmark that computes more than it streams. The inputs alone must
  // still overflow the cache, because non-temporal stores can bypass it.
  SizingContext with_smaller_arrays() const {
    SizingContext smaller = *this;
    smaller.array_bytes = std::min(
        array_bytes,
        std::max(array_bytes / 2, cache_overflow_factor * get_assumed_cache_bytes(device)));
    return smaller;
  }

  // Returns --n if given, else the entry for --size, else `default_n`.
  std::uint64_t choose_n(const std::array<std::uint64_t, 4>& size_classes,
                         std::uint64_t default_n) const {
    if (n > 0) {
      return n;
    }
    return size_class > 0 ? size_classes.at(size_class - 1) : default_n;
  }

  // As choose_n(), for an array's element count, with `size_classes` in MiB.
  std::uint64_t choose_element_count(std::array<std::uint64_t, 4> size_classes) const {
    for (std::uint64_t& size : size_classes) {
      size *= mebibyte / element_bytes;
    }
    return choose_n(size_classes, array_bytes / element_bytes);
  }
};

// The work and the memory of a problem, computed before anything is allocated.
struct ResourceRequirements {
  Work work;
  std::uint64_t array_bytes = 0;     // of the largest array
  unsigned array_count = 0;          // inputs and outputs, each on the host and on the device
  unsigned scratch_array_count = 0;  // on a GPU backend, during tuning
  unsigned host_array_count = 0;     // during input generation
  // The working set, if it differs from work.bytes. Cache benchmarks give 0.
  std::optional<std::uint64_t> footprint_bytes;
};

// Returns `count`. Throws BadInput if a 32-bit index cannot address that many elements.
inline std::uint64_t require_32_bit_count(std::uint64_t count) {
  if (count >> 32 != 0) {
    throw BadInput(std::format("{} elements are too many for 32-bit indices", count));
  }
  return count;
}

// A problem with allocated arrays. Every call of a launch function produces the same output.
struct Experiment {
  // The portable variant, on the CPU backend and on every other backend.
  std::function<backends::LaunchFunction(const KernelConfig&)> bind_cpu;
  std::function<backends::LaunchFunction(const KernelConfig&)> bind_device;
  std::function<backends::LaunchFunction(backends::Library&)> bind_library;
  std::function<void()> check;     // validates the host copies, or throws WrongResult
  std::function<Work()> get_work;  // set if the work depends on the inputs; call after `check`
};

// One benchmark at one size, as a part of a multi-device benchmark.
struct DeviceTask {
  std::string benchmark;  // runs with its first case, in FP32
  std::uint64_t n = 0;
};

// The tasks of each device, by device index.
using TaskAssignment = std::vector<std::vector<DeviceTask>>;

// The functions of a benchmark that runs other benchmarks on several devices concurrently.
struct MultiDeviceFunctions {
  // The first id is that of the device on which the problem was planned.
  std::vector<std::string> (*get_device_ids)(const Problem&) = nullptr;
  std::vector<DeviceTask> (*get_tasks)(const Problem&) = nullptr;
  // seconds[device][task] is the time of the whole task on that device.
  TaskAssignment (*assign_tasks)(std::span<const DeviceTask> tasks,
                                 const std::vector<std::vector<double>>& seconds) = nullptr;
};

// Cases or precisions that need another kernel, unit or check are a further declaration with the
// same `name` and a distinct `part`.
struct Benchmark {
  using PrepareFunction = Experiment (*)(Workspace&, const Problem&);

  std::string name;
  std::string part;
  int level = 0;
  bool with_transfers = level > 0;  // also timed with uploads and downloads
  std::string summary;
  std::string work_description;  // how its work is counted, and what n is
  std::string_view unit;
  std::vector<std::string> cases;        // the first is the default for studies
  std::vector<std::string> quick_cases;  // for --quick; empty for the first case only
  std::string library_case;              // the only case that libraries implement; empty for all
  std::vector<std::string> precisions = {"fp32", "fp64"};
  bool depends_on_precision = true;  // if false, the default is the first precision only
  bool has_portable = true;
  bool memory_bound = false;
  std::uint64_t study_n = 0;  // the default n of a study's workload; 0 if it is no proxy
  bool is_batched = false;    // n is the size of each of many problems
  // No other portable kernel can exceed its flop rate, so the harness repeats it if one does.
  bool is_arithmetic_peak = false;
  bool has_quick_energy = false;  // its energy is measured under --quick too
  // The case that fills the cache that a host's cores share. Skipped if several ranks share a host.
  std::string shared_cache_case;
  // Set if the benchmark reads the file of --matrix. Throws BadInput if the file is invalid.
  void (*validate_input_file)(const std::string& path) = nullptr;
  std::optional<MultiDeviceFunctions> multi_device;  // replaces the prepare functions
  std::vector<KernelConfig> configs;                 // empty if the benchmark launches no kernel
  // Returns no sizes if the case does not apply to the device.
  std::vector<ProblemSize> (*list_sizes)(const SizingContext&) = nullptr;
  ResourceRequirements (*get_requirements)(const Problem&) = nullptr;
  PrepareFunction prepare_fp32 = nullptr;
  PrepareFunction prepare_fp64 = nullptr;  // null if the precision does not matter

  std::string get_full_name() const { return part.empty() ? name : name + "-" + part; }

  std::uint64_t get_element_bytes(backends::Precision precision) const {
    return backends::get_precision_bytes(prepare_fp64 != nullptr ? precision
                                                                 : backends::Precision::fp32);
  }

  bool is_library_case(const std::string& case_name) const {
    return library_case.empty() || case_name == library_case;
  }

  Experiment prepare(Workspace& workspace, const Problem& problem) const {
    return (get_element_bytes(problem.precision) == 4 ? prepare_fp32 : prepare_fp64)(workspace,
                                                                                     problem);
  }
};

}  // namespace flopworth::benchmarks
