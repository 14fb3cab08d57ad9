// Tests the CUDA kernels with NVIDIA's compiler and disassembler, which need no GPU.
#include <format>
#include <regex>
#include <set>

#include "backends/cuda/image_provider.hpp"
#include "harness/planning/plan.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/shell.hpp"
#include "tests/support/test_matrix.hpp"
#include "tools/precompile/gpu_programs.hpp"

namespace flopworth {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const std::vector<std::uint64_t> default_lengths = {512, 4096, 1 << 20};

std::string format_program_label(const backends::KernelCall& call, int architecture) {
  return std::format("sm_{} {} {}", architecture, call.name,
                     benchmarks::format_config({benchmarks::KernelTarget::gpu, call.definitions}));
}

// The mnemonics of a listing, such as "LDG.E.128.CONSTANT", and those of its longest innermost
// loop.
struct Disassembly {
  std::vector<std::string> all, loop;

  explicit Disassembly(const std::string& text) {
    std::map<std::string, std::size_t> labels;
    std::size_t last_loop_end = 0;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      std::string word;
      std::istringstream words(line);
      if (words >> word; word.starts_with(".L")) {
        labels[word.substr(0, word.size() - 1)] = all.size();
      } else if (word.starts_with("/*") && words >> word && (word[0] != '@' || words >> word)) {
        all.push_back(word);
        const std::size_t from = line.find("`(") + 2;
        const auto start = labels.find(line.substr(from, line.find(')', from) - from));
        if (word.starts_with("BRA") && start != labels.end()) {
          if (start->second >= last_loop_end && all.size() - start->second > loop.size()) {
            loop.assign(all.begin() + static_cast<std::ptrdiff_t>(start->second), all.end());
          }
          last_loop_end = all.size();
        }
      }
    }
  }
};

double count_matches(const std::vector<std::string>& mnemonics, const char* pattern) {
  const std::regex expression(pattern);
  return static_cast<double>(std::ranges::count_if(mnemonics, [&](const std::string& mnemonic) {
    return std::regex_search(mnemonic, expression);
  }));
}

bool is_streaming(const backends::KernelCall& call) {
  return call.name == "stream_tiles" || call.name == "sum_tiles" || call.name == "stencil_step" ||
         call.name == "scan_tiles";
}

bool has_code_expectations(const backends::KernelCall& call) {
  return is_streaming(call) || call.name == "run_chains" ||
         (call.name == "multiply_tiles" && call.definitions.at("WHOLE_TILES") == 1);
}

void expect_streaming(const backends::KernelCall& call, const Disassembly& listing) {
  const auto value = [&](const char* name, double fallback) {
    return call.definitions.contains(name) ? static_cast<double>(call.definitions.at(name))
                                           : fallback;
  };
  const double vectors = value("STREAMS", value("ROWS", value("STEPS", 0)));
  EXPECT_GE(count_matches(listing.all, "^LDG.*128"), vectors * value("INPUTS", 1));
  EXPECT_GE(count_matches(listing.all, "^STG.*128"), call.name == "sum_tiles" ? 0 : vectors);
}

void expect_fast_code(const backends::KernelCall& call, const Disassembly& listing) {
  // On GPUs with slow FP64, the compiler inserts NOPs.
  const double density =
      count_matches(listing.loop, "^[FD]FMA") / count_matches(listing.loop, "^(?!NOP)");
  if (is_streaming(call)) {
    expect_streaming(call, listing);
  } else if (call.name == "run_chains") {
    EXPECT_GE(density, 0.95);
  } else {
    // FP64 instructions issue at half rate or less, which leaves issue slots for other
    // instructions.
    const bool is_large = call.definitions.at("ITEM_ROWS") >= 8;
    EXPECT_GE(density, (is_large ? 0.82 : 0.66) - (call.definitions.at("FP64") == 1 ? 0.15 : 0));
    EXPECT_EQ(count_matches(listing.loop, "^LD[GS]\\b"),
              count_matches(listing.loop, "^LD[GS].*128"));
  }
}

struct CompileJob {
  const GpuPrograms::value_type* program;
  int architecture;
};

Factors list_job_factors(const CompileJob& job) {
  const backends::KernelCall& call = job.program->second;
  Factors factors = {std::to_string(job.architecture)};
  for (const auto& [name, value] : call.definitions) {
    factors.push_back(std::format("{} {}={}", call.name, name, value));
  }
  return factors;
}

class Nvrtc : public ShellTest {
 protected:
  // If a driver is installed, NVRTC may use its cache, and then writes no log.
  Nvrtc() { ::setenv("CUDA_CACHE_DISABLE", "1", 1); }

  const backends::cuda::Compiler compiler{backends::cuda::get_build_toolkit()};
};

class EveryProgram : public Nvrtc, public testing::WithParamInterface<std::string> {
 protected:
  // Omits the programs that the benchmark shares with another one.
  static GpuPrograms collect_own_programs() {
    GpuPrograms programs = collect_gpu_programs(GetParam(), default_lengths);
    std::map<std::string, std::string> base_benchmarks = {{"neural-net", "gemm"},
                                                          {"stream-offload", "memory-bandwidth"}};
    if (GetParam().starts_with("mpi-") && !programs.empty()) {
      base_benchmarks[GetParam()] = GetParam().substr(4);
    }
    if (base_benchmarks.contains(GetParam())) {
      for (const auto& [text, call] :
           collect_gpu_programs(base_benchmarks[GetParam()], default_lengths)) {
        programs.erase(text);
      }
    }
    return programs;
  }

  void expect_fast_compilation(const CompileJob& job, bool can_disassemble) {
    const auto& [text, call] = *job.program;
    SCOPED_TRACE(format_program_label(call, job.architecture));
    const auto [image, log] = compiler.compile(text, {job.architecture});
    ASSERT_TRUE(image.starts_with("\177ELF"));
    EXPECT_THAT(log, HasSubstr(" 0 bytes stack frame, 0 bytes spill stores"));
    EXPECT_THAT(log, testing::Not(testing::ContainsRegex(" [1-9][0-9]* bytes (spill|stack)")));
    if (can_disassemble && has_code_expectations(call)) {
      ASSERT_EQ(run_shell("nvdisasm --print-code " +
                          directory.write_file("kernel.cubin", image).string()),
                0);
      expect_fast_code(call, Disassembly(out));
    }
  }

  // Compiles the benchmark's first program, or in the full matrix the first of each kernel.
  void expect_compilation(int architecture) const {
    std::set<std::string> compiled_kernels;
    for (const auto& [text, call] : programs) {
      if ((is_full_matrix() || compiled_kernels.empty()) &&
          compiled_kernels.insert(call.name).second) {
        EXPECT_TRUE(compiler.compile(text, {architecture}).image.starts_with("\177ELF"))
            << format_program_label(call, architecture);
      }
    }
  }

  const GpuPrograms programs = collect_own_programs();
};

// The matrix is every program on Ampere, Hopper and Blackwell. The default subset covers each of
// those architectures, and each value of each macro of each kernel.
TEST_P(EveryProgram, CompilesToFastCodeWithoutSpills) {
  const bool can_disassemble = run_shell("nvdisasm --version") == 0;
  const std::vector<int> supported = compiler.list_architectures();
  std::vector<CompileJob> jobs;
  for (const auto& program : programs) {
    for (const int architecture : {90, 80, 120}) {
      if (std::ranges::contains(supported, architecture)) {
        jobs.push_back({&program, architecture});
      }
    }
  }
  if (programs.empty()) {
    GTEST_SKIP() << GetParam() << " has no CUDA program of its own";
  }
  run_matrix(jobs, Coverage::values, list_job_factors, [&](const CompileJob& job) {
    expect_fast_compilation(job, can_disassemble);
    return true;
  });
  expect_compilation(supported.front());
  expect_compilation(supported.back());
  if (!can_disassemble) {
    GTEST_SKIP() << "there is no nvdisasm, so only the compiler's report was checked";
  }
}

INSTANTIATE_TEST_SUITE_P(Nvrtc, EveryProgram, testing::ValuesIn(list_gpu_program_users()),
                         [](const auto& each) { return to_test_name(each.param); });

TEST_F(Nvrtc, CompilesPtxForANewerGpu) {
  const auto target = backends::cuda::choose_target(990, compiler.list_architectures());
  EXPECT_THAT(compiler.compile(collect_gpu_programs("reduction", {}).begin()->first, target).image,
              HasSubstr(".entry sum_tiles"));
}

TEST(CudaTarget, IsMachineCodeUnlessTheGpuIsUnknown) {
  const std::vector supported = {75, 80, 90};
  EXPECT_EQ(backends::cuda::format_target(backends::cuda::choose_target(80, supported)), "sm_80");
  EXPECT_EQ(backends::cuda::format_target(backends::cuda::choose_target(140, supported)),
            "compute_90");
  EXPECT_THROW(backends::cuda::choose_target(70, supported), Unsupported);
}

TEST(CudaToolkit, IsNoNewerThanTheDriverOrTheGpu) {
  EXPECT_THAT(backends::cuda::Toolkit(13, 90).get_releases(), testing::ElementsAre(13, 12));
  EXPECT_THAT(backends::cuda::Toolkit(12, 90).get_releases(), testing::ElementsAre(12));
  EXPECT_THAT(backends::cuda::Toolkit(13, 70).get_releases(), testing::ElementsAre(12));
  EXPECT_THAT([] { backends::cuda::Toolkit(13, 90).load("absent"); },
              ThrowsMessage<Unsupported>(HasSubstr("libabsent.so.13 or libabsent.so.12")));
}

TEST(CudaImages, SelectsTheNewestCompatiblePrecompiledImage) {
  const TemporaryDirectory directory;
  for (const backends::cuda::Target target : {backends::cuda::Target{70}, {80}, {86}, {100}}) {
    directory.write_file(get_image_path(12, target, "text"), format_target(target));
  }
  directory.write_file(backends::cuda::get_image_path(13, {87}, "text"), "too new for the driver");
  const auto get_image = [&](int architecture) {
    return backends::cuda::ImageProvider(backends::cuda::Toolkit(12, architecture), architecture,
                                         directory.get_path())
        .get_image("text");
  };
  EXPECT_EQ(get_image(70), "sm_70");
  EXPECT_EQ(get_image(80), "sm_80");
  EXPECT_EQ(get_image(89), "sm_86");
  EXPECT_EQ(get_image(103), "sm_100");
  EXPECT_ANY_THROW(get_image(90));
}

TEST(CudaImages, PrecompilesEveryProgramOfADefaultRun) {
  GpuPrograms precompiled;
  for (const std::string& name : list_gpu_program_users()) {
    precompiled.merge(collect_gpu_programs(name, list_precompiled_lengths()));
  }
  const DeviceInfo gpu = describe_reference_gpu();
  for (const harness::PlannedMeasurement& planned :
       harness::make_plan(harness::resolve_selection({.size_class = 1}),
                          {.usable_memory_bytes = gpu.memory_bytes}, std::span(&gpu, 1))) {
    for (const auto& [text, call] :
         collect_gpu_programs(*planned.request.benchmark, planned.request.problem)) {
      EXPECT_TRUE(precompiled.contains(text)) << format_program_label(call, 0);
    }
  }
}

}  // namespace
}  // namespace flopworth
