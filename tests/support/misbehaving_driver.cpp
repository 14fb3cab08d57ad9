// An OpenCL driver that injects the fault named by the variable MISBEHAVE, which it reads on every
// call. It wraps Oclgrind, replaces some of its functions, and reports a GPU.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <tuple>

namespace {

cl_icd_dispatch oclgrind_table;

std::string get_fault() {
  const char* name = std::getenv("MISBEHAVE");
  return name != nullptr ? name : "";
}

void crash_or_hang_in(const std::string& stage) {
  if (get_fault() == "crash-in-" + stage) {
    std::abort();
  }
  if (get_fault() == "hang-in-" + stage) {
    std::ofstream("hanging") << ::getpid();
    while (true) {
      ::pause();
    }
  }
}

[[gnu::constructor]] void handle_library_load() { crash_or_hang_in("loading"); }

// With "fail-call-N", fails the Nth call after that value was set, and names it in FAILED_CALL.
bool should_fail(const char* call) {
  static std::string last_fault;
  static int call_count = 0;
  call_count = get_fault() == last_fault ? call_count + 1 : 1;
  last_fault = get_fault();
  return last_fault == "fail-call-" + std::to_string(call_count) &&
         ::setenv("FAILED_CALL", call, 1) == 0;
}

// An OpenCL function returns its status, or else writes it through its last argument.
template <auto Member, typename Value, typename... Arguments>
void make_fallible(Value (*&slot)(Arguments...), const char* call) {
  static const auto original = slot;
  static const char* const name = call;
  slot = [](Arguments... arguments) -> Value {
    if (!should_fail(name)) {
      return original(arguments...);
    }
    if constexpr (std::is_same_v<Value, cl_int>) {
      return CL_OUT_OF_RESOURCES;
    } else {
      *std::get<sizeof...(Arguments) - 1>(std::tie(arguments...)) = CL_OUT_OF_RESOURCES;
      return nullptr;
    }
  };
}

cl_int find_devices(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                    cl_device_id* devices, cl_uint* count) {
  crash_or_hang_in("discovery");
  return get_fault() == "no-device"
             ? CL_DEVICE_NOT_FOUND
             : oclgrind_table.clGetDeviceIDs(platform, type, capacity, devices, count);
}

cl_int get_device_info(cl_device_id device, cl_device_info name, std::size_t capacity, void* to,
                       std::size_t* size) {
  crash_or_hang_in("description");
  const cl_int status = oclgrind_table.clGetDeviceInfo(device, name, capacity, to, size);
  if (to != nullptr && name == CL_DEVICE_TYPE) {
    *static_cast<cl_device_type*>(to) =
        get_fault() == "be-a-cpu" ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
  } else if (to != nullptr && name == CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT) {
    *static_cast<cl_uint*>(to) = 16;
  } else if (to != nullptr && name == CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE &&
             get_fault() == "no-fp64") {
    *static_cast<cl_uint*>(to) = 0;
  }
  return status;
}

cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                      const std::size_t* offset, const std::size_t* items, const std::size_t* group,
                      cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  crash_or_hang_in("kernel");
  return get_fault() == "idle-kernel"
             ? CL_SUCCESS
             : oclgrind_table.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, items,
                                                     group, wait_count, wait_list, event);
}

cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool is_blocking, std::size_t offset,
                   std::size_t bytes, void* to, cl_uint wait_count, const cl_event* wait_list,
                   cl_event* event) {
  const bool should_corrupt = get_fault() == "wrong-bit";
  const cl_int status =
      oclgrind_table.clEnqueueReadBuffer(queue, buffer, should_corrupt ? CL_TRUE : is_blocking,
                                         offset, bytes, to, wait_count, wait_list, event);
  if (should_corrupt) {
    static_cast<char*>(to)[bytes / 8 * 4] ^= 1;  // the least significant bit of a value
  }
  return status;
}

// Oclgrind treats memory written by its own clEnqueueFillBuffer as uninitialized.
cl_int fill_by_writing(cl_command_queue queue, cl_mem buffer, const void* pattern,
                       std::size_t /*its_bytes*/, std::size_t offset, std::size_t bytes,
                       cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  const std::string fill_bytes(bytes, *static_cast<const char*>(pattern));
  return oclgrind_table.clEnqueueWriteBuffer(queue, buffer, CL_TRUE, offset, bytes,
                                             fill_bytes.data(), wait_count, wait_list, event);
}

cl_int get_profiling_info(cl_event event, cl_profiling_info name, std::size_t capacity, void* to,
                          std::size_t* size) {
  const cl_int status = oclgrind_table.clGetEventProfilingInfo(event, name, capacity, to, size);
  cl_ulong& time = *static_cast<cl_ulong*>(to);
  if (get_fault() == "clock-zero") {
    time = 0;
  } else if (get_fault() == "clock-reversed") {
    time = ~time;
  } else if (get_fault() == "clock-fast") {
    time *= 42;
  } else if (get_fault() == "clock-slow") {
    time /= 42;
  }
  return get_fault() == "clock-absent" ? CL_PROFILING_INFO_NOT_AVAILABLE : status;
}

void replace_functions(cl_icd_dispatch& table) {
  oclgrind_table = table;
  table.clGetDeviceIDs = find_devices;
  table.clGetDeviceInfo = get_device_info;
  table.clEnqueueNDRangeKernel = enqueue_kernel;
  table.clEnqueueReadBuffer = read_buffer;
  // Oclgrind would carry a released buffer's initialization state over to the next at that address.
  if (std::getenv("OCLGRIND_UNINITIALIZED") != nullptr) {
    table.clReleaseMemObject = [](cl_mem) { return CL_SUCCESS; };
  }
  table.clEnqueueFillBuffer = fill_by_writing;
  table.clGetEventProfilingInfo = get_profiling_info;
#define FALLIBLE(call) make_fallible<&cl_icd_dispatch::call>(table.call, #call)
  FALLIBLE(clGetDeviceIDs);
  FALLIBLE(clGetDeviceInfo);
  FALLIBLE(clCreateContext);
  FALLIBLE(clCreateCommandQueue);
  FALLIBLE(clCreateBuffer);
  FALLIBLE(clCreateProgramWithSource);
  FALLIBLE(clBuildProgram);
  FALLIBLE(clCreateKernel);
  FALLIBLE(clGetKernelWorkGroupInfo);
  FALLIBLE(clSetKernelArg);
  FALLIBLE(clEnqueueMapBuffer);
  FALLIBLE(clEnqueueUnmapMemObject);
  FALLIBLE(clEnqueueFillBuffer);
  FALLIBLE(clEnqueueWriteBuffer);
  FALLIBLE(clEnqueueReadBuffer);
  FALLIBLE(clEnqueueCopyBuffer);
  FALLIBLE(clEnqueueNDRangeKernel);
  FALLIBLE(clEnqueueMarkerWithWaitList);
  FALLIBLE(clFlush);
  FALLIBLE(clFinish);
  FALLIBLE(clWaitForEvents);
  FALLIBLE(clGetEventProfilingInfo);
}

void* find_oclgrind_function(const char* name) {
  static void* const oclgrind = ::dlopen(OCLGRIND_DRIVER, RTLD_NOW | RTLD_LOCAL);
  return reinterpret_cast<void* (*)(const char*)>(
      ::dlsym(oclgrind, "clGetExtensionFunctionAddress"))(name);
}

cl_int find_platforms(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  const cl_int status = reinterpret_cast<decltype(&find_platforms)>(
      find_oclgrind_function("clIcdGetPlatformIDsKHR"))(capacity, platforms, count);
  // Every ICD object begins with a pointer to its dispatch table.
  if (platforms != nullptr && oclgrind_table.clGetDeviceIDs == nullptr) {
    replace_functions(**reinterpret_cast<cl_icd_dispatch**>(platforms[0]));
  }
  return status;
}

cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, std::size_t capacity,
                         void* to, std::size_t* size) {
  return oclgrind_table.clGetPlatformInfo(platform, name, capacity, to, size);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
void* clGetExtensionFunctionAddress(const char* name) {
  if (std::strcmp(name, "clGetPlatformInfo") == 0) {
    return reinterpret_cast<void*>(get_platform_info);
  }
  return std::strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? reinterpret_cast<void*>(find_platforms)
                                                          : nullptr;
}
