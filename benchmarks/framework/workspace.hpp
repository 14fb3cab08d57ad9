// Owns one problem's host and device arrays, generates its inputs and binds its kernels.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backends/host/threads.hpp"
#include "backends/interface/device.hpp"
#include "benchmarks/framework/kernel_config.hpp"
#include "benchmarks/framework/random.hpp"

namespace flopworth::benchmarks {

// A host copy and a device copy of an array. On the CPU backend they alias the same memory.
struct MirroredBuffer {
  backends::HostMemory host;
  backends::Buffer device;
};

template <typename T>
struct MirroredArray : MirroredBuffer {
  std::span<T> values() const { return {host.as<T>(), host.size_bytes / sizeof(T)}; }
};

enum class Paging { pageable, pinned };

// The seed of a workspace's input number `input_index`, counted from zero in order of creation.
inline std::uint64_t get_input_seed(std::uint64_t seed_stream, std::uint64_t input_index) {
  return (seed_stream << 8) + input_index + 1;
}

class Workspace {
 public:
  // Workspaces with different values of `seed_stream` get different random inputs.
  explicit Workspace(backends::Device& device, std::uint64_t seed_stream = 0)
      : device_(device), seed_stream_(seed_stream) {}

  backends::Device& get_device() const { return device_; }

  // Opens device `id`. The peer workspace's outputs are poisoned and downloaded with this one's.
  Workspace& open_peer(const std::string& id);

  // `initialize` is deferred until generate_inputs(), since a library may overwrite arrays while it
  // plans.
  template <typename T>
  MirroredArray<T> create_input(std::size_t count,
                                const std::function<void(std::span<T>)>& initialize,
                                Paging paging = Paging::pinned) {
    const MirroredArray<T> array{
        inputs_.emplace_back(allocate_mirrored(count * sizeof(T), paging))};
    generators_.emplace_back([array, initialize] { initialize(array.values()); });
    return array;
  }

  // Element i is get_element(i).
  template <typename T>
  MirroredArray<T> create_indexed_input(std::size_t count, const auto& get_element) {
    return create_input<T>(count, [get_element](std::span<T> values) {
      backends::for_each_index(
          values.size(), [&](std::uint64_t i) { values[i] = static_cast<T>(get_element(i)); });
    });
  }

  // Seeded random values in [-1, 1), which `adjust` may then modify.
  template <typename T>
  MirroredArray<T> create_random_input(std::size_t count, Paging paging = Paging::pinned,
                                       const std::function<void(std::span<T>)>& adjust = {}) {
    const auto initialize =
        [adjust, seed = get_input_seed(seed_stream_, inputs_.size())](std::span<T> values) {
          fill_uniform(values, seed);
          if (adjust) {
            adjust(values);
          }
        };
    return create_input<T>(count, initialize, paging);
  }

  // A random input in pinned host memory, which the launch function uploads itself.
  template <typename T>
  MirroredArray<T> create_host_input(std::size_t count) {
    const MirroredArray<T> array{inputs_.emplace_back(
        MirroredBuffer{.host = allocate_on_host(count * sizeof(T), Paging::pinned)})};
    generators_.emplace_back([array, seed = get_input_seed(seed_stream_, inputs_.size() - 1)] {
      fill_uniform(array.values(), seed);
    });
    return array;
  }

  template <typename T>
  MirroredArray<T> create_output(std::size_t count, Paging paging = Paging::pinned) {
    return {outputs_.emplace_back(allocate_mirrored(count * sizeof(T), paging))};
  }

  // An output in host memory, which the launch function downloads itself.
  template <typename T>
  MirroredArray<T> create_host_output(std::size_t count, Paging paging) {
    return {
        outputs_.emplace_back(MirroredBuffer{.host = allocate_on_host(count * sizeof(T), paging)})};
  }

  // An output that is never downloaded. It has a `host` copy only on the CPU backend.
  MirroredBuffer create_device_output(std::size_t bytes);

  // Downloads a device-only output, for a check that must inspect it.
  template <typename T>
  MirroredArray<T> download_copy(const MirroredBuffer& output) const {
    MirroredArray<T> copy{{backends::allocate_host(output.device.size_bytes)}};
    device_.download(copy.host, output.device);
    device_.synchronize();
    return copy;
  }

  // Uploads constants once, outside the timed transfers, as a library does for its plan.
  backends::Buffer upload_table(const backends::HostMemory& values);
  template <typename T>
  backends::Buffer upload_table(std::span<T> values) {
    const backends::HostMemory copy = backends::allocate_host(values.size_bytes());
    backends::copy_host(copy.address.get(), values.data(), copy.size_bytes);
    return upload_table(copy);
  }

  backends::LaunchFunction bind_kernel(std::string_view source, std::string name,
                                       const KernelConfig& config, std::uint64_t group_count,
                                       std::vector<backends::KernelArgument> arguments) const;

  // The harness calls the following. Poisoning sets all bits, which is a NaN in FP32 and FP64, so
  // that a kernel that writes nothing fails its check.
  void generate_inputs();
  void upload_inputs();
  void enqueue_download();
  void download_outputs();
  void poison_outputs();
  void poison_device_inputs();

 private:
  backends::HostMemory allocate_on_host(std::size_t bytes, Paging paging);
  MirroredBuffer allocate_mirrored(std::size_t bytes, Paging paging);
  bool has_device_copies() const { return !backends::is_native(device_.get_info()); }

  backends::Device& device_;
  std::shared_ptr<backends::Device> peer_device_;
  std::shared_ptr<Workspace> peer_;
  std::uint64_t seed_stream_;
  std::vector<MirroredBuffer> inputs_;
  std::vector<MirroredBuffer> outputs_;
  std::vector<std::function<void()>> generators_;
};

// A launch function that calls `launches` in order.
backends::LaunchFunction chain_launches(std::vector<backends::LaunchFunction> launches);

}  // namespace flopworth::benchmarks
