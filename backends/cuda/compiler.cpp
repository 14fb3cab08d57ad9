#include "backends/cuda/compiler.hpp"

#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <format>
#include <memory>
#include <utility>

#include "backends/cuda/prelude.kernel.hpp"
#include "backends/kernel_language/program.hpp"
#include "common/errors.hpp"

#define NVRTC(function) FLOPWORTH_FIND(nvrtc_, function)

namespace flopworth::backends::cuda {
namespace {

void check_nvrtc(nvrtcResult result) {
  if (result != NVRTC_SUCCESS) {
    throw std::runtime_error(std::format("NVRTC failed with error {}", std::to_underlying(result)));
  }
}

std::string read_program_output(nvrtcProgram program,
                                nvrtcResult (*get_size)(nvrtcProgram, std::size_t*),
                                nvrtcResult (*get)(nvrtcProgram, char*)) {
  std::size_t size = 0;
  check_nvrtc(get_size(program, &size));
  std::string bytes(size, '\0');
  check_nvrtc(get(program, bytes.data()));
  return bytes;
}

std::pair<int, int> query_version(decltype(&nvrtcVersion) query) {
  std::pair<int, int> version;
  check_nvrtc(query(&version.first, &version.second));
  return version;
}

}  // namespace

std::string format_target(Target target) {
  return std::format("{}_{}", target.is_ptx ? "compute" : "sm", target.architecture);
}

Target choose_target(int architecture, std::span<const int> supported) {
  const auto newer = std::ranges::upper_bound(supported, architecture);
  if (newer == supported.begin()) {
    throw Unsupported(std::format(
        "the installed NVRTC does not support compute capability {}.{}; use --backend opencl",
        architecture / 10, architecture % 10));
  }
  const int nearest = *std::prev(newer);
  return {.architecture = nearest, .is_ptx = nearest != architecture};
}

std::string assemble_program_text(const KernelCall& call) {
  return flopworth::backends::assemble_program_text(prelude_kernel, call);
}

std::vector<int> Compiler::list_architectures() const {
  int count = 0;
  check_nvrtc(NVRTC(nvrtcGetNumSupportedArchs)(&count));
  std::vector<int> architectures(count);
  check_nvrtc(NVRTC(nvrtcGetSupportedArchs)(architectures.data()));
  return architectures;
}

int Compiler::get_release() const { return query_version(NVRTC(nvrtcVersion)).first; }

std::string Compiler::get_version() const {
  const auto [major, minor] = query_version(NVRTC(nvrtcVersion));
  return std::format("NVRTC {}.{}", major, minor);
}

CompiledProgram Compiler::compile(const std::string& text, Target target) const {
  nvrtcProgram program = nullptr;
  check_nvrtc(NVRTC(nvrtcCreateProgram)(&program, text.c_str(), "kernel", 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(
      &program, NVRTC(nvrtcDestroyProgram));
  const std::string architecture = "--gpu-architecture=" + format_target(target);
  const std::array options = {architecture.c_str(), "--std=c++17", "--ptxas-options=--verbose"};
  const nvrtcResult result = NVRTC(nvrtcCompileProgram)(program, options.size(), options.data());
  const std::string log =
      read_program_output(program, NVRTC(nvrtcGetProgramLogSize), NVRTC(nvrtcGetProgramLog));
  if (result != NVRTC_SUCCESS) {
    throw std::runtime_error(std::format("{}: {:.2000}", NVRTC(nvrtcGetErrorString)(result),
                                         log.substr(0, log.find('\0'))));
  }
  return {target.is_ptx
              ? read_program_output(program, NVRTC(nvrtcGetPTXSize), NVRTC(nvrtcGetPTX))
              : read_program_output(program, NVRTC(nvrtcGetCUBINSize), NVRTC(nvrtcGetCUBIN)),
          log};
}

}  // namespace flopworth::backends::cuda
