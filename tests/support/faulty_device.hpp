// Wraps a real device, and injects faults into its calls.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stdexcept>

#include "tests/support/devices.hpp"

namespace flopworth {

class FaultyDevice final : public backends::Device {
 public:
  using Corruption = std::function<void(std::span<float>)>;

  explicit FaultyDevice(const std::string& backend = "opencl")
      : real_(open_first_device(backend)) {}

  DeviceInfo reported_info;  // replaces the real device's if its backend is set
  std::vector<backends::Buffer>* allocations = nullptr;
  Corruption corrupt_upload;
  Corruption corrupt_download;
  std::function<std::optional<double>(std::optional<double>)> clock = std::identity();
  std::function<bool(const backends::KernelCall&)> should_launch = [](const backends::KernelCall&) {
    return true;
  };
  int call_count = 0;
  int failing_call_index = -1;

  const DeviceInfo& get_info() const override {
    return reported_info.backend.empty() ? real_->get_info() : reported_info;
  }
  backends::Buffer allocate(std::size_t bytes) override {
    const backends::Buffer buffer = count_call().allocate(bytes);
    return allocations != nullptr ? allocations->emplace_back(buffer) : buffer;
  }
  backends::HostMemory allocate_pinned(std::size_t bytes) override {
    return count_call().allocate_pinned(bytes);
  }
  void fill(const backends::Buffer& buffer, std::uint8_t byte) override {
    count_call().fill(buffer, byte);
  }

  void upload(const backends::Buffer& to, const backends::HostMemory& from) override {
    const backends::HostMemory copy = backends::allocate_host(from.size_bytes);
    backends::copy_host(copy.address.get(), from.address.get(), from.size_bytes);
    apply_corruption(corrupt_upload, copy);
    count_call().upload(to, copy);
    real_->synchronize();
  }
  void download(const backends::HostMemory& to, const backends::Buffer& from) override {
    count_call().download(to, from);
    real_->synchronize();
    apply_corruption(corrupt_download, to);
  }
  void copy(const backends::Buffer& to, std::size_t to_offset, const backends::Buffer& from,
            std::size_t from_offset, std::size_t bytes) override {
    count_call().copy(to, to_offset, from, from_offset, bytes);
  }

  backends::LaunchFunction bind_kernel(const backends::KernelCall& kernel) override {
    return [this, kernel, launch = count_call().bind_kernel(kernel)] {
      count_call();
      if (should_launch(kernel)) {
        launch();
      }
    };
  }
  void synchronize() override { count_call().synchronize(); }
  std::optional<double> measure_device_seconds(const backends::LaunchFunction& work) override {
    return clock(count_call().measure_device_seconds(work));
  }
  void* get_native_queue() override { return real_->get_native_queue(); }

 private:
  backends::Device& count_call() {
    if (call_count++ == failing_call_index) {
      throw std::runtime_error("injected failure");
    }
    return *real_;
  }

  static void apply_corruption(const Corruption& corrupt, const backends::HostMemory& memory) {
    if (corrupt) {
      corrupt({memory.as<float>(), memory.size_bytes / sizeof(float)});
    }
  }

  std::unique_ptr<backends::Device> real_;
};

}  // namespace flopworth
