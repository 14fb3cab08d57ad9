// Declares what the program knows about a backend without loading its module. Each backend's
// directory has a registration.hpp, which must not include a vendor's header.
#pragma once

#include <string>
#include <vector>

namespace flopworth::backends {

// What generic code may know about a backend, so that it never compares backend names.
struct BackendCapabilities {
  std::string name;  // also the name of its module
  // Its buffers are ordinary host memory, so MPI messages need no staging.
  bool uses_host_buffers = false;
  // Its buffers have device addresses that a GPU-aware MPI accepts.
  bool has_device_addresses = false;
  // Its devices may also appear under their vendor's backend, which is preferred and reports more.
  bool is_vendor_neutral = false;
  // A driver may run kernels on the host's cores, where the worker's own threads must not spin.
  bool may_use_host_cores = false;
  // Lists environment settings ("NAME=value") that each expose one driver, without loading any.
  // Null if the backend has a single driver.
  std::vector<std::string> (*list_driver_settings)() = nullptr;
};

struct LibraryRegistration {
  std::string variant;
  std::string module;
  std::vector<std::string> operations;  // the full names of the benchmarks that it implements
};

struct BackendRegistration {
  BackendCapabilities capabilities;
  std::vector<LibraryRegistration> libraries;
};

}  // namespace flopworth::backends
