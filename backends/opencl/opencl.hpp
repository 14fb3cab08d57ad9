// Includes the OpenCL 1.2 C++ bindings, which every driver supports, and adds error handling.
#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <stdexcept>
#include <string>

#include "common/inventory.hpp"

namespace flopworth::backends::opencl {

inline void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) {
    throw std::runtime_error(std::string(call) + " failed with OpenCL error " +
                             std::to_string(status));
  }
}

template <typename T>
T query(const cl::Device& device, cl_device_info name) {
  T value{};
  check(device.getInfo(name, &value), "clGetDeviceInfo");
  return value;
}

// PoCL fails a build if another process, such as another MPI rank, writes the same program to its
// cache concurrently. So `attempt` is retried up to 3 times while it returns `build_failure`.
template <typename Status>
Status retry_build(Status build_failure, const auto& attempt) {
  Status status = attempt();
  for (int retry = 0; retry < 3 && status == build_failure; ++retry) {
    status = attempt();
  }
  return status;
}

DeviceInfo describe_device(const cl::Device& device);
bool has_extension(const cl::Device& device, const std::string& name);
bool has_images(const cl::Device& device);

// Returns one sub-device per NUMA node if the driver supports that, else two halves, else none.
std::vector<cl::Device> create_sub_devices(cl::Device device);

}  // namespace flopworth::backends::opencl
