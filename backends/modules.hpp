// The registry of backends and libraries, and the loading of their modules.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backends/communicator.hpp"
#include "backends/interface/device.hpp"
#include "backends/interface/library.hpp"
#include "backends/interface/registration.hpp"

namespace flopworth::backends {

// One operation of one library on one backend. `operation` is a benchmark's full name.
struct LibraryModule {
  std::string backend;
  std::string variant;
  std::string operation;
  std::string module;
};

const std::vector<std::string>& get_backend_names();
// Throws BadInput for an unknown name.
[[gnu::no_dangling]] const BackendCapabilities& get_backend_capabilities(const std::string& name);
std::span<const LibraryModule> get_library_modules();

// These throw Unsupported, with the reason, if the module was not built or its library is not
// installed.
std::unique_ptr<Mpi> open_mpi();
std::unique_ptr<Backend> open_backend(const std::string& name);
// `id` is a device id such as "cuda:1".
std::unique_ptr<Device> open_device(const std::string& id);
std::unique_ptr<Library> open_library(Device& device, const std::string& variant,
                                      const std::string& operation);

}  // namespace flopworth::backends
