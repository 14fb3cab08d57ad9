// The OpenCL backend, with the devices of every platform that the ICD loader finds.

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <utility>

#include "backends/host/affinity.hpp"
#include "backends/host/pci.hpp"
#include "backends/interface/device.hpp"
#include "backends/kernel_language/program.hpp"
#include "backends/opencl/opencl.hpp"
#include "backends/opencl/prelude.kernel.hpp"
#include "backends/opencl/subgroups.hpp"
#include "common/errors.hpp"
#include "common/scoped_value.hpp"

namespace flopworth::backends::opencl {
namespace {

template <typename Object, typename... Arguments>
Object create(const char* call, const Arguments&... arguments) {
  cl_int status = CL_SUCCESS;
  Object object(arguments..., &status);
  check(status, call);
  return object;
}

cl::Buffer to_cl_buffer(const Buffer& buffer) { return cl::Buffer(buffer.as<_cl_mem>(), true); }

class OpenclDevice final : public Device {
 public:
  explicit OpenclDevice(const cl::Device& device)
      : device_(device),
        info_(describe_device(device)),
        context_(create<cl::Context>("clCreateContext", device, nullptr, nullptr, nullptr)),
        subgroups_(detect_subgroups(context_, device)),
        queue_(create_queue()) {
    std::ranges::generate(auxiliary_queues_, [this] { return create_queue(); });
  }

  const DeviceInfo& get_info() const override { return info_; }

  Buffer allocate(std::size_t size_bytes) override {
    // A CPU device uses our allocation, so that it has the same huge pages as the CPU backend.
    const HostMemory backing =
        info_.kind == DeviceKind::cpu ? allocate_host(size_bytes) : HostMemory{};
    const cl_mem_flags flags = CL_MEM_READ_WRITE | (backing.address ? CL_MEM_USE_HOST_PTR : 0);
    const auto memory =
        create<cl::Buffer>("clCreateBuffer", context_, flags, size_bytes, backing.address.get());
    const auto release = [memory, backing, queue = queue_,
                          auxiliary_queues = auxiliary_queues_](void*) {
      // The auxiliary queues may still have work after an exception.
      std::ranges::for_each(auxiliary_queues, &cl::CommandQueue::finish);
      queue.finish();
    };
    return {.handle = {memory(), release}, .size_bytes = size_bytes};
  }

  // OpenCL has no pinned allocation, but GPU drivers pin a mapped CL_MEM_ALLOC_HOST_PTR buffer.
  HostMemory allocate_pinned(std::size_t size_bytes) override {
    if (info_.kind == DeviceKind::cpu) {
      return allocate_host(size_bytes);
    }
    const ScopedAffinity local_affinity(list_local_processors(info_));
    const cl_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR;
    const auto memory = create<cl::Buffer>("clCreateBuffer", context_, flags, size_bytes, nullptr);
    cl_int status = CL_SUCCESS;
    void* address = queue_.enqueueMapBuffer(memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                            size_bytes, nullptr, nullptr, &status);
    check(status, "clEnqueueMapBuffer");
    const auto release = [memory, queue = queue_](void* mapped) {
      queue.enqueueUnmapMemObject(memory, mapped);
      queue.finish();
    };
    return {.address = {address, release}, .size_bytes = size_bytes};
  }

  void fill(const Buffer& buffer, std::uint8_t byte) override {
    // A 4-byte pattern fills faster than a 1-byte one, and every buffer's size is a multiple of 4.
    check(current_queue_->enqueueFillBuffer(to_cl_buffer(buffer), byte * 0x01010101U, 0,
                                            buffer.size_bytes),
          "clEnqueueFillBuffer");
  }
  void upload(const Buffer& to, const HostMemory& from) override {
    check(current_queue_->enqueueWriteBuffer(to_cl_buffer(to), CL_FALSE, 0, from.size_bytes,
                                             from.address.get()),
          "clEnqueueWriteBuffer");
  }
  void download(const HostMemory& to, const Buffer& from) override {
    check(current_queue_->enqueueReadBuffer(to_cl_buffer(from), CL_FALSE, 0, to.size_bytes,
                                            to.address.get()),
          "clEnqueueReadBuffer");
  }
  void copy(const Buffer& to, std::size_t to_offset, const Buffer& from, std::size_t from_offset,
            std::size_t size_bytes) override {
    check(current_queue_->enqueueCopyBuffer(to_cl_buffer(from), to_cl_buffer(to), from_offset,
                                            to_offset, size_bytes),
          "clEnqueueCopyBuffer");
  }
  void enqueue_on_stream(std::size_t stream_index, const LaunchFunction& work) override {
    const ScopedValue<cl::CommandQueue*> queue_override(current_queue_,
                                                        &auxiliary_queues_.at(stream_index));
    has_auxiliary_work_ = true;
    work();
    flush();
  }

  LaunchFunction bind_kernel(const KernelCall& call) override {
    const std::size_t group_size = get_checked_group_size(call, info_.max_group_size);
    require_images(call);
    require_local_memory(call, get_large_shared_bytes(call), info_);
    auto kernel = create<cl::Kernel>("clCreateKernel", get_program(call), call.name.c_str());
    // The kernel is compiled for its group size. If that still exceeds the kernel's limit, the
    // launch fails and tuning continues with the next configuration.
    cl_ulong local_bytes = 0;
    check(kernel.getWorkGroupInfo(device_, CL_KERNEL_LOCAL_MEM_SIZE, &local_bytes),
          "clGetKernelWorkGroupInfo");
    require_local_memory(call, local_bytes, info_);
    require_subgroup_size(subgroups_, kernel, device_, group_size);
    std::vector<cl::Memory> images;
    for (cl_uint index = 0; index < call.arguments.size(); ++index) {
      std::visit(
          [&](const auto& value) {
            check(kernel.setArg(index, to_native_argument(value, images)), "clSetKernelArg");
          },
          call.arguments[index]);
    }
    return [this, kernel, group_size, call, images] {
      check(current_queue_->enqueueNDRangeKernel(kernel, cl::NullRange,
                                                 call.group_count * group_size, group_size),
            "clEnqueueNDRangeKernel");
    };
  }

  void flush() override { check(current_queue_->flush(), "clFlush"); }
  void synchronize() override {
    check(queue_.finish(), "clFinish");
    if (std::exchange(has_auxiliary_work_, false)) {
      for (const cl::CommandQueue& queue : auxiliary_queues_) {
        check(queue.finish(), "clFinish");
      }
    }
  }

  std::optional<double> measure_device_seconds(const LaunchFunction& work) override {
    cl::Event start;
    cl::Event stop;
    check(queue_.enqueueMarkerWithWaitList(nullptr, &start), "clEnqueueMarkerWithWaitList");
    work();
    check(queue_.enqueueMarkerWithWaitList(nullptr, &stop), "clEnqueueMarkerWithWaitList");
    synchronize();
    check(stop.wait(), "clWaitForEvents");  // reports a command that ended abnormally
    cl_ulong start_nanoseconds = 0;
    cl_ulong stop_nanoseconds = 0;
    if (start.getProfilingInfo(CL_PROFILING_COMMAND_END, &start_nanoseconds) != CL_SUCCESS ||
        stop.getProfilingInfo(CL_PROFILING_COMMAND_END, &stop_nanoseconds) != CL_SUCCESS) {
      return std::nullopt;
    }
    return 1e-9 * static_cast<double>(static_cast<cl_long>(stop_nanoseconds - start_nanoseconds));
  }

  void* get_native_queue() override { return queue_(); }

 private:
  cl::CommandQueue create_queue() const {
    return create<cl::CommandQueue>("clCreateCommandQueue", context_, device_,
                                    cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE});
  }

  template <typename Number>
  static Number to_native_argument(const Number& number, std::vector<cl::Memory>& /*images*/) {
    return number;
  }
  static cl::Memory to_native_argument(const Buffer& buffer, std::vector<cl::Memory>& /*images*/) {
    return to_cl_buffer(buffer);
  }
  cl::Memory to_native_argument(const Texture& texture, std::vector<cl::Memory>& images) const {
    return images.emplace_back(create<cl::Image1DBuffer>(
        "clCreateImage", context_, cl_mem_flags{CL_MEM_READ_ONLY},
        cl::ImageFormat(CL_RGBA, CL_FLOAT), texture.texels.size_bytes / sizeof(cl_float4),
        to_cl_buffer(texture.texels)));
  }

  void require_images(const KernelCall& call) const {
    for (const KernelArgument& argument : call.arguments) {
      if (std::holds_alternative<Texture>(argument) && !has_images(device_)) {
        throw Unsupported(info_.name + " does not support OpenCL images");
      }
    }
  }

  const cl::Program& get_program(KernelCall call) {
    call.definitions.insert_range(subgroups_.definitions);
    std::string text = assemble_program_text(prelude_kernel, call);
    if (const auto cached = programs_.find(text); cached != programs_.end()) {
      return cached->second;
    }
    cl::Program program;
    const cl_int status = retry_build(CL_BUILD_PROGRAM_FAILURE, [&] {
      program = create<cl::Program>("clCreateProgramWithSource", context_, text, false);
      return program.build({device_}, ("-w -cl-std=" + subgroups_.language).c_str());
    });
    if (status != CL_SUCCESS) {
      throw std::runtime_error(
          std::format("clBuildProgram failed for {} with OpenCL error {}: {:.2000}", call.name,
                      status, program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_)));
    }
    return programs_[std::move(text)] = std::move(program);
  }

  cl::Device device_;
  DeviceInfo info_;
  cl::Context context_;
  SubgroupSupport subgroups_;
  cl::CommandQueue queue_;
  std::array<cl::CommandQueue, auxiliary_stream_count> auxiliary_queues_;
  cl::CommandQueue* current_queue_ = &queue_;
  bool has_auxiliary_work_ = false;
  std::map<std::string, cl::Program> programs_;
};

class OpenclBackend final : public Backend {
 public:
  OpenclBackend() {
    std::vector<cl::Platform> platforms;
    const cl_int status = cl::Platform::get(&platforms);
    if (status != CL_PLATFORM_NOT_FOUND_KHR) {
      check(status, "clGetPlatformIDs");
    }
    if (platforms.empty()) {
      throw Unsupported("no OpenCL driver is installed");
    }
    for (const cl::Platform& platform : platforms) {
      std::vector<cl::Device> devices;
      if (const cl_int found = platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
          found != CL_DEVICE_NOT_FOUND) {
        check(found, "clGetDeviceIDs");
      }
      devices_.append_range(devices);
    }
    if (devices_.empty()) {
      throw Unsupported("the installed OpenCL drivers found no device");
    }
  }

  std::size_t get_device_count() const override { return devices_.size(); }
  std::vector<std::size_t> list_partition_parents() override {
    std::vector<std::size_t> indices;
    partitions_.clear();
    for (std::size_t index = 0; index < devices_.size(); ++index) {
      partitions_.append_range(create_sub_devices(devices_[index]));
      indices.resize(partitions_.size(), index);
    }
    return indices;
  }

  std::unique_ptr<Device> open(std::size_t index) override {
    if (index < devices_.size()) {
      return std::make_unique<OpenclDevice>(devices_[index]);
    }
    if (partitions_.empty()) {
      list_partition_parents();
    }
    return std::make_unique<OpenclDevice>(partitions_.at(index - devices_.size()));
  }

 private:
  std::vector<cl::Device> devices_;
  std::vector<cl::Device> partitions_;
};

}  // namespace
}  // namespace flopworth::backends::opencl

flopworth::backends::Backend* flopworth::backends::flopworth_open_backend() {
  return new opencl::OpenclBackend;
}
