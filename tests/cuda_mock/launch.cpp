// Implements the mock driver's modules and launches. Blocks run sequentially, in reverse order.
// CUDA_MOCK_FAILING_LAUNCH=N makes the Nth launch fail.
#include <dlfcn.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <format>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tests/cuda_mock/block.hpp"
#include "tests/cuda_mock/driver.hpp"

struct CUfunc_st {
  CUcontext context;
  const cuda_mock::KernelEntry* entry;
  int max_dynamic_bytes = -1;  // -1: 48 KiB minus the static shared memory
};

struct CUmod_st {
  CUcontext context;
  void* object;
  std::list<CUfunc_st> functions;
};

namespace cuda_mock {
namespace {

constexpr unsigned max_block_threads = 1024;
constexpr int default_shared_bytes = 48 << 10;

// The total over the module's kernels, less up to 32 bytes that the mock itself uses.
int get_static_shared_bytes(const KernelEntry& entry) {
  return std::max(0, static_cast<int>(entry.shared_end - entry.shared_begin) - 32);
}

CUresult run_grid(const KernelEntry& entry, unsigned blocks, unsigned threads,
                  unsigned dynamic_bytes, std::vector<std::uint64_t> values) {
  static const char* const failing_launch = std::getenv("CUDA_MOCK_FAILING_LAUNCH");
  static int launch_count = 0;
  if (failing_launch != nullptr && ++launch_count == std::atoi(failing_launch)) {
    return CUDA_ERROR_LAUNCH_FAILED;
  }
  std::vector<void*> addresses;
  for (std::uint64_t& value : values) {
    if (entry.argument_bytes[addresses.size()] < 0) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      value = reinterpret_cast<std::uintptr_t>(resolve_address(reinterpret_cast<void*>(value), 1));
      if (value == 0) {
        return CUDA_ERROR_ILLEGAL_ADDRESS;
      }
    }
    addresses.push_back(&value);
  }
  const std::span guard(entry.dynamic_shared + dynamic_bytes, guard_bytes);
  std::ranges::fill(guard, 0xff);
  for (unsigned block = blocks; block-- > 0;) {
    std::memset(entry.shared_begin, 0xff, entry.shared_end - entry.shared_begin);
    std::memset(entry.dynamic_shared, 0xff, dynamic_bytes);
    entry.thread->block.x = block;
    if (!run_block(entry, addresses.data(), threads)) {
      return CUDA_ERROR_LAUNCH_FAILED;
    }
  }
  return std::ranges::count(guard, 0xff) == guard_bytes ? CUDA_SUCCESS : CUDA_ERROR_ILLEGAL_ADDRESS;
}

}  // namespace
}  // namespace cuda_mock

using namespace cuda_mock;

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  const std::string text = static_cast<const char*>(image);
  if (const CUresult status = get_context_status(); status != CUDA_SUCCESS) {
    return status;
  }
  if (!text.starts_with(std::format("sm_{} ", get_architecture()))) {
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
  }
  void* const object = ::dlopen(&text[text.find(' ') + 1], RTLD_NOW);
  *module = object != nullptr ? new CUmod_st{get_current_context(), object} : nullptr;
  return object != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_IMAGE;
}

CUresult cuModuleUnload(CUmodule module) {
  ::dlclose(module->object);
  delete module;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  const auto* entry = static_cast<const KernelEntry*>(
      ::dlsym(module->object, (std::string(name) + "_entry").c_str()));
  *function = &module->functions.emplace_back(CUfunc_st{module->context, entry});
  return entry == nullptr ? CUDA_ERROR_NOT_FOUND : get_context_status(module->context);
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  *value = get_static_shared_bytes(*function->entry);
  return attribute == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES ? get_context_status(function->context)
                                                          : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ||
      std::cmp_greater(get_static_shared_bytes(*function->entry) + value, max_shared_bytes)) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  function->max_dynamic_bytes = value;
  return get_context_status(function->context);
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                        unsigned threads, unsigned threads_y, unsigned threads_z,
                        unsigned dynamic_bytes, CUstream stream, void** parameters,
                        void** /*extra*/) {
  const KernelEntry& entry = *function->entry;
  const int max_dynamic_bytes = function->max_dynamic_bytes >= 0
                                    ? function->max_dynamic_bytes
                                    : default_shared_bytes - get_static_shared_bytes(entry);
  if (blocks == 0 || blocks > INT32_MAX || threads == 0 ||
      threads > std::min(max_block_threads, entry.launch_bound) ||
      blocks_y * blocks_z * threads_y * threads_z != 1 ||
      std::cmp_greater(dynamic_bytes, max_dynamic_bytes)) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  if (const CUresult status = get_context_status(function->context); status != CUDA_SUCCESS) {
    return status;
  }
  std::vector<std::uint64_t> values;
  for (const int* bytes = entry.argument_bytes; *bytes != 0; ++bytes) {
    std::memcpy(&values.emplace_back(), *parameters++, *bytes < 0 ? sizeof(void*) : *bytes);
  }
  return enqueue(stream,
                 [=, &entry] { return run_grid(entry, blocks, threads, dynamic_bytes, values); });
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
