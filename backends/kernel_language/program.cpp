#include "backends/kernel_language/program.hpp"

#include <format>

#include "backends/kernel_language/helpers.kernel.hpp"
#include "backends/kernel_language/subgroups.kernel.hpp"
#include "common/errors.hpp"

namespace flopworth::backends {

std::string assemble_program_text(std::string_view prelude, const KernelCall& call) {
  std::string text;
  for (const auto& [name, value] : call.definitions) {
    text += std::format("#define {} {}\n", name, value);
  }
  return std::format("{}{}{}{}#line 1\n{}", text, prelude, helpers_kernel, subgroups_kernel,
                     call.source);
}

unsigned get_checked_group_size(const KernelCall& call, std::size_t max_group_size) {
  const auto size = static_cast<unsigned>(call.definitions.at("GROUP_SIZE"));
  if (size > max_group_size) {
    throw Unsupported(std::format("kernel {} needs groups of {} work-items; the device allows {}",
                                  call.name, size, max_group_size));
  }
  return size;
}

std::uint64_t get_large_shared_bytes(const KernelCall& call) {
  const auto found = call.definitions.find("LARGE_SHARED_BYTES");
  return found == call.definitions.end() ? 0 : found->second;
}

void require_local_memory(const KernelCall& call, std::uint64_t size_bytes,
                          const DeviceInfo& device) {
  if (size_bytes > device.local_memory_bytes) {
    throw Unsupported(std::format("kernel {} needs {} bytes of local memory; the device has {}",
                                  call.name, size_bytes, device.local_memory_bytes));
  }
}

}  // namespace flopworth::backends
