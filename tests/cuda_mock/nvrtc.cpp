// A mock of NVRTC that compiles the given source for the host. The "cubin" names the architecture
// and the shared object. A misaligned vector access traps, as it does on a GPU.
#include <cuda.h>
#include <nvrtc.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <format>
#include <fstream>
#include <sstream>

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier)
struct _nvrtcProgram {
  std::string source, image, log;
};

namespace {

constexpr std::array architectures{75, 80, 90, 100};

std::string read_text(const std::filesystem::path& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

std::string add_kernel_exports(const std::string& source) {
  const std::string mark = "\nKERNEL ";
  // `__shared__` is defined as `static`, which `extern` cannot be combined with.
  std::string text = source;
  if (const std::size_t found = text.find("extern __shared__"); found != std::string::npos) {
    text.replace(found, std::strlen("extern __shared__"), "extern");
  }
  for (std::size_t position = 0; (position = source.find(mark, position)) != std::string::npos;) {
    position += mark.size();
    // A kernel may be defined in both branches of an #if.
    const std::string line = std::format(
        "\nEXPORT_KERNEL({})", source.substr(position, source.find('(', position) - position));
    text += !text.contains(line) ? line : "";
  }
  return text + "\n";
}

nvrtcResult return_size(const std::string& text, std::size_t* size) {
  *size = text.size() + 1;
  return NVRTC_SUCCESS;
}

nvrtcResult return_text(const std::string& text, char* to) {
  std::copy_n(text.c_str(), text.size() + 1, to);
  return NVRTC_SUCCESS;
}

}  // namespace

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char* const* options) {
  const std::string_view flag = "--gpu-architecture=";
  const auto* const target = std::find_if(
      options, options + count, [&](std::string_view option) { return option.starts_with(flag); });
  if (target == options + count) {
    return NVRTC_ERROR_INVALID_OPTION;
  }
  const std::string text = add_kernel_exports(program->source);
  std::filesystem::create_directories(KERNEL_CACHE);
  const std::string object = std::format(
      "{}/{:x}.so", KERNEL_CACHE, std::hash<std::string>()(read_text(RUNTIME_HEADER) + text));
  program->image = std::format("{} {}", *target + flag.size(), object);
  if (std::filesystem::exists(object)) {
    return NVRTC_SUCCESS;
  }
  const std::string temporary_path = std::format("{}.{}", object, ::gettid());
  std::ofstream(temporary_path + ".cpp") << text;
  const int status =
      // NOLINTNEXTLINE(bugprone-command-processor): a fixed command line
      std::system(std::format("'{0}' -std=c++17 -O1 -march=native -w -shared -fPIC "
                              "-fvisibility=hidden -fno-strict-aliasing "
                              "-fsanitize=alignment -fsanitize-undefined-trap-on-error -include "
                              "'{1}' '{2}.cpp' -o '{2}' "
                              "2>'{2}.log' && mv '{2}' '{3}'",
                              HOST_COMPILER, RUNTIME_HEADER, temporary_path, object)
                      .c_str());
  program->log = read_text(temporary_path + ".log");
  std::filesystem::remove(temporary_path + ".cpp");
  std::filesystem::remove(temporary_path + ".log");
  return status == 0 ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* /*name*/,
                               int /*headers*/, const char* const* /*texts*/,
                               const char* const* /*names*/) {
  *program = new _nvrtcProgram{source};
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  delete *program;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, std::size_t* size) {
  return return_size(program->image, size);
}
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* to) {
  return return_text(program->image, to);
}
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, std::size_t* size) {
  return return_size(program->image, size);
}
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* to) { return return_text(program->image, to); }
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, std::size_t* size) {
  return return_size(program->log, size);
}
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* to) {
  return return_text(program->log, to);
}
const char* nvrtcGetErrorString(nvrtcResult /*result*/) {
  return "the mock could not compile the program";
}

nvrtcResult nvrtcGetNumSupportedArchs(int* count) {
  *count = architectures.size();
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int* to) {
  std::ranges::copy(architectures, to);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcVersion(int* major, int* minor) {
  *major = CUDA_VERSION / 1000;
  *minor = 0;
  return NVRTC_SUCCESS;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier)
