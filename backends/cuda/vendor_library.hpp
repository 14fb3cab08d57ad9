// Provides what the modules for NVIDIA's libraries share: loading, versions, checked calls and
// handle ownership.
#pragma once

#include <library_types.h>

#include <array>
#include <format>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "backends/cuda/toolkit.hpp"
#include "backends/interface/library.hpp"

// For members of a VendorLibrary. Each looks its symbol up, so a LaunchFunction must not use them:
// it captures the result of LIBRARY_FUNCTION instead.
#define LIBRARY_FUNCTION(function) FLOPWORTH_FIND(get_library(), function)
#define CALL_CHECKED(function, ...) check(LIBRARY_FUNCTION(function)(__VA_ARGS__), #function)
#define CREATE_OWNED(create, destroy, ...)        \
  create_owned(#create, LIBRARY_FUNCTION(create), \
               LIBRARY_FUNCTION(destroy) __VA_OPT__(, ) __VA_ARGS__)

struct CUstream_st;  // NOLINT(readability-identifier-naming)

namespace flopworth::backends::cuda {

// The size that NVIDIA recommends for cuBLAS and cuBLASLt on Hopper and later.
inline constexpr std::size_t blas_workspace_bytes = 32 << 20;

// `Status` is the type that the library's functions return.
template <typename Status>
class VendorLibrary : public virtual Library {
 public:
  std::string get_version() const override {
    std::array<int, 3> numbers{};
    const std::string function = prefix_ + "GetProperty";
    for (const libraryPropertyType part : {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL}) {
      check(library_.find<Status(libraryPropertyType, int*)>(function)(part, &numbers.at(part)),
            function.c_str());
    }
    return std::format("{} {}.{}.{}", name_, numbers[0], numbers[1], numbers[2]);
  }

 protected:
  // `prefix` begins the names of the library's file and functions: "cublasLt" for "cuBLASLt".
  VendorLibrary(Device& device, std::string name, std::string prefix)
      : gpu_(dynamic_cast<Gpu&>(device)),
        name_(std::move(name)),
        prefix_(std::move(prefix)),
        library_(gpu_.get_toolkit().load(prefix_)) {}

  // Throws Unsupported or std::runtime_error, naming `call`, unless `status` is success.
  virtual void check(Status status, const char* call) const = 0;

  Gpu& get_gpu() const { return gpu_; }
  const SharedObject& get_library() const { return library_; }

  // Also makes the GPU's context current, as creating a handle requires.
  CUstream_st* get_stream() const { return static_cast<CUstream_st*>(gpu_.get_native_queue()); }

  template <typename Object, typename... Parameters>
  std::shared_ptr<Object> create_owned(const char* call, Status (*create)(Object**, Parameters...),
                                       auto* destroy,
                                       std::type_identity_t<Parameters>... arguments) const {
    Object* object = nullptr;
    check(create(&object, arguments...), call);
    return {object, destroy};
  }

  // Without this check, a library would silently use the ordinary arithmetic units.
  void require_matrix_units(ReducedPrecision operands) const {
    const int required = std::array{80, 70, 80, 75, 89, 100}.at(std::to_underlying(operands));
    if (const int actual = gpu_.get_architecture(); actual < required) {
      throw Unsupported(std::format(
          "matrix units for this precision require compute capability {}.{}; {} has {}.{}",
          required / 10, required % 10, gpu_.get_info().name, actual / 10, actual % 10));
    }
  }

  [[noreturn]] void throw_unsupported(const char* call) const {
    throw Unsupported(std::format("the installed {} does not support {} on {}", name_, call,
                                  gpu_.get_info().name));
  }

 private:
  Gpu& gpu_;
  std::string name_;
  std::string prefix_;
  SharedObject library_;
};

}  // namespace flopworth::backends::cuda
