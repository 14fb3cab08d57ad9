// The CPU backend: the host's cores as one device. Its kernels are C++, so it compiles nothing.
#include <hwy/targets.h>

#include "backends/host/nominal_peak.hpp"
#include "backends/host/threads.hpp"
#include "backends/host/topology.hpp"
#include "backends/interface/device.hpp"

namespace flopworth::backends {
namespace {

DeviceInfo describe_cpu() {
  const HostInfo host = describe_host();
  const std::int64_t targets = hwy::SupportedTargets() & HWY_TARGETS;
  DeviceInfo device{.backend = "cpu",
                    .kind = DeviceKind::cpu,
                    .name = host.cpu.empty() ? "CPU" : host.cpu,
                    .vendor = get_host_topology().vendor,
                    .architecture = hwy::TargetName(targets & -targets),  // lowest bit: best target
                    .compute_units = get_thread_count(),
                    .memory_bytes = host.memory_bytes,
                    .usable_memory_bytes = host.usable_memory_bytes,
                    .max_allocation_bytes = host.usable_memory_bytes,
                    .cache_bytes = get_host_topology().usable_cache_bytes,
                    .shares_host_memory = true};
  set_host_nominal_peaks(device, host.usable_cores);
  return device;
}

class CpuDevice final : public Device {
 public:
  CpuDevice() { set_thread_pinning(true); }
  CpuDevice(const CpuDevice&) = delete;
  CpuDevice& operator=(const CpuDevice&) = delete;
  ~CpuDevice() override { set_thread_pinning(false); }

  const DeviceInfo& get_info() const override { return info_; }

  Buffer allocate(std::size_t size_bytes) override {
    return {allocate_host(size_bytes).address, size_bytes};
  }
  HostMemory allocate_pinned(std::size_t size_bytes) override { return allocate_host(size_bytes); }

  void fill(const Buffer& buffer, std::uint8_t byte) override {
    fill_host(buffer.handle.get(), byte, buffer.size_bytes);
  }
  void upload(const Buffer& to, const HostMemory& from) override {
    copy_host(to.handle.get(), from.address.get(), from.size_bytes);
  }
  void download(const HostMemory& to, const Buffer& from) override {
    copy_host(to.address.get(), from.handle.get(), to.size_bytes);
  }
  void copy(const Buffer& to, std::size_t to_offset, const Buffer& from, std::size_t from_offset,
            std::size_t size_bytes) override {
    copy_host(to.as<char>() + to_offset, from.as<char>() + from_offset, size_bytes);
  }

  LaunchFunction bind_kernel(const KernelCall& /*call*/) override {
    throw Unsupported("backend cpu cannot run kernel-language programs");
  }

  void synchronize() override {}
  std::optional<double> measure_device_seconds(const LaunchFunction& work) override {
    work();
    return std::nullopt;
  }

  void* get_native_queue() override { return nullptr; }

 private:
  DeviceInfo info_ = describe_cpu();
};

class CpuBackend final : public Backend {
 public:
  std::size_t get_device_count() const override { return 1; }
  std::unique_ptr<Device> open(std::size_t /*index*/) override {
    return std::make_unique<CpuDevice>();
  }
};

}  // namespace

Backend* flopworth_open_backend() { return new CpuBackend; }

}  // namespace flopworth::backends
