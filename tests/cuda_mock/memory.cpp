// Implements the mock driver's memory and copies. A device address is an inaccessible host range.
// The data is stored elsewhere, starts with a poison value, and ends at a guard page.
#include <sys/mman.h>

#include <cstring>
#include <map>

#include "tests/cuda_mock/driver.hpp"

namespace cuda_mock {
namespace {

constexpr std::size_t page_bytes = 65536;  // a multiple of every system's page size
constexpr std::size_t alignment = 16;      // less than CUDA's, to detect short overruns

struct Allocation {
  CUcontext context;
  std::size_t bytes, mapped_bytes;
  char* mapping;
  char* data;
};

std::map<const char*, Allocation> allocations;
std::map<const char*, std::size_t> pinned;

std::size_t round_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

char* reserve_address_range(std::size_t bytes) {
  return static_cast<char*>(::mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

bool is_pinned(const void* address) {
  const auto next = pinned.upper_bound(static_cast<const char*>(address));
  return next != pinned.begin() && address < std::prev(next)->first + std::prev(next)->second;
}

const char* to_pointer(CUdeviceptr address) {
  return reinterpret_cast<const char*>(address);  // NOLINT(performance-no-int-to-ptr)
}

CUresult enqueue_copy(CUstream stream, void* to, const void* from, std::size_t bytes) {
  if (to == nullptr || from == nullptr) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  return enqueue(stream, [=] {
    std::memcpy(to, from, bytes);
    return CUDA_SUCCESS;
  });
}

}  // namespace

void* resolve_address(const void* address, std::size_t bytes) {
  auto next = allocations.upper_bound(static_cast<const char*>(address));
  if (next == allocations.begin()) {
    return nullptr;
  }
  const auto& [start, allocation] = *--next;
  const std::size_t offset = static_cast<const char*>(address) - start;
  return allocation.context == get_current_context() && offset + bytes <= allocation.bytes
             ? allocation.data + offset
             : nullptr;
}

}  // namespace cuda_mock

using namespace cuda_mock;

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
  *total = memory_bytes;
  *free = get_current_context() != nullptr ? memory_bytes - get_current_context()->used_bytes : 0;
  return get_context_status();
}

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  if (const CUresult status = get_context_status(); status != CUDA_SUCCESS || bytes == 0) {
    return bytes == 0 ? CUDA_ERROR_INVALID_VALUE : status;
  }
  if (get_current_context()->used_bytes + bytes > memory_bytes) {
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  get_current_context()->used_bytes += bytes;
  const std::size_t accessible_bytes = round_up(bytes, page_bytes);
  char* const mapping = reserve_address_range(accessible_bytes + page_bytes);
  ::mprotect(mapping, accessible_bytes, PROT_READ | PROT_WRITE);
  std::memset(mapping, 0x7b, accessible_bytes);
  const char* const start = reserve_address_range(accessible_bytes + page_bytes);
  allocations[start] = {get_current_context(), bytes, accessible_bytes + page_bytes, mapping,
                        mapping + accessible_bytes - round_up(bytes, alignment)};
  *address = reinterpret_cast<CUdeviceptr>(start);
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  const auto freed = allocations.extract(to_pointer(address));
  if (freed.empty()) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  freed.mapped().context->used_bytes -= freed.mapped().bytes;
  ::munmap(freed.mapped().mapping, freed.mapped().mapped_bytes);
  ::munmap(const_cast<char*>(freed.key()), freed.mapped().mapped_bytes);
  return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void** address, std::size_t bytes, unsigned /*flags*/) {
  if (const CUresult status = get_context_status(); status != CUDA_SUCCESS) {
    return status;
  }
  char* const start = reserve_address_range(bytes);
  ::mprotect(start, bytes, PROT_READ | PROT_WRITE);
  std::memset(start, 0x7b, bytes);
  pinned[start] = bytes;
  *address = start;
  return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void* address) {
  const auto freed = pinned.extract(static_cast<char*>(address));
  return !freed.empty() && ::munmap(address, freed.mapped()) == 0 ? CUDA_SUCCESS
                                                                  : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char byte, std::size_t bytes,
                         CUstream stream) {
  void* const to = resolve_address(to_pointer(address), bytes);
  return to == nullptr ? CUDA_ERROR_INVALID_VALUE : enqueue(stream, [=] {
    std::memset(to, byte, bytes);
    return CUDA_SUCCESS;
  });
}

// A copy from or to pageable memory is synchronous; one with pinned memory is asynchronous.
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, std::size_t bytes, CUstream stream) {
  const CUresult status = enqueue_copy(stream, resolve_address(to_pointer(to), bytes), from, bytes);
  return status != CUDA_SUCCESS || is_pinned(from) ? status : drain_stream(stream);
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  const CUresult status = enqueue_copy(stream, to, resolve_address(to_pointer(from), bytes), bytes);
  return status != CUDA_SUCCESS || is_pinned(to) ? status : drain_stream(stream);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  return enqueue_copy(stream, resolve_address(to_pointer(to), bytes),
                      resolve_address(to_pointer(from), bytes), bytes);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                           CUcontext from_context, std::size_t bytes, CUstream stream) {
  CUcontext caller = get_current_context();
  cuCtxSetCurrent(to_context);
  void* const target = resolve_address(to_pointer(to), bytes);
  cuCtxSetCurrent(from_context);
  const void* const source = resolve_address(to_pointer(from), bytes);
  cuCtxSetCurrent(caller);
  return enqueue_copy(stream, target, source, bytes);
}

CUresult cuTexObjectCreate(CUtexObject* texture, const CUDA_RESOURCE_DESC* resource,
                           const CUDA_TEXTURE_DESC* /*sampling*/,
                           const CUDA_RESOURCE_VIEW_DESC* /*view*/) {
  const auto& [address, format, channels, bytes] = resource->res.linear;
  *texture = reinterpret_cast<CUtexObject>(resolve_address(to_pointer(address), bytes));
  return *texture != 0 && resource->resType == CU_RESOURCE_TYPE_LINEAR &&
                 format == CU_AD_FORMAT_FLOAT && channels == 4
             ? CUDA_SUCCESS
             : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuTexObjectDestroy(CUtexObject /*texture*/) { return get_context_status(); }
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
