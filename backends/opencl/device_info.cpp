// Reads an OpenCL device's identity and limits.
#include <algorithm>
#include <array>

#include "backends/host/amd_gpu.hpp"
#include "backends/host/nominal_peak.hpp"
#include "backends/host/pci.hpp"
#include "backends/host/topology.hpp"
#include "backends/opencl/opencl.hpp"

namespace flopworth::backends::opencl {
namespace {

std::string query_text(const cl::Device& device, cl_device_info name) {
  auto text = query<std::string>(device, name);
  text.erase(text.find_last_not_of(std::string(" \0", 2)) + 1);
  return text;
}

DeviceKind to_device_kind(cl_device_type type) {
  // Simulators report every device type at once, and run on the CPU.
  if ((type & CL_DEVICE_TYPE_CPU) != 0) {
    return DeviceKind::cpu;
  }
  return (type & CL_DEVICE_TYPE_GPU) != 0 ? DeviceKind::gpu : DeviceKind::accelerator;
}

// cl_device_topology_amd, which Khronos's newer headers no longer declare.
struct AmdTopology {
  static constexpr cl_uint pcie_type = 1;

  cl_uint type;
  std::array<cl_uchar, 17> unused;
  cl_uchar bus, device, function;
};
static_assert(sizeof(AmdTopology) == 24);

// The device's index in its platform.
std::size_t find_ordinal(const cl::Device& device) {
  std::vector<cl::Device> devices;
  cl::Platform(query<cl_platform_id>(device, CL_DEVICE_PLATFORM))
      .getDevices(CL_DEVICE_TYPE_GPU, &devices);
  return std::ranges::find(devices, device) - devices.begin();
}

// ROCm's CL_DEVICE_NAME is the ISA, such as "gfx942:sramecc+:xnack-". The queries belong to
// cl_amd_device_attribute_query; a failed query leaves its buffer zeroed.
void identify_rocm_device(const cl::Device& device, DeviceInfo& info) {
  if (!info.name.starts_with("gfx")) {
    return;
  }
  info.architecture = info.name;
  std::array<char, 256> board_name{};
  clGetDeviceInfo(device(), CL_DEVICE_BOARD_NAME_AMD, board_name.size() - 1, board_name.data(),
                  nullptr);
  info.name = board_name.front() != '\0' ? board_name.data() : info.name;
  AmdTopology topology{};
  clGetDeviceInfo(device(), CL_DEVICE_TOPOLOGY_AMD, sizeof topology, &topology, nullptr);
  if (topology.type == AmdTopology::pcie_type) {
    const unsigned location_id = (256U * topology.bus) + (8U * topology.device) + topology.function;
    identify_amd_gpu(info, {location_id, find_ordinal(device)});
  }
}

// Sets the UUID and PCI address, which identify the same card under another API.
void set_hardware_ids(const cl::Device& device, DeviceInfo& info) {
  if (has_extension(device, "cl_khr_device_uuid")) {
    info.uuid =
        format_uuid(query<std::array<cl_uchar, CL_UUID_SIZE_KHR>>(device, CL_DEVICE_UUID_KHR));
  }
  if (has_extension(device, "cl_khr_pci_bus_info")) {
    const auto bus_info = query<cl_device_pci_bus_info_khr>(device, CL_DEVICE_PCI_BUS_INFO_KHR);
    set_pci_location(info, bus_info.pci_domain, bus_info.pci_bus, bus_info.pci_device);
  }
}

}  // namespace

DeviceInfo describe_device(const cl::Device& device) {
  DeviceInfo info{
      .backend = "opencl",
      .kind = to_device_kind(query<cl_device_type>(device, CL_DEVICE_TYPE)),
      .name = query_text(device, CL_DEVICE_NAME),
      .vendor = query_text(device, CL_DEVICE_VENDOR),
      .driver = query_text(device, CL_DRIVER_VERSION),
      .architecture = query_text(device, CL_DEVICE_VERSION),
      .compute_units = query<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS),
      .clock_mhz = static_cast<double>(query<cl_uint>(device, CL_DEVICE_MAX_CLOCK_FREQUENCY)),
      .memory_bytes = query<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE),
      .usable_memory_bytes = query<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE),
      .max_allocation_bytes = query<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .cache_bytes = query<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
      .local_memory_bytes = query<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE),
      .max_group_size =
          static_cast<unsigned>(query<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
      .vector_bytes = 4 * query<cl_uint>(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT),
      .has_fp64 = query<cl_uint>(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE) > 0,
      .shares_host_memory = query<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE};
  set_hardware_ids(device, info);
  identify_rocm_device(device, info);
  if (info.kind == DeviceKind::cpu) {
    // A driver reports the size of only one of a large CPU's last-level caches.
    const HostInfo& host = get_host_topology().host;
    info.cache_bytes = std::max(info.cache_bytes, host.cache_bytes);
    info.shares_host_memory = true;
    set_host_nominal_peaks(info, std::min(info.compute_units, host.cores));
  }
  return info;
}

bool has_extension(const cl::Device& device, const std::string& name) {
  return (query_text(device, CL_DEVICE_EXTENSIONS) + " ").contains(name + " ");
}

bool has_images(const cl::Device& device) {
  return query<cl_bool>(device, CL_DEVICE_IMAGE_SUPPORT) != CL_FALSE;
}

std::vector<cl::Device> create_sub_devices(cl::Device device) {
  using Scheme = std::array<cl_device_partition_property, 3>;
  const cl_uint half = query<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS) / 2;
  if (half == 0 || query<cl_uint>(device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) < 2) {
    return {};
  }
  for (const Scheme& scheme :
       {Scheme{CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_NUMA},
        Scheme{CL_DEVICE_PARTITION_EQUALLY, half}}) {
    std::vector<cl::Device> sub_devices;
    if (device.createSubDevices(scheme.data(), &sub_devices) == CL_SUCCESS &&
        sub_devices.size() > 1) {
      return sub_devices;
    }
  }
  return {};
}

}  // namespace flopworth::backends::opencl
