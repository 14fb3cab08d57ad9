// Implements the mock driver's devices, contexts, streams and events.
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tests/cuda_mock/driver.hpp"
#include "tests/cuda_mock/kernel_abi.hpp"

struct CUevent_st {
  CUcontext context;
  std::optional<std::chrono::steady_clock::time_point> time;
};

namespace cuda_mock {
namespace {

std::array<CUctx_st, 2> contexts;
std::vector<int> visible;  // by ordinal; none before cuInit
thread_local CUcontext current = nullptr;

CUresult run_on_device(CUdevice device, const std::function<void(int gpu_index)>& work) {
  if (device < 0 || device >= std::ssize(visible)) {
    return visible.empty() ? CUDA_ERROR_NOT_INITIALIZED : CUDA_ERROR_INVALID_DEVICE;
  }
  work(visible[device]);
  return CUDA_SUCCESS;
}

int get_lock_file(int gpu_index) {
  static const std::array locks = {::creat("card0.lock", 0600), ::creat("card1.lock", 0600)};
  return locks.at(gpu_index);
}

CUresult run_in_context(CUcontext owner, const std::function<void()>& work) {
  const CUresult status = get_context_status(owner);
  if (status == CUDA_SUCCESS) {
    work();
  }
  return status;
}

}  // namespace

int get_architecture() {
  const char* const text = std::getenv("CUDA_MOCK_ARCHITECTURE");
  return text != nullptr ? std::stoi(text) : 80;
}

CUcontext get_current_context() { return current; }

CUresult get_context_status(CUcontext owner) {
  if (current == nullptr || current->reference_count == 0) {
    return CUDA_ERROR_INVALID_CONTEXT;
  }
  return owner != nullptr && owner != current ? CUDA_ERROR_INVALID_HANDLE : current->sticky_error;
}

// flopworth never uses the default stream, which is null.
CUresult enqueue(CUstream stream, std::function<CUresult()> work) {
  return stream == nullptr
             ? CUDA_ERROR_INVALID_HANDLE
             : run_in_context(stream->context, [&] { stream->queue.push_back(std::move(work)); });
}

CUresult drain_stream(CUstream stream) {
  for (; !stream->queue.empty() && get_context_status(stream->context) == CUDA_SUCCESS;
       stream->queue.pop_front()) {
    stream->context->sticky_error = stream->queue.front()();
  }
  return get_context_status(stream->context);
}

}  // namespace cuda_mock

using namespace cuda_mock;

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
CUresult cuInit(unsigned /*flags*/) {
  const char* device_list = std::getenv("CUDA_VISIBLE_DEVICES");
  visible.clear();
  for (const char digit : std::string(device_list != nullptr ? device_list : "0,1")) {
    if (digit == '0' || digit == '1') {
      visible.push_back(digit - '0');
    }
  }
  return visible.empty() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  *version = CUDA_VERSION;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult /*error*/, const char** text) {
  *text = "a simulated failure";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  return run_on_device(0, [&](int) { *count = static_cast<int>(visible.size()); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return run_on_device(ordinal, [&](int) { *device = ordinal; });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return run_on_device(device, [&](int) {
    std::snprintf(name, length, "Simulated GPU%s",
                  std::getenv("CUDA_MOCK_MIG") != nullptr ? " MIG 1g.10gb" : "");
  });
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  return run_on_device(device,
                       [&](int gpu_index) { *uuid = {{static_cast<char>(gpu_index + 1)}}; });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  static const std::map<CUdevice_attribute, int> values = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, get_architecture() / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, get_architecture() % 10},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 2},
      {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1'000'000},
      {CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, 2},
      {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 1'000'000},
      {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 4096},
      {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 1 << 20},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, max_shared_bytes},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
      {CU_DEVICE_ATTRIBUTE_INTEGRATED, 0},
      {CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, 0xfffe},
      {CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, 1},
      {CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, 0}};
  if (!values.contains(attribute)) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  return run_on_device(device, [&](int gpu_index) {
    *value = values.at(attribute) + (attribute == CU_DEVICE_ATTRIBUTE_PCI_BUS_ID ? gpu_index : 0);
  });
}

// With CUDA_MOCK_EXCLUSIVE set, a device admits one process at a time, by a lock file in the
// working directory.
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  if (std::getenv("CUDA_MOCK_EXCLUSIVE") != nullptr) {
    if (::flock(get_lock_file(visible.at(device)), LOCK_EX | LOCK_NB) != 0) {
      return CUDA_ERROR_DEVICE_UNAVAILABLE;
    }
    ::usleep(200'000);
  }
  return run_on_device(
      device, [&](int gpu_index) { ++(*context = &contexts.at(gpu_index))->reference_count; });
}

// The last release destroys the context, so its memory and streams must be freed first.
CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return run_on_device(device, [](int gpu_index) {
    if (CUctx_st& context = contexts.at(gpu_index);
        --context.reference_count == 0 && (context.used_bytes > 0 || !context.streams.empty())) {
      std::fputs("CUDA mock: a context was released before its memory and streams\n", stderr);
      std::abort();
    }
    if (std::getenv("CUDA_MOCK_EXCLUSIVE") != nullptr &&
        contexts.at(gpu_index).reference_count == 0) {
      ::flock(get_lock_file(gpu_index), LOCK_UN);
    }
  });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  current = context;
  return CUDA_SUCCESS;
}

CUresult cuDeviceCanAccessPeer(int* can_access, CUdevice device, CUdevice peer) {
  return run_on_device(peer, [&](int) { *can_access = device != peer ? 1 : 0; });
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned /*flags*/) {
  static std::set<std::pair<CUcontext, CUcontext>> enabled;
  if (peer == current) {
    return CUDA_ERROR_INVALID_DEVICE;
  }
  return enabled.emplace(current, peer).second ? get_context_status()
                                               : CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
}

CUresult cuCtxSynchronize() {
  run_in_context(nullptr, [] {
    for (CUstream stream : current->streams) {
      drain_stream(stream);
    }
  });
  return get_context_status();
}

CUresult cuStreamCreate(CUstream* stream, unsigned /*flags*/) {
  return run_in_context(nullptr,
                        [&] { current->streams.push_back(*stream = new CUstream_st{current}); });
}

CUresult cuStreamDestroy(CUstream stream) {
  stream->context->streams.remove(stream);
  delete stream;
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) { return drain_stream(stream); }

CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
  return run_in_context(nullptr, [&] { *event = new CUevent_st{current}; });
}

CUresult cuEventDestroy(CUevent event) {
  delete event;
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  event->time.reset();
  return event->context != stream->context ? CUDA_ERROR_INVALID_HANDLE : enqueue(stream, [event] {
    event->time = std::chrono::steady_clock::now();
    return CUDA_SUCCESS;
  });
}

#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent stop) {
  if (!start->time || !stop->time) {
    return CUDA_ERROR_NOT_READY;
  }
  *milliseconds = std::chrono::duration<float, std::milli>(*stop->time - *start->time).count();
  return CUDA_SUCCESS;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
