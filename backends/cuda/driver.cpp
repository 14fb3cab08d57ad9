#include "backends/cuda/driver.hpp"

#include <array>
#include <bit>
#include <format>
#include <stdexcept>

#include "backends/host/pci.hpp"
#include "common/names.hpp"

namespace flopworth::backends::cuda {
namespace {

unsigned get_attribute(CUdevice device, CUdevice_attribute name) {
  int value = 0;
  check(cuDeviceGetAttribute(&value, name, device), "cuDeviceGetAttribute");
  return value;
}

// FP32 lanes per multiprocessor, or 0 if unknown. From the table of arithmetic throughput in
// NVIDIA's CUDA C++ Programming Guide.
unsigned get_fp32_lane_count(int architecture) {
  if (architecture < 50 || architecture >= 130) {
    return 0;
  }
  return architecture == 60 || (architecture >= 70 && architecture <= 80) ? 64 : 128;
}

void set_nominal_peaks(CUdevice device, DeviceInfo& info) {
  info.clock_mhz = get_attribute(device, CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1e3;
  info.nominal_fp32_gigaflops = 2 * info.clock_mhz / 1e3 * info.compute_units *
                                get_fp32_lane_count(query_architecture(device));
  const unsigned ratio =
      get_attribute(device, CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO);
  info.nominal_fp64_gigaflops = ratio > 0 ? info.nominal_fp32_gigaflops / ratio : 0;
  // Two transfers per clock cycle. These attributes do not describe an integrated GPU's memory.
  if (!info.shares_host_memory) {
    info.nominal_memory_gigabytes =
        2 * (get_attribute(device, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1e6) *
        get_attribute(device, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8;
  }
}

}  // namespace

std::string format_error(CUresult result) {
  const char* text = nullptr;
  const bool is_known = cuGetErrorString(result, &text) == CUDA_SUCCESS && text != nullptr;
  return std::format("CUDA error {}{}{}", static_cast<int>(result), is_known ? ": " : "",
                     is_known ? text : "");
}

void check(CUresult result, const char* call) {
  if (result != CUDA_SUCCESS) {
    throw std::runtime_error(std::format("{} failed with {}", call, format_error(result)));
  }
}

int get_driver_version() {
  int version = 0;
  check(cuDriverGetVersion(&version), "cuDriverGetVersion");
  return version;
}

Context::Context(CUdevice device) : device_(device) {
  check(cuDevicePrimaryCtxRetain(&context_, device), "cuDevicePrimaryCtxRetain");
}

void Context::enable_peer_access(const Context& other) const {
  int can_access = 0;
  check(cuDeviceCanAccessPeer(&can_access, device_, other.device_), "cuDeviceCanAccessPeer");
  check(make_current(), "cuCtxSetCurrent");
  if (const CUresult result =
          can_access != 0 ? cuCtxEnablePeerAccess(other.context_, 0) : CUDA_SUCCESS;
      result != CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED) {
    check(result, "cuCtxEnablePeerAccess");
  }
}

int query_architecture(CUdevice device) {
  return static_cast<int>(10 * get_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                          get_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
}

DeviceInfo describe_device(CUdevice device) {
  std::array<char, 256> name{};
  check(cuDeviceGetName(name.data(), name.size() - 1, device), "cuDeviceGetName");
  CUuuid uuid{};
  // In CUDA 12, cuDeviceGetUuid returns the same UUID for all MIG instances of a GPU.
  check(cuDeviceGetUuid_v2(&uuid, device), "cuDeviceGetUuid");
  const int driver = get_driver_version();
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  check(cuMemGetInfo(&free_bytes, &total_bytes), "cuMemGetInfo");

  DeviceInfo info{
      .backend = "cuda",
      .kind = DeviceKind::gpu,
      .name = name.data(),
      .vendor = "NVIDIA",
      .driver = std::format("CUDA {}.{}", driver / 1000, driver % 1000 / 10),
      .architecture = std::format("sm_{}", query_architecture(device)),
      .uuid = format_uuid(std::bit_cast<std::array<unsigned char, 16>>(uuid)),
      .compute_units = get_attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
      .memory_bytes = total_bytes,
      .usable_memory_bytes = free_bytes,
      .max_allocation_bytes = free_bytes,
      .cache_bytes = get_attribute(device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
      .local_memory_bytes =
          get_attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
      .max_group_size = get_attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
      .vector_bytes = 16,
      .shares_host_memory = get_attribute(device, CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0};
  set_pci_location(info, get_attribute(device, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID),
                   get_attribute(device, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
                   get_attribute(device, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID));
  set_nominal_peaks(device, info);
  // CUDA does not list the parent GPU of a partition, so the parent has no device id.
  info.part_of = is_partition_name(info.name) ? info.pci_address : "";
  return info;
}

}  // namespace flopworth::backends::cuda
