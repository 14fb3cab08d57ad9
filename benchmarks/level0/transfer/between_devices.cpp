#include "benchmarks/level0/transfer/between_devices.hpp"

#include "benchmarks/framework/checks.hpp"

namespace flopworth::benchmarks::between_devices {
namespace {

// One row for each other device of the backend; with --quick, only for the next one by id.
std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  std::vector<DeviceInfo> peers = sizing.peers;
  std::erase_if(peers,
                [&](const DeviceInfo& peer) { return peer.backend != sizing.device.backend; });
  const auto next = std::ranges::find_if(peers, [&](const DeviceInfo& peer) {
    return std::pair(peer.id.size(), peer.id) >
           std::pair(sizing.device.id.size(), sizing.device.id);
  });
  std::ranges::rotate(peers, next);
  std::vector<ProblemSize> copies;
  for (const DeviceInfo& peer :
       std::span(peers).first(std::min(peers.size(), sizing.quick ? 1 : peers.size()))) {
    SizingContext pair_sizing = sizing;
    pair_sizing.array_bytes =
        std::min({sizing.array_bytes, peer.max_allocation_bytes, peer.usable_memory_bytes / 2});
    copies.push_back(
        {.n = pair_sizing.choose_element_count({1, 16, 128, 512}), .subject = peer.id});
  }
  return copies;
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t bytes = multiply_checked({problem.n, sizeof(float)});
  return {.work = {.bytes = bytes}, .array_bytes = bytes, .array_count = 1, .host_array_count = 3};
}

Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  Workspace& peer_workspace = workspace.open_peer(problem.subject);
  const auto source = workspace.create_random_input<float>(problem.n, Paging::pageable);
  const auto target = peer_workspace.create_output<float>(problem.n, Paging::pageable);
  const auto bind = [=, &source_device = workspace.get_device(),
                     &target_device = peer_workspace.get_device()](
                        const KernelConfig&) -> backends::LaunchFunction {
    if (const backends::LaunchFunction direct =
            source_device.bind_peer_copy(target_device, target.device, source.device)) {
      return chain_launches({direct, [&source_device] { source_device.synchronize(); }});
    }
    return [=, &source_device, &target_device,
            staged = source_device.allocate_pinned(source.host.size_bytes)] {
      source_device.download(staged, source.device);
      source_device.synchronize();
      target_device.upload(target.device, staged);
      target_device.synchronize();
    };
  };
  return {.bind_device = bind, .check = [=] {
            expect_each(target.values(), 0, [&](auto i) { return source.values()[i]; });
          }};
}

}  // namespace

Benchmark declare_benchmark() {
  return {.name = "transfer",
          .part = "between-devices",
          .level = 0,
          .summary =
              "A copy to each other device of the backend: directly under CUDA, and through the "
              "host under OpenCL",
          .work_description = "n elements; the bytes that arrive",
          .unit = unit::gigabytes,
          .cases = {"device-to-device"},
          .precisions = {"fp32"},
          .memory_bound = true,
          .list_sizes = list_sizes,
          .get_requirements = get_requirements,
          .prepare_fp32 = prepare_experiment};
}

}  // namespace flopworth::benchmarks::between_devices
