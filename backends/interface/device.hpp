// Declares the interface that every backend implements: memory, copies, kernels and timing.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "backends/host/memory.hpp"
#include "common/inventory.hpp"

namespace flopworth::backends {

// Device memory. `handle` is the API's own: a host address, a cl_mem or a CUdeviceptr.
struct Buffer {
  std::shared_ptr<void> handle;
  std::size_t size_bytes = 0;

  template <typename T>
  T* as() const {
    return static_cast<T*>(handle.get());
  }
};

// Enqueues work on a device when called. It owns the resources that the work needs.
using LaunchFunction = std::function<void()>;

using MacroDefinitions = std::map<std::string, std::int64_t>;
// A buffer that a kernel reads through the texture units, four floats at a time.
struct Texture {
  Buffer texels;
};
using KernelArgument = std::variant<Buffer, Texture, std::uint32_t, std::uint64_t, float, double>;

// A launch of `group_count` groups of definitions["GROUP_SIZE"] work-items.
struct KernelCall {
  std::string_view source;  // in the language of docs/kernels.md
  MacroDefinitions definitions;
  std::string name;
  std::uint64_t group_count = 0;
  std::vector<KernelArgument> arguments;
};

inline constexpr std::size_t auxiliary_stream_count = 3;

// Work runs in the order in which it was enqueued, and is complete only after synchronize().
// Methods throw Unsupported for a limit of the device, and std::runtime_error for other failures.
class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceInfo& get_info() const = 0;

  virtual Buffer allocate(std::size_t size_bytes) = 0;
  virtual HostMemory allocate_pinned(std::size_t size_bytes) = 0;
  virtual void fill(const Buffer& buffer, std::uint8_t byte) = 0;
  virtual void upload(const Buffer& to, const HostMemory& from) = 0;
  virtual void download(const HostMemory& to, const Buffer& from) = 0;
  // Copies within the device. Offsets are in bytes, and the ranges must not overlap.
  virtual void copy(const Buffer& to, std::size_t to_offset, const Buffer& from,
                    std::size_t from_offset, std::size_t size_bytes) = 0;
  // Binds a copy to another device of the same backend. Returns null if the API has no peer copy.
  virtual LaunchFunction bind_peer_copy(Device& /*peer*/, const Buffer& /*to*/,
                                        const Buffer& /*from*/) {
    return nullptr;
  }
  // Redirects what `work` enqueues to an auxiliary stream, which runs concurrently with the main
  // stream and the others. Streams do not wait for each other, so the device must be idle
  // beforehand. synchronize() waits for all streams.
  virtual void enqueue_on_stream(std::size_t /*stream_index*/, const LaunchFunction& work) {
    work();
  }

  // Compiles the program on first use, and binds the arguments of `call`.
  virtual LaunchFunction bind_kernel(const KernelCall& call) = 0;

  // Submits the enqueued work, which a driver may otherwise defer until synchronize().
  virtual void flush() {}
  virtual void synchronize() = 0;
  // Runs `work` and synchronizes. Returns the elapsed time by the device's timer, if it has one.
  virtual std::optional<double> measure_device_seconds(const LaunchFunction& work) = 0;

  // Returns the cl_command_queue, or the CUstream after making its context current, for libraries.
  virtual void* get_native_queue() = 0;
};

// Whether `device` runs C++ on host memory instead of the kernel language.
inline bool is_native(const DeviceInfo& device) { return device.backend == "cpu"; }

class Backend {
 public:
  virtual ~Backend() = default;
  virtual std::size_t get_device_count() const = 0;
  // Returns the parent device's index for each sub-device. Sub-device i is opened with index
  // get_device_count() + i.
  virtual std::vector<std::size_t> list_partition_parents() { return {}; }
  virtual std::unique_ptr<Device> open(std::size_t index) = 0;
};

// The entry point of a backend's module. Throws Unsupported if there is no driver or device.
extern "C" Backend* flopworth_open_backend();

}  // namespace flopworth::backends
