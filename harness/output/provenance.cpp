#include "harness/output/provenance.hpp"

#include <sys/utsname.h>

#include <array>
#include <cstdlib>
#include <ctime>
#include <format>
#include <regex>

namespace flopworth::harness {
namespace {

// The variables that change which devices are visible, which code runs or which arithmetic it uses.
constexpr std::array recorded_variables = {"CUBLAS_EMULATE_DOUBLE_PRECISION",
                                           "CUBLAS_EMULATE_SINGLE_PRECISION",
                                           "CUBLAS_EMULATION_STRATEGY",
                                           "CUDA_DEVICE_ORDER",
                                           "CUDA_LAUNCH_BLOCKING",
                                           "CUDA_VISIBLE_DEVICES",
                                           "FLOPWORTH_SUBGROUP_SIZE",
                                           "FLOPWORTH_THREADS",
                                           "GPU_DEVICE_ORDINAL",
                                           "MKL_CBWR",
                                           "MKL_ENABLE_INSTRUCTIONS",
                                           "NVIDIA_TF32_OVERRIDE",
                                           "OPENBLAS_CORETYPE",
                                           "OPENBLAS_L2_SIZE",
                                           "POCL_AFFINITY",
                                           "POCL_DEVICES",
                                           "POCL_MAX_PTHREAD_COUNT",
                                           "POCL_MAX_WORK_GROUP_SIZE",
                                           "POCL_MEMORY_LIMIT",
                                           "ROCR_VISIBLE_DEVICES",
                                           "ZE_AFFINITY_MASK",
                                           "ZE_FLAT_DEVICE_HIERARCHY"};

// "--output=/a/b.json" and "-o/a/b.json" keep their option.
std::string strip_argument_directory(const std::string& argument) {
  const std::size_t slash = argument.rfind('/');
  if (slash == std::string::npos) {
    return argument;
  }
  const std::size_t short_option = argument.starts_with('-') ? 2 : 0;
  const std::size_t option = argument.starts_with("--") ? argument.find('=') + 1 : short_option;
  return argument.substr(0, option) + argument.substr(slash + 1);
}

}  // namespace

results::Results make_empty_results(std::span<const std::string> command_line) {
  results::Results results{
      .version = FLOPWORTH_VERSION,
      .start_time = std::format("{:%Y-%m-%dT%H:%M:%SZ}", std::chrono::floor<std::chrono::seconds>(
                                                             std::chrono::system_clock::now()))};
  for (const std::string& argument : command_line) {
    results.command_line.push_back(strip_argument_directory(argument));
  }
  for (const char* name : recorded_variables) {
    if (const char* value = std::getenv(name); value != nullptr) {
      results.environment[name] = value;
    }
  }
  return results;
}

std::string strip_directories(const std::string& text) {
  static const std::regex directories(R"((^|[\s='"(<])[.~]*/([^\s/:'"]+/)+)");
  return std::regex_replace(text, directories, "$1");
}

results::MeasurementResult strip_directories(results::MeasurementResult row) {
  row.reason = strip_directories(row.reason);
  for (std::string& note : row.notes) {
    note = strip_directories(note);
  }
  return row;
}

std::string get_host_name() {
  utsname system{};
  ::uname(&system);
  return system.nodename;
}

}  // namespace flopworth::harness
