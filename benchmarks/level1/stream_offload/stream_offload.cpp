#include "benchmarks/level1/stream_offload/stream_offload.hpp"

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level0/memory_bandwidth/memory_bandwidth.hpp"

namespace flopworth::benchmarks::stream_offload {
namespace {

std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  const std::uint64_t elements = mebibyte / sizing.element_bytes;
  return {{sizing.choose_n(
      {elements, 16 * elements, 64 * elements, 256 * elements},
      divide_round_up(sizing.with_smaller_arrays().array_bytes, 2 * sizing.element_bytes))}};
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t bytes =
      multiply_checked({problem.n, backends::get_precision_bytes(problem.precision)});
  return {
      .work = {.flops = 2 * problem.n, .bytes = 3 * bytes}, .array_bytes = bytes, .array_count = 3};
}

template <typename T>
backends::HostMemory get_host_range(const MirroredArray<T>& array, backends::IndexRange range) {
  return {{array.host.address, array.values().data() + range.begin}, range.size() * sizeof(T)};
}

// Chunks are assigned to streams round-robin. Each stream has its own buffers, and runs in order.
template <typename T>
backends::LaunchFunction bind_chunks(const Workspace& workspace, const Problem& problem,
                                     const std::array<MirroredArray<T>, 3>& arrays,
                                     KernelConfig config) {
  backends::Device& device = workspace.get_device();
  const std::uint64_t chunk_size = std::min(problem.n, config["CHUNK_KIB"] * kibibyte / sizeof(T));
  config.values.erase("CHUNK_KIB");
  std::vector<std::array<backends::Buffer, 3>> buffers(
      problem.case_name == "overlapped" ? backends::auxiliary_stream_count : 1);
  for (auto& stream_buffers : buffers) {
    std::ranges::generate(stream_buffers, [&] { return device.allocate(chunk_size * sizeof(T)); });
  }
  std::vector<backends::LaunchFunction> launches;
  for (std::uint64_t index = 0; index * chunk_size < problem.n; ++index) {
    const backends::IndexRange range{index * chunk_size,
                                     std::min((index + 1) * chunk_size, problem.n)};
    const std::size_t stream = index % buffers.size();
    const auto& chunk_buffers = buffers[stream];
    const backends::LaunchFunction triad = memory_bandwidth::bind_device(
        workspace,
        {problem.precision, 2, chunk_buffers[0], chunk_buffers[1], chunk_buffers[2], range.size()},
        config);
    const backends::LaunchFunction round_trip = [=, &device] {
      device.upload(chunk_buffers[0], get_host_range(arrays[0], range));
      device.upload(chunk_buffers[1], get_host_range(arrays[1], range));
      triad();
      device.download(get_host_range(arrays[2], range), chunk_buffers[2]);
    };
    launches.emplace_back([=, &device] { device.enqueue_on_stream(stream, round_trip); });
  }
  launches.emplace_back([&device] { device.synchronize(); });
  return chain_launches(launches);
}

template <typename T>
Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const auto a = workspace.create_host_input<T>(problem.n);
  const auto b = workspace.create_host_input<T>(problem.n);
  const auto out = workspace.create_host_output<T>(problem.n, Paging::pinned);
  const auto wrap_host_memory = [](const MirroredBuffer& array) {
    return backends::Buffer{array.host.address, array.host.size_bytes};
  };
  return {
      .bind_cpu =
          [=](const KernelConfig& config) {
            return memory_bandwidth::bind_cpu(
                {problem.precision, 2, wrap_host_memory(a), wrap_host_memory(b),
                 wrap_host_memory(out), problem.n},
                config);
          },
      .bind_device =
          [=, &workspace](const KernelConfig& config) {
            return bind_chunks<T>(workspace, problem, {a, b, out}, config);
          },
      .check = [=] { memory_bandwidth::check_output(2, a.values(), b.values(), out.values()); }};
}

KernelConfig make_gpu_config(int chunk_kibibytes) {
  return {KernelTarget::gpu,
          {{"GROUP_SIZE", 256}, {"STREAMS", 4}, {"STEPS", 1}, {"CHUNK_KIB", chunk_kibibytes}}};
}

KernelConfig make_opencl_cpu_config(int chunk_kibibytes) {
  return {KernelTarget::opencl_cpu,
          {{"STREAMS", 8}, {"STEPS", 1032}, {"CHUNK_KIB", chunk_kibibytes}}};
}

}  // namespace

Benchmark declare_benchmark() {
  return {.name = "stream-offload",
          .level = 1,
          .summary =
              "A triad on host arrays, in chunks whose transfers overlap the kernels or run "
              "serially. The CPU works in place",
          .work_description = "n elements per array; two arrays uploaded and one downloaded",
          .unit = unit::gigabytes,
          .cases = {"overlapped", "serial"},
          .depends_on_precision = false,
          .memory_bound = true,
          .study_n = 1 << 25,
          .configs = {{KernelTarget::native, {{"STREAMS", 1}}},
                      {KernelTarget::native, {{"STREAMS", 4}}},
                      make_gpu_config(2048),
                      make_gpu_config(8192),
                      make_opencl_cpu_config(512),
                      make_opencl_cpu_config(4096)},
          .list_sizes = list_sizes,
          .get_requirements = get_requirements,
          .prepare_fp32 = prepare_experiment<float>,
          .prepare_fp64 = prepare_experiment<double>};
}

}  // namespace flopworth::benchmarks::stream_offload
