// Plans the FFT on a device as a sequence of stages, each one launch and one pass over memory.
#include <algorithm>
#include <bit>
#include <format>
#include <ranges>

#include "backends/host/threads.hpp"
#include "benchmarks/level1/fft/fft.hpp"
#include "benchmarks/level1/fft/fft_butterfly.kernel.hpp"
#include "benchmarks/level1/fft/fft_groups.kernel.hpp"
#include "benchmarks/level1/fft/fft_lanes.kernel.hpp"

namespace flopworth::benchmarks::fft {
namespace {

using Factors = std::vector<std::uint64_t>;

// Returns the factors in ascending order. Requires that `length` has none except 2, 3 and 5.
Factors get_prime_factors(std::uint64_t length) {
  Factors primes;
  for (const std::uint64_t prime : {2, 3, 5}) {
    for (; length % prime == 0; length /= prime) {
      primes.push_back(prime);
    }
  }
  return primes;
}

// Factors `length` into the fewest stages of at most `max_length`, with balanced lengths.
Factors split_into_stages(std::uint64_t length, std::uint64_t max_length) {
  const Factors primes = get_prime_factors(length);
  for (std::size_t stage_count = 1;; ++stage_count) {
    Factors lengths(stage_count, 1);
    for (const std::uint64_t prime : primes | std::views::reverse) {
      *std::ranges::min_element(lengths) *= prime;
    }
    if (std::ranges::max(lengths) <= max_length || stage_count == primes.size()) {
      return lengths;
    }
  }
}

// The stages apply their prime factors in ascending order. For each, with `span` the product of all
// before it, entry span + k is the k-th power of the (prime * span)-th root of unity. The real
// parts come first, then the imaginary ones.
template <typename T>
backends::HostMemory create_twiddle_table(std::uint64_t length, const Factors& stage_lengths) {
  backends::HostMemory table = backends::allocate_host(2 * length * sizeof(T));
  std::uint64_t span = 1;
  for (const std::uint64_t stage_length : stage_lengths) {
    for (const std::uint64_t prime : get_prime_factors(stage_length)) {
      const auto set_entry = [&](std::uint64_t k) {
        const std::complex<double> root = compute_unit_root(k, prime * span);
        table.as<T>()[span + k] = static_cast<T>(root.real());
        table.as<T>()[length + span + k] = static_cast<T>(root.imag());
      };
      backends::for_each_index(span, set_entry, 1024);
      span *= prime;
    }
  }
  return table;
}

// The source and the definitions of one launch. bind_stages adds the definitions common to all.
struct Stage {
  KernelConfig config;
  std::string source;
};

// Plans fft_lanes.kernel, in which one work-item holds WIDTH columns in local memory.
class LanePlanner {
 public:
  LanePlanner(const DeviceInfo& device, const Job& job, KernelConfig config)
      : job_(job),
        config_(std::move(config)),
        max_points_(std::min(device.local_memory_bytes, 512 * kibibyte) /
                    (2 * backends::get_precision_bytes(job.precision))) {
    if (max_points_ < 256) {
      throw Unsupported(std::format(
          "{} has {} bytes of local memory, and the portable FFT needs {}", device.id,
          device.local_memory_bytes, 512 * backends::get_precision_bytes(job.precision)));
    }
  }

  Factors get_stage_lengths() const {
    return split_into_stages(job_.length, max_points_ / config_["WIDTH"]);
  }

  Stage plan_stage(std::uint64_t length) const {
    KernelConfig config = config_;
    config.set("RADIX", std::min(config["RADIX"], length));
    config.set("WIDTH", std::min(config["WIDTH"], length));
    config.set("COLUMNS", config["WIDTH"]);
    config.values.insert({{"LOG_LENGTH", std::countr_zero(length)},
                          {"INVERSE", job_.is_inverse},
                          {"COLUMN_PER_LANE", 1}});
    return {config, std::string(fft_butterfly_kernel).append(fft_lanes_kernel)};
  }

 private:
  Job job_;
  KernelConfig config_;
  std::uint64_t max_points_;
};

// Plans fft_groups.kernel, in which a group holds its points in registers. The plan does not depend
// on the device, so the same precompiled programs serve every GPU. Binding one that exceeds a
// device's limits throws Unsupported.
class GroupPlanner {
 public:
  GroupPlanner(const Job& job, const KernelConfig& config)
      : job_(job),
        config_(config),
        item_points_(choose_item_points(job, config)),
        max_points_(config["MAX_GROUP_SIZE"] * item_points_) {}

  Factors get_stage_lengths() const {
    return split_into_stages(job_.length, job_.length <= max_points_
                                              ? max_points_
                                              : max_points_ / config_["MIN_COLUMNS"]);
  }

  Stage plan_stage(std::uint64_t length) const {
    const Factors radices = get_radices(length);
    const std::uint64_t item_count =
        std::min(divide_round_up(length, item_points_), length / std::ranges::max(radices));
    // A strided stage coalesces across columns and needs 16 of them. A contiguous stage needs only
    // enough columns for a group of 128 work-items.
    const std::uint64_t column_count = std::min(
        std::max<std::uint64_t>(divide_round_up(128, item_count), length < job_.length ? 16 : 1),
        std::max<std::uint64_t>(config_["MAX_GROUP_SIZE"] / item_count, 1));
    std::uint64_t point_count = 0;
    std::uint64_t span = 1;
    std::string source = "#define EACH_PASS";
    for (std::size_t pass = 0; pass < radices.size(); span *= radices[pass++]) {
      const std::uint64_t radix = radices[pass];
      point_count = std::max(point_count, radix * divide_round_up(length / radix, item_count));
      if (pass + 1 < radices.size()) {
        source += std::format(" PASS({}, {}, {}, {:d})", radix, span, radices[pass + 1],
                              pass + 2 == radices.size());
      }
    }
    KernelConfig config{KernelTarget::gpu,
                        {{"FP64", config_["FP64"]}, {"WIDTH", 2}, {"COLUMN_PER_LANE", 0}}};
    config.set("RADIX", radices.front() % 2 == 0 ? radices.front() : 2);
    config.set("FIRST_RADIX", radices.front());
    config.set("LAST_RADIX", radices.back());
    config.set("COLUMN_ITEMS", item_count);
    config.set("POINT_COUNT", point_count);
    config.set("COLUMNS", column_count);
    config.set("GROUP_SIZE", column_count * item_count);
    config.set("LARGE_SHARED_BYTES",
               round_up(column_count * length, 32) * backends::get_precision_bytes(job_.precision));
    return {config, std::format("{}\n{}{}", source, fft_butterfly_kernel, fft_groups_kernel)};
  }

 private:
  // More than 16 points fit in registers only in FP32, and only in a single-stage transform.
  static std::uint64_t choose_item_points(const Job& job, const KernelConfig& config) {
    const bool allows_more = job.precision == backends::Precision::fp32 &&
                             job.length <= config["MAX_GROUP_SIZE"] * config["ITEM_POINTS"];
    return allows_more ? config["ITEM_POINTS"] : std::min<std::uint64_t>(config["ITEM_POINTS"], 16);
  }

  // Returns the prime factors, with the factors of 2 merged into radices of at most RADIX.
  Factors get_radices(std::uint64_t length) const {
    Factors radices;
    for (const std::uint64_t prime : get_prime_factors(length)) {
      if (prime == 2 && !radices.empty() && radices.back() < config_["RADIX"]) {
        radices.back() *= 2;
      } else {
        radices.push_back(prime);
      }
    }
    return radices;
  }

  Job job_;
  KernelConfig config_;
  std::uint64_t item_points_, max_points_;
};

backends::LaunchFunction bind_stages(Workspace& workspace, const Job& job, const auto& planner) {
  const Factors lengths = planner.get_stage_lengths();
  const backends::Buffer twiddles = workspace.upload_table(backends::dispatch_precision(
      job.precision, [&]<typename T>(T) { return create_twiddle_table<T>(job.length, lengths); }));
  const backends::Buffer scratch = lengths.size() > 1
                                       ? workspace.get_device().allocate(job.output.size_bytes)
                                       : backends::Buffer{};
  std::vector<backends::LaunchFunction> launches;
  backends::Buffer stage_input = job.input;
  std::uint64_t completed_length = 1;
  for (const std::uint64_t length : lengths) {
    Stage stage = planner.plan_stage(length);
    stage.config.values.insert({{"FFT_LENGTH", job.length},
                                {"OUTPUT_STRIDE", completed_length},
                                {"STAGE_LENGTH", length}});
    const std::uint64_t columns = job.batch_size * (job.length / length);
    const backends::Buffer stage_output =
        (lengths.size() - launches.size()) % 2 == 1 ? job.output : scratch;
    std::vector<backends::KernelArgument> arguments = {stage_input, stage_output, twiddles,
                                                       columns};
    if (stage.config.target == KernelTarget::gpu) {
      arguments.push_back(backends::dispatch_precision(job.precision, [&]<typename T>(T) {
        return backends::KernelArgument(T(job.is_inverse ? -1 : 1));
      }));
    }
    launches.push_back(workspace.bind_kernel(stage.source, "fft_stage", stage.config,
                                             divide_round_up(columns, stage.config["COLUMNS"]),
                                             arguments));
    stage_input = stage_output;
    completed_length *= length;
  }
  return chain_launches(launches);
}

}  // namespace

backends::LaunchFunction bind_device(Workspace& workspace, const Job& job,
                                     const KernelConfig& config) {
  return config.target == KernelTarget::gpu
             ? bind_stages(workspace, job, GroupPlanner(job, config))
             : bind_stages(workspace, job,
                           LanePlanner(workspace.get_device().get_info(), job, config));
}

}  // namespace flopworth::benchmarks::fft
