// Wraps the CUDA driver API's error codes, contexts and device attributes.
#pragma once

#include <cuda.h>

#include <string>

#include "common/inventory.hpp"

namespace flopworth::backends::cuda {

std::string format_error(CUresult result);
void check(CUresult result, const char* call);

// Returns the newest CUDA version that the driver supports, as 1000 * major + 10 * minor.
int get_driver_version();

// Retains a GPU's primary context, which NVIDIA's libraries also use.
class Context {
 public:
  explicit Context(CUdevice device);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() { cuDevicePrimaryCtxRelease(device_); }

  // Calls act on the calling thread's current context, and a process may have several GPUs open.
  CUresult make_current() const { return cuCtxSetCurrent(context_); }

  CUcontext get_handle() const { return context_; }

  // Maps the memory of `other` into this context, if the hardware supports peer access.
  void enable_peer_access(const Context& other) const;

 private:
  CUdevice device_;
  CUcontext context_ = nullptr;
};

// Returns the compute capability as 10 * major + minor.
int query_architecture(CUdevice device);

// The device's context must be current.
DeviceInfo describe_device(CUdevice device);

}  // namespace flopworth::backends::cuda
