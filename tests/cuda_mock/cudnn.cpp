// A mock of cuDNN's backend interface, for a graph of one attention operation. A descriptor is set,
// finalised, and only then used. The first engine that the heuristics propose is not supported.
#include <cudnn.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <map>
#include <numeric>
#include <vector>

#include "tests/cuda_mock/driver.hpp"

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)
struct cudnnContext {
  CUcontext context;
  CUstream stream = nullptr;
};

namespace {

constexpr std::int64_t workspace_bytes = 256;

struct Descriptor {
  cudnnBackendDescriptorType_t type;
  bool is_finalised = false;
  bool is_supported = true;
  std::map<cudnnBackendAttributeName_t, std::vector<std::int64_t>> attributes;

  const Descriptor& get_child(cudnnBackendAttributeName_t name) const {
    return *reinterpret_cast<const Descriptor*>(attributes.at(name).at(0));
  }
};

// Of the dimensions batch, head, token and element.
struct Tensor {
  std::vector<std::int64_t> sizes, strides;
  std::uint16_t* data;

  std::uint16_t& get_bits(std::int64_t head, std::int64_t token, std::int64_t element) const {
    return data[head * strides[1] + token * strides[2] + element * strides[3]];
  }
  double get_value(std::int64_t head, std::int64_t token, std::int64_t element) const {
    return std::bit_cast<float>(std::uint32_t{get_bits(head, token, element)} << 16);
  }
};

void* find_address(const Descriptor& pack, const Descriptor& tensor) {
  const auto& ids = pack.attributes.at(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS);
  const auto found =
      std::ranges::find(ids, tensor.attributes.at(CUDNN_ATTR_TENSOR_UNIQUE_ID).at(0));
  return reinterpret_cast<void*>(
      pack.attributes.at(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS).at(found - ids.begin()));
}

Tensor resolve_tensor(const Descriptor& pack, const Descriptor& tensor) {
  const auto& sizes = tensor.attributes.at(CUDNN_ATTR_TENSOR_DIMENSIONS);
  const auto& strides = tensor.attributes.at(CUDNN_ATTR_TENSOR_STRIDES);
  const bool is_valid =
      tensor.attributes.at(CUDNN_ATTR_TENSOR_DATA_TYPE).at(0) == CUDNN_DATA_BFLOAT16 &&
      sizes.at(0) == 1;
  void* const data =
      cuda_mock::resolve_address(find_address(pack, tensor), 2 * sizes.at(1) * strides.at(1));
  return {sizes, strides, is_valid ? static_cast<std::uint16_t*>(data) : nullptr};
}

void attend(const Tensor& q, const Tensor& k, const Tensor& v, const Tensor& o, float scale,
            std::int64_t head, std::int64_t query) {
  std::vector<double> weights(k.sizes[2]);
  for (std::int64_t key = 0; key < k.sizes[2]; ++key) {
    for (std::int64_t i = 0; i < k.sizes[3]; ++i) {
      weights[key] += q.get_value(head, query, i) * k.get_value(head, key, i);
    }
    weights[key] = std::exp(scale * weights[key]);
  }
  const double total = std::reduce(weights.begin(), weights.end());
  for (std::int64_t i = 0; i < v.sizes[3]; ++i) {
    double sum = 0;
    for (std::int64_t key = 0; key < k.sizes[2]; ++key) {
      sum += weights[key] * v.get_value(head, key, i);
    }
    o.get_bits(head, query, i) =
        (std::bit_cast<std::uint32_t>(static_cast<float>(sum / total)) + 0x8000) >> 16;
  }
}

}  // namespace

std::size_t cudnnGetVersion() { return CUDNN_VERSION; }
cudnnStatus_t cudnnGetProperty(libraryPropertyType /*type*/, int* value) {
  *value = 0;
  return CUDNN_STATUS_SUCCESS;
}
const char* cudnnGetErrorString(cudnnStatus_t /*status*/) { return "a simulated failure"; }
void cudnnGetLastErrorString(char* message, std::size_t /*capacity*/) { *message = '\0'; }

cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) {
  *handle = new cudnnContext{cuda_mock::get_current_context()};
  return CUDNN_STATUS_SUCCESS;
}
cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) {
  delete handle;
  return CUDNN_STATUS_SUCCESS;
}
cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t type,
                                           cudnnBackendDescriptor_t* descriptor) {
  *descriptor = new Descriptor{type};
  return CUDNN_STATUS_SUCCESS;
}
cudnnStatus_t cudnnBackendDestroyDescriptor(cudnnBackendDescriptor_t descriptor) {
  delete static_cast<Descriptor*>(descriptor);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendSetAttribute(cudnnBackendDescriptor_t handle,
                                       cudnnBackendAttributeName_t name,
                                       cudnnBackendAttributeType_t type, std::int64_t count,
                                       const void* values) {
  auto& descriptor = *static_cast<Descriptor*>(handle);
  const bool is_enumeration = type == CUDNN_TYPE_DATA_TYPE || type == CUDNN_TYPE_HEUR_MODE;
  const std::size_t size_bytes = type == CUDNN_TYPE_BOOLEAN ? 1 : is_enumeration ? 4 : 8;
  std::vector<std::int64_t> stored(count);
  for (std::size_t i = 0; i < stored.size(); ++i) {
    std::memcpy(&stored[i], static_cast<const char*>(values) + i * size_bytes, size_bytes);
  }
  descriptor.attributes[name] = stored;
  const bool uses_unfinalised =
      type == CUDNN_TYPE_BACKEND_DESCRIPTOR && !descriptor.get_child(name).is_finalised;
  return descriptor.is_finalised || uses_unfinalised ? CUDNN_STATUS_BAD_PARAM
                                                     : CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendFinalize(cudnnBackendDescriptor_t handle) {
  auto& descriptor = *static_cast<Descriptor*>(handle);
  if (descriptor.type == CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR &&
      !descriptor.get_child(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG).is_supported) {
    return CUDNN_STATUS_NOT_SUPPORTED_SHAPE;
  }
  descriptor.is_finalised = true;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendGetAttribute(cudnnBackendDescriptor_t handle,
                                       cudnnBackendAttributeName_t name,
                                       cudnnBackendAttributeType_t /*type*/, std::int64_t capacity,
                                       std::int64_t* count, void* values) {
  const auto& descriptor = *static_cast<Descriptor*>(handle);
  if (!descriptor.is_finalised) {
    return CUDNN_STATUS_BAD_PARAM_NOT_FINALIZED;
  }
  if (name == CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE) {
    *static_cast<std::int64_t*>(values) = workspace_bytes;
    *count = 1;
    return CUDNN_STATUS_SUCCESS;
  }
  *count = std::min<std::int64_t>(capacity, 2);
  for (std::int64_t i = 0; i < *count; ++i) {
    *static_cast<Descriptor**>(values)[i] = {CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, true, i > 0,
                                             descriptor.attributes};
  }
  return name == CUDNN_ATTR_ENGINEHEUR_RESULTS ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_BAD_PARAM;
}

cudnnStatus_t cudnnBackendExecute(cudnnHandle_t handle, cudnnBackendDescriptor_t plan,
                                  cudnnBackendDescriptor_t arguments) {
  const auto& pack = *static_cast<Descriptor*>(arguments);
  const Descriptor& operation = static_cast<Descriptor*>(plan)
                                    ->get_child(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG)
                                    .get_child(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH)
                                    .get_child(CUDNN_ATTR_OPERATIONGRAPH_OPS);
  std::vector<Tensor> tensors;
  for (const auto name :
       {CUDNN_ATTR_OPERATION_SDPA_FWD_QDESC, CUDNN_ATTR_OPERATION_SDPA_FWD_KDESC,
        CUDNN_ATTR_OPERATION_SDPA_FWD_VDESC, CUDNN_ATTR_OPERATION_SDPA_FWD_ODESC}) {
    tensors.push_back(resolve_tensor(pack, operation.get_child(name)));
  }
  const Descriptor& scale = operation.get_child(CUDNN_ATTR_OPERATION_SDPA_FWD_SCALEDESC);
  if (std::ranges::contains(tensors, nullptr, &Tensor::data) || !pack.is_finalised ||
      handle->context != cuda_mock::get_current_context() ||
      scale.attributes.at(CUDNN_ATTR_TENSOR_IS_BY_VALUE).at(0) == 0 ||
      cuda_mock::resolve_address(&pack.get_child(CUDNN_ATTR_VARIANT_PACK_WORKSPACE),
                                 workspace_bytes) == nullptr) {
    return CUDNN_STATUS_BAD_PARAM;
  }
  const CUresult status = cuda_mock::enqueue(
      handle->stream, [tensors, factor = *static_cast<float*>(find_address(pack, scale))] {
        const std::int64_t query_count = tensors[0].sizes[2];
        for (std::int64_t row = 0; row < tensors[0].sizes[1] * query_count; ++row) {
          attend(tensors[0], tensors[1], tensors[2], tensors[3], factor, row / query_count,
                 row % query_count);
        }
        return CUDA_SUCCESS;
      });
  return status == CUDA_SUCCESS ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_EXECUTION_FAILED;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)
