#include "benchmarks/level0/transfer/transfer.hpp"

#include "benchmarks/framework/checks.hpp"

namespace flopworth::benchmarks::transfer {
namespace {

bool has_upload(const Problem& problem) { return !problem.case_name.starts_with("from-device"); }
bool has_download(const Problem& problem) { return !problem.case_name.starts_with("to-device"); }

// The smallest size measures latency, and the largest bandwidth.
std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  const std::uint64_t largest =
      sizing.with_smaller_arrays().choose_element_count({1, 16, 128, 512});
  if (sizing.n > 0) {
    return {{largest}};
  }
  // On a CPU all cases are a host-to-host copy, so only one includes the intermediate sizes.
  const bool has_intermediate_sizes = !sizing.quick && (sizing.device.kind != DeviceKind::cpu ||
                                                        sizing.case_name == "to-device-pinned");
  std::vector<ProblemSize> sweep;
  for (std::uint64_t bytes = 256; bytes < largest * sizing.element_bytes; bytes *= 64) {
    if (sweep.empty() || has_intermediate_sizes) {
      sweep.push_back({bytes / sizing.element_bytes});
    }
  }
  sweep.push_back({largest});
  return sweep;
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t bytes =
      multiply_checked({problem.n, backends::get_precision_bytes(problem.precision)});
  const unsigned directions = has_upload(problem) && has_download(problem) ? 2 : 1;
  return {
      .work = {.bytes = directions * bytes}, .array_bytes = bytes, .array_count = 1 + directions};
}

// Each iteration waits for its copy, as an application must before it can use the data.
template <typename T>
Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const Paging paging = problem.case_name.ends_with("pinned") ? Paging::pinned : Paging::pageable;
  const auto source = workspace.create_random_input<T>(problem.n, paging);
  const auto uploaded = has_upload(problem)
                            ? workspace.create_output<T>(problem.n, Paging::pageable)
                            : MirroredArray<T>{};
  const auto downloaded = has_download(problem) ? workspace.create_host_output<T>(problem.n, paging)
                                                : MirroredArray<T>{};
  const backends::LaunchFunction launch = [=, &device = workspace.get_device(),
                                           uploads = has_upload(problem),
                                           downloads = has_download(problem)] {
    if (uploads && downloads) {
      device.enqueue_on_stream(0, [&] { device.upload(uploaded.device, source.host); });
    } else if (uploads) {
      device.upload(uploaded.device, source.host);
    }
    if (downloads) {
      device.download(downloaded.host, source.device);
    }
    device.synchronize();
  };
  // NOLINTNEXTLINE(performance-no-automatic-move)
  const auto bind = [launch](const KernelConfig&) { return launch; };
  return {.bind_cpu = bind, .bind_device = bind, .check = [=] {
            for (const auto& copy : {uploaded, downloaded}) {
              expect_each(copy.values(), 0,
                          [values = source.values()](std::uint64_t i) { return values[i]; });
            }
          }};
}

}  // namespace

Benchmark declare_benchmark() {
  return {.name = "transfer",
          .level = 0,
          .summary = "Copies between host and device over a range of sizes; on a CPU, host to host",
          .work_description = "n elements; the bytes that arrive, in both directions for `both`",
          .unit = unit::gigabytes,
          .cases = {"to-device-pinned", "from-device-pinned", "both-pinned", "to-device-pageable",
                    "from-device-pageable", "both-pageable"},
          .quick_cases = {"to-device-pinned", "from-device-pinned", "both-pinned",
                          "to-device-pageable"},
          .depends_on_precision = false,
          .memory_bound = true,
          .list_sizes = list_sizes,
          .get_requirements = get_requirements,
          .prepare_fp32 = prepare_experiment<float>,
          .prepare_fp64 = prepare_experiment<double>};
}

}  // namespace flopworth::benchmarks::transfer
