#include "backends/opencl/subgroups.hpp"

#include <algorithm>
#include <cstdlib>
#include <format>
#include <optional>
#include <ranges>
#include <vector>

#include "common/errors.hpp"
#include "common/join.hpp"

namespace flopworth::backends::opencl {
namespace {

constexpr std::size_t preferred_size = 32;

// Returns 0 if the driver does not report the size.
std::size_t query_subgroup_size(const cl::Kernel& kernel, const cl::Device& device,
                                std::size_t group_size) {
  const auto get_info = reinterpret_cast<decltype(&clGetKernelSubGroupInfoKHR)>(
      clGetExtensionFunctionAddressForPlatform(query<cl_platform_id>(device, CL_DEVICE_PLATFORM),
                                               "clGetKernelSubGroupInfoKHR"));
  std::size_t size = 0;
  if (get_info != nullptr) {
    get_info(kernel(), device(), CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE_KHR, sizeof group_size,
             &group_size, sizeof size, &size, nullptr);
  }
  return size;
}

std::size_t probe_subgroup_size(const cl::Context& context, const cl::Device& device) {
  const cl::Program program(context, std::string("kernel void probe(global uint* x) { *x = 0; }"));
  if (program.build({device}) != CL_SUCCESS) {
    return 0;
  }
  return query_subgroup_size(
      cl::Kernel(program, "probe"), device,
      std::min<std::size_t>(256, query<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE)));
}

// A lane mask has at most 64 bits, and the kernels need at least 8 lanes.
bool is_usable_size(std::size_t size) {
  return std::ranges::contains(std::array<std::size_t, 4>{8, 16, 32, 64}, size);
}

std::optional<std::size_t> read_requested_size(const std::vector<std::size_t>& sizes) {
  const char* const text = std::getenv("FLOPWORTH_SUBGROUP_SIZE");
  if (text == nullptr) {
    return std::nullopt;
  }
  const auto found =
      std::ranges::find(sizes, text, [](std::size_t size) { return std::to_string(size); });
  if (found == sizes.end()) {
    throw BadInput(std::format(
        "FLOPWORTH_SUBGROUP_SIZE is '{}'; set it to a size that this device supports: {}", text,
        join(sizes, ", ")));
  }
  return *found;
}

}  // namespace

SubgroupSupport detect_subgroups(const cl::Context& context, const cl::Device& device) {
  const auto version = query<std::string>(device, CL_DEVICE_VERSION);  // "OpenCL 3.0 ..."
  const bool has_functions = has_extension(device, "cl_khr_subgroup_shuffle") &&
                             has_extension(device, "cl_khr_subgroup_ballot") &&
                             !version.starts_with("OpenCL 1.");
  std::vector<std::size_t> sizes;
  if (has_functions && has_extension(device, "cl_intel_required_subgroup_size")) {
    sizes = query<std::vector<std::size_t>>(device, CL_DEVICE_SUB_GROUP_SIZES_INTEL);
    std::erase_if(sizes, std::not_fn(is_usable_size));
  }
  sizes.push_back(0);
  const std::optional<std::size_t> requested = read_requested_size(sizes);
  if (requested == 0) {
    return {};
  }
  if (has_extension(device, "cl_nv_device_attribute_query")) {
    return {.definitions = {{"NATIVE_SUBGROUP_SIZE", 32}, {"HAS_INLINE_PTX", 1}}};
  }
  if (!has_functions) {
    return {};
  }
  const std::string language = version.starts_with("OpenCL 2.") ? "CL2.0" : "CL3.0";
  if (sizes.size() > 1) {
    const std::size_t size = requested.value_or(
        std::ranges::contains(sizes, preferred_size) ? preferred_size : std::ranges::max(sizes));
    return {{{"NATIVE_SUBGROUP_SIZE", size}, {"REQUIRES_SUBGROUP_SIZE", 1}}, language};
  }
  const std::size_t size = probe_subgroup_size(context, device);
  return is_usable_size(size) ? SubgroupSupport{{{"NATIVE_SUBGROUP_SIZE", size}}, language, size}
                              : SubgroupSupport();
}

void require_subgroup_size(const SubgroupSupport& support, const cl::Kernel& kernel,
                           const cl::Device& device, std::size_t group_size) {
  if (support.queried_size == 0 || group_size % support.queried_size != 0) {
    return;
  }
  if (const std::size_t size = query_subgroup_size(kernel, device, group_size);
      size != support.queried_size) {
    throw Unsupported(
        std::format("the driver compiled the kernel for subgroups of {}, not {}; "
                    "set FLOPWORTH_SUBGROUP_SIZE=0 to emulate subgroups",
                    size, support.queried_size));
  }
}

}  // namespace flopworth::backends::opencl
