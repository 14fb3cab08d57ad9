// precompile DIRECTORY [BENCHMARK...]: fills an installation's lib/flopworth/kernels, so that CUDA
// works on a host that has a driver and no toolkit.

#include <algorithm>
#include <atomic>
#include <print>

#include "backends/cuda/image_provider.hpp"
#include "backends/host/threads.hpp"
#include "common/files.hpp"
#include "tools/precompile/gpu_programs.hpp"

namespace flopworth {
namespace {

// Every major architecture from Pascal on, 7.5, 8.6 (twice the FP32 lanes), and PTX for later GPUs.
std::vector<backends::cuda::Target> list_targets(const backends::cuda::Compiler& compiler) {
  std::vector<backends::cuda::Target> targets;
  for (const int architecture : compiler.list_architectures()) {
    if (architecture >= 60 &&
        (architecture % 10 == 0 || architecture == 75 || architecture == 86)) {
      targets.push_back({architecture});
    }
  }
  targets.push_back({targets.back().architecture, true});
  return targets;
}

void precompile(const std::filesystem::path& directory, const std::vector<std::string>& names) {
  GpuPrograms programs;
  for (const std::string& name : names) {
    programs.merge(collect_gpu_programs(name, list_precompiled_lengths()));
  }
  const backends::cuda::Compiler compiler(backends::cuda::get_build_toolkit());
  const std::vector<backends::cuda::Target> targets = list_targets(compiler);
  std::print(stderr, "Compiling {} programs for {} targets with {}\n", programs.size(),
             targets.size(), compiler.get_version());
  std::atomic<std::size_t> next = 0;
  backends::run_on_each_thread([&](unsigned) {
    for (std::size_t job = next++; job < programs.size() * targets.size(); job = next++) {
      const auto index = static_cast<std::ptrdiff_t>(job / targets.size());
      const std::string& text = std::next(programs.begin(), index)->first;
      const backends::cuda::Target target = targets[job % targets.size()];
      const std::filesystem::path path =
          directory / get_image_path(compiler.get_release(), target, text);
      std::filesystem::create_directories(path.parent_path());
      write_file(path, compiler.compile(text, target).image);
    }
  });
}

}  // namespace
}  // namespace flopworth

int main(int count, char** arguments) try {
  if (count < 2) {
    throw std::invalid_argument("usage: precompile DIRECTORY [BENCHMARK...]");
  }
  flopworth::precompile(arguments[1],
                        count == 2 ? flopworth::list_gpu_program_users()
                                   : std::vector<std::string>(arguments + 2, arguments + count));
  return 0;
} catch (const std::exception& error) {
  std::fputs((std::string(error.what()) + "\n").c_str(), stderr);
  return 1;
}
