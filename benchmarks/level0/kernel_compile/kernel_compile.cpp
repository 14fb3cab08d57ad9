#include "benchmarks/level0/kernel_compile/kernel_compile.hpp"

#include <random>

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level0/kernel_compile/kernel_compile.kernel.hpp"

namespace flopworth::benchmarks::kernel_compile {
namespace {

using Word = std::uint32_t;

std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  return std::vector<ProblemSize>(backends::is_native(sizing.device) ? 0 : 1,
                                  {sizing.choose_n({1, 1, 1, 1}, 1)});
}

ResourceRequirements get_requirements(const Problem& problem) {
  return {.array_bytes = multiply_checked({problem.n, sizeof(Word)}), .array_count = 1};
}

// Some drivers finish compiling only at the first launch.
Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const auto out = workspace.create_output<Word>(problem.n, Paging::pageable);
  const auto salt = std::make_shared<std::array<Word, 2>>();
  const auto compile_and_run = [=, &workspace](KernelConfig config) {
    std::random_device entropy;
    *salt = {entropy(), entropy() / 4 | 1U << 30};
    config.values["SALT"] = std::int64_t{(*salt)[1]} << 32 | (*salt)[0];
    workspace.bind_kernel(kernel_compile_kernel, "add_salt", config,
                          divide_round_up(problem.n, config["GROUP_SIZE"]),
                          {out.device, problem.n})();
    workspace.get_device().synchronize();
  };
  return {.bind_device = [=](const KernelConfig& config) -> backends::LaunchFunction {
            return [=] { compile_and_run(config); };
          },
          .check =
              [=] {
                expect_each(out.values(), 0,
                            [&](Word i) { return (i + (*salt)[0] + (*salt)[1]) >> 1; });
              }};
}

}  // namespace

Benchmark declare_benchmark() {
  return {.name = "kernel-compile",
          .level = 0,
          .summary = "Compiling a small uncached kernel and running it once; not on backend cpu",
          .work_description = "the time from the source text to its n results",
          .unit = unit::microseconds,
          .cases = {"small"},
          .depends_on_precision = false,
          .configs = {{KernelTarget::gpu, {{"GROUP_SIZE", 32}}}, {KernelTarget::opencl_cpu}},
          .list_sizes = list_sizes,
          .get_requirements = get_requirements,
          .prepare_fp32 = prepare_experiment};
}

}  // namespace flopworth::benchmarks::kernel_compile
