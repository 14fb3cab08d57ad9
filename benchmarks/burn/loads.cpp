#include "benchmarks/burn/loads.hpp"

#include <algorithm>
#include <bit>
#include <format>
#include <utility>

#include "benchmarks/burn/rewrite.kernel.hpp"
#include "benchmarks/level1/gemm/gemm.hpp"

namespace flopworth::benchmarks::burn {
namespace {

constexpr std::size_t word_bytes = sizeof(std::uint64_t);

class MemoryVerifier {
 public:
  explicit MemoryVerifier(backends::Device& device)
      : device_(device),
        report_{device.allocate_pinned(4 * word_bytes), device.allocate(4 * word_bytes)} {}

  WordMismatch operator()(const RewriteJob& job) {
    if (backends::is_native(device_.get_info())) {
      return verify_and_rewrite_on_cpu(job);
    }
    const bool has_reference = job.reference.handle != nullptr;
    backends::KernelCall call = make_rewrite_call(device_.get_info(), has_reference);
    call.group_count =
        divide_round_up(job.count, call.definitions["GROUP_SIZE"] * call.definitions["STEPS"]);
    call.arguments = {job.words,       has_reference ? job.reference : job.words,
                      report_.device,  job.count,
                      job.first_index, pattern_step,
                      job.old_key,     job.new_key,
                      ++launch_id_};
    const backends::LaunchFunction launch = device_.bind_kernel(call);
    device_.fill(report_.device, 0);
    launch();
    device_.download(report_.host, report_.device);
    device_.synchronize();
    const auto* const report = report_.host.as<std::uint64_t>();
    if (report[2] != launch_id_) {
      throw WrongResult(
          std::format("the validation kernel did not run on {}", device_.get_info().id));
    }
    return {report[0], report[1]};
  }

  // The self-test: a check that cannot fail would pass a dead device.
  void expect_mismatch(const RewriteJob& job) {
    if ((*this)(job).wrong_bits == 0) {
      throw WrongResult(
          std::format("validation self-test failed on {}: the injected error was not detected",
                      device_.get_info().id));
    }
  }

  void expect_match(const RewriteJob& job, const char* label) {
    if (const auto [word, bits] = (*this)(job); bits != 0) {
      throw WrongResult(std::format("{} wrong bit{} at byte {} of {} (mask {:#018x})",
                                    std::popcount(bits), std::has_single_bit(bits) ? "" : "s",
                                    (job.first_index + word) * word_bytes, label, bits));
    }
  }

 private:
  backends::Device& device_;
  MirroredBuffer report_;
  std::uint64_t launch_id_ = 0;
};

template <typename T>
Load make_typed_compute_load(backends::Device& device, backends::Precision precision,
                             std::uint64_t n, const KernelConfig& config) {
  Workspace workspace(device);  // the load keeps only the device's arrays
  const auto a = workspace.create_random_input<T>(n * n, Paging::pageable);
  const auto b = workspace.create_random_input<T>(n * n, Paging::pageable);
  const auto c = workspace.create_output<T>(n * n, Paging::pageable);
  const gemm::Job job{precision, n, n, n, false, false, a.device, b.device, c.device};
  const backends::LaunchFunction multiply = backends::is_native(device.get_info())
                                                ? gemm::bind_cpu(job)
                                                : gemm::bind_device(workspace, job, config);
  workspace.generate_inputs();
  workspace.upload_inputs();
  workspace.poison_outputs();
  multiply();
  workspace.download_outputs();
  gemm::check_output(job, a.values(), b.values(), c.values());

  const RewriteJob comparison{job.c, device.allocate(job.c.size_bytes),
                              n * n * sizeof(T) / word_bytes};
  device.copy(comparison.reference, 0, job.c, 0, job.c.size_bytes);
  const auto verifier = std::make_shared<MemoryVerifier>(device);
  verifier->expect_match(comparison, "the product");
  verifier->expect_mismatch(comparison);
  return {.work = {.flops = 2 * n * n * n, .bytes = 3 * n * n * sizeof(T)},
          .memory_bytes = 4 * job.c.size_bytes,
          .run_iteration = [=] {
            multiply();
            verifier->expect_match(comparison, "the product");
          }};
}

std::uint64_t get_sweep_key(std::uint64_t sweep) {
  const std::uint64_t key = (sweep / 2 + 1) * 0xD1342543DE82EF95;
  return sweep % 2 == 0 ? key : ~key;
}

}  // namespace

backends::KernelCall make_rewrite_call(const DeviceInfo& device, bool has_reference) {
  const KernelConfig config =
      make_untuned_config(device, sizeof(float),
                          {{"STEPS", device.kind == DeviceKind::cpu ? 32768 : 8},
                           {"HAS_REFERENCE", has_reference ? 1 : 0}});
  return {rewrite_kernel, config.values, "rewrite_words"};
}

Load make_compute_load(backends::Device& device, backends::Precision precision, std::uint64_t n,
                       const KernelConfig& config) {
  return backends::dispatch_precision(precision, [&]<typename T>(T) {
    return make_typed_compute_load<T>(device, precision, n, config);
  });
}

Load make_memory_load(backends::Device& device, std::uint64_t bytes) {
  const std::uint64_t max_block_bytes =
      std::min(device.get_info().max_allocation_bytes,
               device.get_info().kind == DeviceKind::cpu ? 256 * mebibyte : gibibyte);
  const std::uint64_t count = bytes / divide_round_up(bytes, max_block_bytes) / word_bytes;
  const auto verifier = std::make_shared<MemoryVerifier>(device);
  std::vector<RewriteJob> blocks;
  for (std::uint64_t block = 0; block < divide_round_up(bytes, max_block_bytes); ++block) {
    const backends::Buffer words = device.allocate(count * word_bytes);
    device.fill(words, 0);
    blocks.push_back({words, {}, count, block * count, get_sweep_key(0), get_sweep_key(0)});
    verifier->expect_mismatch(blocks.back());
  }
  return {.work = {.bytes = 2 * count * word_bytes},
          .memory_bytes = blocks.size() * count * word_bytes,
          .iterations_per_sweep = blocks.size(),
          .run_iteration = [=, iteration = std::uint64_t{0}]() mutable {
            RewriteJob& block = blocks[iteration % blocks.size()];
            block.old_key =
                std::exchange(block.new_key, get_sweep_key(iteration++ / blocks.size() + 1));
            verifier->expect_match(block, "the memory under test");
          }};
}

}  // namespace flopworth::benchmarks::burn
