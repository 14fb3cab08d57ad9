// The CUDA backend, on the driver API.

#include <algorithm>
#include <array>
#include <cstring>
#include <format>
#include <map>
#include <utility>

#include "backends/cuda/driver.hpp"
#include "backends/cuda/image_provider.hpp"
#include "backends/host/affinity.hpp"
#include "backends/host/pci.hpp"
#include "backends/interface/device.hpp"
#include "backends/kernel_language/program.hpp"
#include "common/errors.hpp"
#include "common/scoped_value.hpp"

// From CUDA 12.8 the header maps this name to a version that older CUDA 12 drivers lack, and one
// unresolved symbol would prevent the module from loading.
#undef cuEventElapsedTime
extern "C" CUresult CUDAAPI cuEventElapsedTime(float*, CUevent, CUevent);  // NOLINT

namespace flopworth::backends::cuda {
namespace {

CUdeviceptr get_device_pointer(const Buffer& buffer) {
  return reinterpret_cast<CUdeviceptr>(buffer.handle.get());
}

// cuLaunchKernel takes the address of each argument, and reads as many bytes as the kernel expects.
class LaunchParameters {
 public:
  explicit LaunchParameters(std::vector<KernelArgument> arguments)
      : arguments_(std::move(arguments)) {
    for (const KernelArgument& argument : arguments_) {
      std::visit([&](const auto& value) { add(value); }, argument);
    }
    for (std::uint64_t& slot : slots_) {
      addresses_.push_back(&slot);
    }
  }
  LaunchParameters(const LaunchParameters&) = delete;
  LaunchParameters& operator=(const LaunchParameters&) = delete;

  void** get_addresses() { return addresses_.data(); }

 private:
  template <typename T>
  void add(const T& value) {
    std::memcpy(&slots_.emplace_back(), &value, sizeof value);
  }
  void add(const Buffer& buffer) { add(get_device_pointer(buffer)); }
  void add(const Texture& /*texture*/) {
    throw std::logic_error("a Texture argument must be replaced by its CUtexObject");
  }

  std::vector<KernelArgument> arguments_;
  std::vector<std::uint64_t> slots_;
  std::vector<void*> addresses_;
};

class CudaDevice final : public Gpu {
 public:
  explicit CudaDevice(CUdevice device)
      : architecture_(query_architecture(device)),
        toolkit_(get_driver_version() / 1000, architecture_),
        images_(toolkit_, architecture_, get_installed_path("kernels")),
        context_(std::make_shared<Context>(device)) {
    activate_context();
    info_ = describe_device(device);
    info_.driver += ", " + images_.describe_origin();
    stream_ = create_stream();
    std::ranges::generate(auxiliary_streams_, [this] { return create_stream(); });
    current_stream_ = stream_.get();
    start_event_ = create_event();
    stop_event_ = create_event();
  }

  const DeviceInfo& get_info() const override { return info_; }
  const Toolkit& get_toolkit() const override { return toolkit_; }
  int get_architecture() const override { return architecture_; }
  void activate_context() const override { check(context_->make_current(), "cuCtxSetCurrent"); }

  Buffer allocate(std::size_t size_bytes) override {
    activate_context();
    CUdeviceptr address = 0;
    check(cuMemAlloc(&address, size_bytes), "cuMemAlloc");
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a handle, never dereferenced
    return {make_owning_handle(reinterpret_cast<void*>(address),
                               [address](void*) { cuMemFree(address); }),
            size_bytes};
  }

  HostMemory allocate_pinned(std::size_t size_bytes) override {
    activate_context();
    const ScopedAffinity local_affinity(list_local_processors(info_));
    void* address = nullptr;
    check(cuMemHostAlloc(&address, size_bytes, 0), "cuMemHostAlloc");
    return {make_owning_handle(address, cuMemFreeHost), size_bytes};
  }

  void fill(const Buffer& buffer, std::uint8_t byte) override {
    check(
        cuMemsetD8Async(get_device_pointer(buffer), byte, buffer.size_bytes, get_current_stream()),
        "cuMemsetD8Async");
  }
  void upload(const Buffer& to, const HostMemory& from) override {
    check(cuMemcpyHtoDAsync(get_device_pointer(to), from.address.get(), from.size_bytes,
                            get_current_stream()),
          "cuMemcpyHtoDAsync");
  }
  void download(const HostMemory& to, const Buffer& from) override {
    check(cuMemcpyDtoHAsync(to.address.get(), get_device_pointer(from), to.size_bytes,
                            get_current_stream()),
          "cuMemcpyDtoHAsync");
  }
  void copy(const Buffer& to, std::size_t to_offset, const Buffer& from, std::size_t from_offset,
            std::size_t size_bytes) override {
    check(
        cuMemcpyDtoDAsync(get_device_pointer(to) + to_offset,
                          get_device_pointer(from) + from_offset, size_bytes, get_current_stream()),
        "cuMemcpyDtoDAsync");
  }

  // Without peer access, the driver stages the copy through host memory.
  LaunchFunction bind_peer_copy(Device& peer, const Buffer& to, const Buffer& from) override {
    const std::shared_ptr<Context> other = dynamic_cast<CudaDevice&>(peer).context_;
    context_->enable_peer_access(*other);
    other->enable_peer_access(*context_);
    return [=, this] {
      check(cuMemcpyPeerAsync(get_device_pointer(to), other->get_handle(), get_device_pointer(from),
                              context_->get_handle(), from.size_bytes, get_current_stream()),
            "cuMemcpyPeerAsync");
    };
  }

  void enqueue_on_stream(std::size_t stream_index, const LaunchFunction& work) override {
    const ScopedValue<CUstream> stream_override(current_stream_,
                                                auxiliary_streams_.at(stream_index).get());
    has_auxiliary_work_ = true;
    work();
  }

  LaunchFunction bind_kernel(const KernelCall& call) override {
    activate_context();
    // The kernel's launch bounds make the compiler limit its registers for this group size.
    const unsigned group_size = get_checked_group_size(call, info_.max_group_size);
    if (!std::in_range<int>(call.group_count)) {
      throw Unsupported(std::format("kernel {} needs {} groups; CUDA allows 2^31 - 1 per launch",
                                    call.name, call.group_count));
    }
    const auto dynamic_bytes = static_cast<unsigned>(get_large_shared_bytes(call));
    CUfunction function = load_function(call, dynamic_bytes);
    std::vector<KernelArgument> arguments = call.arguments;
    std::vector<std::shared_ptr<CUtexObject>> textures;
    for (KernelArgument& argument : arguments) {
      if (const Texture* texture = std::get_if<Texture>(&argument)) {
        argument = std::uint64_t{*textures.emplace_back(create_texture(texture->texels))};
      }
    }
    return [this, function, group_size, dynamic_bytes,
            group_count = static_cast<unsigned>(call.group_count), textures,
            parameters = std::make_shared<LaunchParameters>(arguments)] {
      check(cuLaunchKernel(function, group_count, 1, 1, group_size, 1, 1, dynamic_bytes,
                           get_current_stream(), parameters->get_addresses(), nullptr),
            "cuLaunchKernel");
    };
  }

  void synchronize() override {
    check(cuStreamSynchronize(get_current_stream()), "cuStreamSynchronize");
    if (std::exchange(has_auxiliary_work_, false)) {
      for (const auto& stream : auxiliary_streams_) {
        check(cuStreamSynchronize(stream.get()), "cuStreamSynchronize");
      }
    }
  }

  std::optional<double> measure_device_seconds(const LaunchFunction& work) override {
    check(cuEventRecord(start_event_.get(), get_current_stream()), "cuEventRecord");
    work();
    check(cuEventRecord(stop_event_.get(), get_current_stream()), "cuEventRecord");
    synchronize();
    float milliseconds = 0;
    check(cuEventElapsedTime(&milliseconds, start_event_.get(), stop_event_.get()),
          "cuEventElapsedTime");
    return milliseconds / 1e3;
  }

  void* get_native_queue() override { return get_current_stream(); }

 private:
  CUstream get_current_stream() const {
    activate_context();
    return current_stream_;
  }

  // The result keeps the context alive, and synchronizes it before releasing `handle`.
  template <typename Handle, typename Release>
  std::shared_ptr<Handle> make_owning_handle(Handle* handle, Release release_handle) const {
    return {handle, [context = context_, release = std::move(release_handle)](Handle* owned) {
              context->make_current();
              cuCtxSynchronize();
              release(owned);
            }};
  }

  std::shared_ptr<CUstream_st> create_stream() const {
    // A blocking stream, so that a library's work on the default stream is ordered with ours.
    CUstream created = nullptr;
    check(cuStreamCreate(&created, CU_STREAM_DEFAULT), "cuStreamCreate");
    return make_owning_handle(created, cuStreamDestroy);
  }

  std::shared_ptr<CUevent_st> create_event() const {
    CUevent created = nullptr;
    check(cuEventCreate(&created, CU_EVENT_DEFAULT), "cuEventCreate");
    return make_owning_handle(created, cuEventDestroy);
  }

  std::shared_ptr<CUtexObject> create_texture(const Buffer& texels) const {
    CUDA_RESOURCE_DESC resource{.resType = CU_RESOURCE_TYPE_LINEAR};
    resource.res.linear = {get_device_pointer(texels), CU_AD_FORMAT_FLOAT, 4, texels.size_bytes};
    const CUDA_TEXTURE_DESC sampling{.filterMode = CU_TR_FILTER_MODE_POINT};
    const auto created = std::make_shared<CUtexObject>();
    check(cuTexObjectCreate(created.get(), &resource, &sampling, nullptr), "cuTexObjectCreate");
    return make_owning_handle(created.get(),
                              [created, texels](CUtexObject*) { cuTexObjectDestroy(*created); });
  }

  // A kernel must opt in to more than 48 KiB of shared memory.
  CUfunction load_function(const KernelCall& call, unsigned dynamic_bytes) {
    require_local_memory(call, dynamic_bytes, info_);  // before the slow compilation
    CUfunction function = nullptr;
    check(cuModuleGetFunction(&function, get_module(call), call.name.c_str()),
          "cuModuleGetFunction");
    if (dynamic_bytes > 0) {
      int static_bytes = 0;
      check(cuFuncGetAttribute(&static_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function),
            "cuFuncGetAttribute");
      require_local_memory(call, std::uint64_t{dynamic_bytes} + static_bytes, info_);
      check(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                               static_cast<int>(dynamic_bytes)),
            "cuFuncSetAttribute");
    }
    return function;
  }

  CUmodule get_module(const KernelCall& call) {
    const std::string text = assemble_program_text(call);
    std::shared_ptr<CUmod_st>& module = modules_[text];
    if (!module) {
      CUmodule loaded = nullptr;
      check(cuModuleLoadData(&loaded, images_.get_image(text).c_str()), "cuModuleLoadData");
      module = make_owning_handle(loaded, cuModuleUnload);
    }
    return module.get();
  }

  int architecture_;
  Toolkit toolkit_;
  ImageProvider images_;
  std::shared_ptr<Context> context_;
  DeviceInfo info_;
  std::shared_ptr<CUstream_st> stream_;
  std::array<std::shared_ptr<CUstream_st>, auxiliary_stream_count> auxiliary_streams_;
  CUstream current_stream_ = nullptr;
  bool has_auxiliary_work_ = false;
  std::shared_ptr<CUevent_st> start_event_;
  std::shared_ptr<CUevent_st> stop_event_;
  std::map<std::string, std::shared_ptr<CUmod_st>> modules_;
};

class CudaBackend final : public Backend {
 public:
  CudaBackend() {
    const CUresult status = cuInit(0);
    if (status == CUDA_ERROR_STUB_LIBRARY) {
      throw Unsupported("no NVIDIA driver is installed; libcuda is the CUDA Toolkit's stub");
    }
    if (status == CUDA_ERROR_NO_DEVICE) {
      throw Unsupported("the NVIDIA driver found no GPU");
    }
    if (status == CUDA_ERROR_SYSTEM_NOT_READY) {
      throw std::runtime_error(format_error(status) + "; is NVIDIA's Fabric Manager running?");
    }
    check(status, "cuInit");
    if (const int release = get_driver_version() / 1000; release < oldest_release) {
      throw Unsupported(
          std::format("the NVIDIA driver supports CUDA {}; update it to CUDA {} or later", release,
                      oldest_release));
    }
    check(cuDeviceGetCount(&device_count_), "cuDeviceGetCount");
  }

  std::size_t get_device_count() const override { return device_count_; }
  std::unique_ptr<Device> open(std::size_t index) override {
    CUdevice device = 0;
    check(cuDeviceGet(&device, static_cast<int>(index)), "cuDeviceGet");
    return std::make_unique<CudaDevice>(device);
  }

 private:
  int device_count_ = 0;
};

}  // namespace
}  // namespace flopworth::backends::cuda

flopworth::backends::Backend* flopworth::backends::flopworth_open_backend() {
  return new cuda::CudaBackend;
}
