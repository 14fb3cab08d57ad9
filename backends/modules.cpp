#include "backends/modules.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "backends/cpu/registration.hpp"
#include "backends/cuda/registration.hpp"
#include "backends/host/affinity.hpp"
#include "backends/opencl/registration.hpp"
#include "common/names.hpp"
#include "common/shared_object.hpp"

namespace flopworth::backends {
namespace {

// A new backend is registered here. The order is that in which a run measures them.
std::span<const BackendRegistration> get_backends() {
  static const std::vector<BackendRegistration> backends = {
      declare_cpu_backend(),
      declare_opencl_backend(),
      declare_cuda_backend(),
  };
  return backends;
}

const std::string& get_registered_name(const BackendRegistration& backend) {
  return backend.capabilities.name;
}

std::vector<LibraryModule> list_library_modules() {
  std::vector<LibraryModule> modules;
  for (const auto& [capabilities, libraries] : get_backends()) {
    for (const LibraryRegistration& library : libraries) {
      for (const std::string& operation : library.operations) {
        modules.emplace_back(capabilities.name, library.variant, operation, library.module);
      }
    }
  }
  return modules;
}

}  // namespace

const std::vector<std::string>& get_backend_names() {
  static const auto names =
      get_backends() | std::views::transform(get_registered_name) | std::ranges::to<std::vector>();
  return names;
}

const BackendCapabilities& get_backend_capabilities(const std::string& name) {
  const std::string resolved_name = resolve_name("backend", name, get_backend_names());
  return std::ranges::find(get_backends(), resolved_name, get_registered_name)->capabilities;
}

std::span<const LibraryModule> get_library_modules() {
  static const std::vector<LibraryModule> modules = list_library_modules();
  return modules;
}

std::unique_ptr<Mpi> open_mpi() {
  return std::unique_ptr<Mpi>(
      load_module("mpi").find<decltype(flopworth_open_mpi)>("flopworth_open_mpi")());
}

std::unique_ptr<Backend> open_backend(const std::string& name) {
  return std::unique_ptr<Backend>(
      load_module(name).find<decltype(flopworth_open_backend)>("flopworth_open_backend")());
}

std::unique_ptr<Device> open_device(const std::string& id) {
  // The threads that a driver starts inherit this thread's affinity.
  const ScopedAffinity unpinned(get_permitted_processors());
  return open_backend(get_backend_name(id))->open(std::stoul(id.substr(id.find(':') + 1)));
}

std::unique_ptr<Library> open_library(Device& device, const std::string& variant,
                                      const std::string& operation) {
  for (const LibraryModule& entry : get_library_modules()) {
    if (entry.backend == device.get_info().backend && entry.variant == variant &&
        entry.operation == operation) {
      auto* const open = load_module(entry.module)
                             .find<decltype(flopworth_open_library)>("flopworth_open_library");
      return std::unique_ptr<Library>(open(device, variant));
    }
  }
  throw Unsupported(
      std::format("{} has no {} on {}", variant, operation, device.get_info().backend));
}

}  // namespace flopworth::backends
