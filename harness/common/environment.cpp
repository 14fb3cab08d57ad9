#include "harness/common/environment.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <string_view>
#include <system_error>

namespace flopworth::harness {
namespace {

constexpr std::array ignored_prefixes = {"OMP_",
                                         "GOMP_",
                                         "KMP_",
                                         "BENCHMARK_",
                                         "GOTO_NUM_THREADS=",
                                         "MKL_NUM_THREADS=",
                                         "MKL_DOMAIN_NUM_THREADS=",
                                         "OPENBLAS_NUM_THREADS="};

}  // namespace

std::vector<std::string> get_measurement_environment() {
  std::vector<std::string> environment;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    if (std::ranges::none_of(ignored_prefixes, [&](auto name) { return text.starts_with(name); })) {
      environment.emplace_back(text);
    }
  }
  return environment;
}

void restart_without_thread_settings(const std::vector<std::string>& command_line) {
  const std::vector<std::string> environment = get_measurement_environment();
  if (environ[environment.size()] == nullptr) {
    return;
  }
  ::execve(std::filesystem::read_symlink("/proc/self/exe").c_str(),
           to_c_strings(command_line).data(), to_c_strings(environment).data());
  throw std::system_error(errno, std::generic_category(),
                          "cannot restart flopworth without the thread-count variables");
}

std::vector<char*> to_c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) {
    pointers.push_back(const_cast<char*>(text.c_str()));
  }
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace flopworth::harness
