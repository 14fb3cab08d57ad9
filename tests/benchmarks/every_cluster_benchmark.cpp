// Run under mpirun: every distributed benchmark must pass its check on every buffer path and
// instruction set, at boundary sizes. The argument is a backend, or `gpu` for the GPU
// configurations on OpenCL.
#include <hwy/targets.h>

#include <print>
#include <ranges>

#include "benchmarks/burn/loads.hpp"
#include "harness/cluster/single_rank_communicator.hpp"
#include "tests/support/faulty_device.hpp"
#include "tests/support/test_matrix.hpp"

namespace flopworth {
namespace {

// Oclgrind is only fast enough for small problems, and for no library.
const bool is_oclgrind = std::getenv("OCLGRIND_DATA_RACES") != nullptr;

std::vector<std::uint64_t> list_test_sizes(const benchmarks::ClusterBenchmark& benchmark,
                                           const DeviceInfo& device) {
  if (is_oclgrind) {
    return {benchmark.kernel_benchmark == "fft" ? 2048U : 7U};
  }
  if (benchmark.kernel_benchmark == "fft") {
    return backends::is_native(device) ? std::vector<std::uint64_t>{4, 32, 2048, 1 << 20}
                                       : std::vector<std::uint64_t>{32, 8192};
  }
  return benchmark.kernel_benchmark == "gemm" ? std::vector<std::uint64_t>{7, 811}
                                              : std::vector<std::uint64_t>{7, 1031};
}

// Rank 0 of a job whose other ranks do not exist.
class StubCommunicator final : public harness::SingleRankCommunicator {
 public:
  explicit StubCommunicator(int rank_count) : rank_count_(rank_count) {}
  int get_rank_count() const override { return rank_count_; }

 private:
  int rank_count_;
};

// Rank 0 compiles the kernels into the shared disk cache while the other ranks sleep. Otherwise
// they would all compile the same programs at once.
void warm_kernel_cache(const benchmarks::ClusterBenchmark& benchmark,
                       const benchmarks::RankContext& context) {
  if (context.is_on_cpu() || is_oclgrind || benchmark.kernel_benchmark.empty()) {
    return;
  }
  if (context.communicator.get_rank() == 0) {
    benchmarks::Workspace workspace(context.get_device());
    StubCommunicator stub(context.communicator.get_rank_count());
    const benchmarks::ClusterExperiment experiment = benchmark.prepare_rank(
        {workspace, stub, context.problem, context.path, context.config, context.library});
    workspace.generate_inputs();
    workspace.upload_inputs();
    // PoCL finishes compiling at the first launch.
    const bool needs_launch = context.get_device().get_info().backend == "opencl";
    for (const benchmarks::Step& step : experiment.steps) {
      if (needs_launch && step.activity == benchmarks::Activity::compute && step.run) {
        step.run();
      }
    }
    context.get_device().synchronize();
  }
  context.communicator.broadcast_text("compiled");
}

void run_and_check(backends::Communicator& communicator, backends::Device& device,
                   const benchmarks::ClusterBenchmark& benchmark,
                   const benchmarks::Problem& problem, benchmarks::BufferPath path,
                   const benchmarks::KernelConfig& config, backends::Library* library = nullptr) {
  try {
    benchmarks::Workspace workspace(device, communicator.get_rank());
    const benchmarks::RankContext context{
        workspace,
        communicator,
        problem,
        path,
        benchmarks::complete_config(config, device.get_info(),
                                    backends::get_precision_bytes(problem.precision)),
        library};
    warm_kernel_cache(benchmark, context);
    const benchmarks::ClusterExperiment experiment = benchmark.prepare_rank(context);
    workspace.generate_inputs();
    workspace.upload_inputs();
    for (int iteration = 0; iteration < 2; ++iteration) {
      workspace.poison_outputs();
      for (const benchmarks::Step& step : experiment.steps) {
        if (step.run) {
          step.run();
        }
      }
      workspace.download_outputs();
    }
    experiment.check();
  } catch (const std::exception& error) {
    std::print(stderr, "{} {} n={} {}: {}\n", benchmark.name, problem.case_name, problem.n,
               benchmarks::format_config(config), error.what());
    std::_Exit(1);
  }
}

void run_scaling(backends::Communicator& communicator, backends::Device& device,
                 const benchmarks::ClusterBenchmark& benchmark, benchmarks::KernelTarget target,
                 benchmarks::BufferPath path) {
  const std::vector<benchmarks::KernelConfig> configs =
      list_tested_configs(benchmarks::find_benchmark(benchmark.kernel_benchmark), target, 2);
  // In the subset, a device runs each size in one precision. They alternate from the largest size
  // down, and start with FP32 for the GPU target and FP64 for the other.
  const bool runs_both = is_full_matrix() || target == benchmarks::KernelTarget::native;
  bool is_fp32 = target == benchmarks::KernelTarget::gpu;
  for (const std::uint64_t n :
       list_test_sizes(benchmark, device.get_info()) | std::views::reverse) {
    if (runs_both || is_fp32) {
      run_and_check(communicator, device, benchmark, {"strong", backends::Precision::fp32, n}, path,
                    configs.front());
    }
    if (runs_both || !is_fp32) {
      run_and_check(communicator, device, benchmark, {"strong", backends::Precision::fp64, n}, path,
                    configs.back());
    }
    is_fp32 = !is_fp32;
  }
}

void run_all(backends::Communicator& communicator, backends::Device& device,
             benchmarks::KernelTarget target, benchmarks::BufferPath path) {
  const auto pair =
      communicator.split(communicator.get_rank() < 2 ? 0 : backends::Communicator::no_group);
  for (const benchmarks::ClusterBenchmark& benchmark : benchmarks::get_cluster_benchmarks()) {
    if (benchmark.pattern == benchmarks::CommunicationPattern::scaling) {
      run_scaling(communicator, device, benchmark, target, path);
    } else if (benchmark.name == "mpi-contention") {
      run_and_check(communicator, device, benchmark, {"together", backends::Precision::fp64, 1031},
                    benchmarks::BufferPath::host, {});
    } else if (benchmark.pattern == benchmarks::CommunicationPattern::all || pair) {
      run_and_check(
          benchmark.pattern == benchmarks::CommunicationPattern::all ? communicator : *pair, device,
          benchmark, {"", backends::Precision::fp64, 1031}, path, {});
    }
  }
}

void run_libraries(backends::Communicator& communicator, backends::Device& device,
                   benchmarks::BufferPath path) {
  for (const backends::LibraryModule& module : backends::get_library_modules()) {
    const auto benchmark = std::ranges::find(benchmarks::get_cluster_benchmarks(), module.operation,
                                             &benchmarks::ClusterBenchmark::kernel_benchmark);
    if (module.backend == device.get_info().backend && is_testable(module, device.get_info()) &&
        benchmark != benchmarks::get_cluster_benchmarks().end() && benchmark->uses_libraries) {
      run_and_check(communicator, device, *benchmark,
                    {"strong", backends::Precision::fp32, module.operation == "fft" ? 8192U : 811U},
                    path, {},
                    backends::open_library(device, module.variant, module.operation).get());
    }
  }
}

void run_on_cpu(backends::Communicator& communicator) {
  const auto device = open_first_device("cpu");
  // Only the two-rank job runs every instruction set, since larger jobs are slow on a few cores.
  for (const auto target : communicator.get_rank_count() == 2 ? hwy::SupportedAndGeneratedTargets()
                                                              : std::vector<std::int64_t>()) {
    hwy::SetSupportedTargetsForTest(target);
    run_all(communicator, *device, benchmarks::KernelTarget::native, benchmarks::BufferPath::host);
  }
  hwy::SetSupportedTargetsForTest(0);
  run_all(communicator, *device, benchmarks::KernelTarget::native, benchmarks::BufferPath::direct);
  run_libraries(communicator, *device, benchmarks::BufferPath::host);
}

void run_on_backend(backends::Communicator& communicator, const std::string& backend) {
  const auto device = open_first_device(backend);
  run_all(communicator, *device,
          device->get_info().kind == DeviceKind::cpu ? benchmarks::KernelTarget::opencl_cpu
                                                     : benchmarks::KernelTarget::gpu,
          benchmarks::BufferPath::staged);
  if (!is_oclgrind) {
    run_libraries(communicator, *device, benchmarks::BufferPath::staged);
  } else if (communicator.get_rank() == 0) {
    benchmarks::burn::make_memory_load(*device, 20'008).run_iteration();
    benchmarks::burn::make_compute_load(
        *device, backends::Precision::fp32, 6,
        benchmarks::complete_config(benchmarks::find_benchmark("gemm").configs.back(),
                                    device->get_info(), 4))
        .run_iteration();
  }
}

void run_as_gpu(backends::Communicator& communicator) {
  FaultyDevice device;
  DeviceInfo reported_info = describe_reference_gpu();
  reported_info.backend = "opencl";
  device.reported_info = reported_info;
  run_all(communicator, device, benchmarks::KernelTarget::gpu, benchmarks::BufferPath::staged);
  if (communicator.get_rank() != 0) {
    return;  // the burn loads do not communicate
  }
  benchmarks::burn::make_memory_load(device, 100'008).run_iteration();
  benchmarks::burn::make_compute_load(
      device, backends::Precision::fp32, 66,
      benchmarks::complete_config(benchmarks::find_benchmark("gemm").configs.at(1), reported_info,
                                  4))
      .run_iteration();
}

}  // namespace
}  // namespace flopworth

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the test
int main(int argument_count, char** arguments) {
  const std::string mode = argument_count > 1 ? arguments[1] : "";
  const auto mpi = flopworth::backends::open_mpi();
  if (mode == "cpu") {
    flopworth::run_on_cpu(mpi->get_world());
  } else if (mode == "gpu") {
    flopworth::run_as_gpu(mpi->get_world());
  } else {
    flopworth::run_on_backend(mpi->get_world(), mode);
  }
}
