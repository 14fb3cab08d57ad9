// Fused attention through cuDNN's backend interface.
#include <cudnn.h>

#include <algorithm>
#include <array>
#include <format>
#include <memory>
#include <span>
#include <vector>

#include "backends/cuda/vendor_library.hpp"

namespace flopworth::backends {
namespace {

// The first cuDNN version with the attention operation.
constexpr std::size_t oldest_version = 91301;

using Descriptor = std::shared_ptr<void>;

// `values` must outlive the create_descriptor() call that receives the attribute.
struct Attribute {
  cudnnBackendAttributeName_t name;
  cudnnBackendAttributeType_t type;
  const void* values;
  std::size_t count = 1;
};

enum TensorId : std::int64_t { queries_id = 1, keys_id, values_id, output_id, scale_id };

class Cudnn final : public cuda::VendorLibrary<cudnnStatus_t>, public OperationLibrary<Attention> {
 public:
  explicit Cudnn(Device& device) : VendorLibrary(device, "cuDNN", "cudnn") {
    if (LIBRARY_FUNCTION(cudnnGetVersion)() < oldest_version) {
      throw Unsupported(get_version() + " has no attention operation; install 9.13.1 or later");
    }
  }

  LaunchFunction bind(const Attention& attention) override {
    require_matrix_units(ReducedPrecision::bf16);
    auto* const stream = get_stream();
    const auto handle = CREATE_OWNED(cudnnCreate, cudnnDestroy);
    CALL_CHECKED(cudnnSetStream, handle.get(), stream);
    std::vector<Descriptor> dependencies;
    const Descriptor plan = create_plan(
        handle.get(), create_graph(handle.get(), attention, dependencies), dependencies);
    std::int64_t workspace_bytes = 0;
    get_attribute(plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64,
                  &workspace_bytes, 1);
    const Buffer workspace = get_gpu().allocate(std::max<std::int64_t>(workspace_bytes, 4));

    static constexpr std::array ids = {queries_id, keys_id, values_id, output_id, scale_id};
    static constexpr float scale = Attention::scale;
    const std::array<const void*, ids.size()> addresses = {
        attention.queries.handle.get(), attention.keys.handle.get(), attention.values.handle.get(),
        attention.output.handle.get(), &scale};
    const void* const workspace_address = workspace.handle.get();
    const Descriptor arguments = create_descriptor(
        CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR,
        {{CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, ids.data(), ids.size()},
         {CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, addresses.data(), ids.size()},
         {CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, &workspace_address}});
    return [this, handle, dependencies, plan, arguments, attention, workspace,
            execute = LIBRARY_FUNCTION(cudnnBackendExecute)] {
      get_gpu().activate_context();
      check(execute(handle.get(), plan.get(), arguments.get()), "cudnnBackendExecute");
    };
  }

 private:
  // `sizes` are the batch, head, token and element dimensions, packed in that order.
  Descriptor describe_tensor(TensorId id, std::array<std::int64_t, 4> sizes) const {
    const bool is_scale = id == scale_id;
    const cudnnDataType_t type = is_scale ? CUDNN_DATA_FLOAT : CUDNN_DATA_BFLOAT16;
    const std::array<std::int64_t, 4> strides = {sizes[1] * sizes[2] * sizes[3],
                                                 sizes[2] * sizes[3], sizes[3], 1};
    const std::int64_t alignment_bytes = 16;
    return create_descriptor(
        CUDNN_BACKEND_TENSOR_DESCRIPTOR,
        {{CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_TYPE_INT64, &id},
         {CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, &type},
         {CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, sizes.data(), sizes.size()},
         {CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64, strides.data(), strides.size()},
         {CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, CUDNN_TYPE_INT64, &alignment_bytes},
         {CUDNN_ATTR_TENSOR_IS_BY_VALUE, CUDNN_TYPE_BOOLEAN, &is_scale}});
  }

  // Appends the graph, and the descriptors that it refers to, to `dependencies`.
  void* create_graph(cudnnHandle_t handle, const Attention& attention,
                     std::vector<Descriptor>& dependencies) const {
    const auto describe_heads = [&](TensorId id, std::uint64_t token_count) {
      return dependencies
          .emplace_back(describe_tensor(id, {1, to_library_int(attention.head_count),
                                             to_library_int(token_count), Attention::head_size}))
          .get();
    };
    void* const queries = describe_heads(queries_id, attention.query_count);
    void* const keys = describe_heads(keys_id, attention.key_count);
    void* const values = describe_heads(values_id, attention.key_count);
    void* const output = describe_heads(output_id, attention.query_count);
    void* const scale = dependencies.emplace_back(describe_tensor(scale_id, {1, 1, 1, 1})).get();
    constexpr auto descriptor = CUDNN_TYPE_BACKEND_DESCRIPTOR;
    void* const operation =
        dependencies
            .emplace_back(
                create_descriptor(CUDNN_BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR,
                                  {{CUDNN_ATTR_OPERATION_SDPA_FWD_QDESC, descriptor, &queries},
                                   {CUDNN_ATTR_OPERATION_SDPA_FWD_KDESC, descriptor, &keys},
                                   {CUDNN_ATTR_OPERATION_SDPA_FWD_VDESC, descriptor, &values},
                                   {CUDNN_ATTR_OPERATION_SDPA_FWD_ODESC, descriptor, &output},
                                   {CUDNN_ATTR_OPERATION_SDPA_FWD_SCALEDESC, descriptor, &scale}}))
            .get();
    return dependencies
        .emplace_back(
            create_descriptor(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR,
                              {{CUDNN_ATTR_OPERATIONGRAPH_OPS, descriptor, &operation},
                               {CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, &handle}}))
        .get();
  }

  // Uses the first engine in the heuristics' ranking that supports `graph`.
  Descriptor create_plan(cudnnHandle_t handle, void* graph,
                         std::vector<Descriptor>& dependencies) const {
    const cudnnBackendHeurMode_t mode = CUDNN_HEUR_MODE_A;
    const Descriptor heuristics = dependencies.emplace_back(create_descriptor(
        CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR,
        {{CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, CUDNN_TYPE_BACKEND_DESCRIPTOR, &graph},
         {CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, &mode}}));
    std::array<void*, 8> configurations{};
    for (void*& configuration : configurations) {
      configuration =
          dependencies.emplace_back(allocate_descriptor(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR)).get();
    }
    const std::size_t count =
        get_attribute(heuristics, CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR,
                      static_cast<void*>(configurations.data()), configurations.size());
    std::string reason = "cuDNN has no engine for this attention on this GPU";
    for (void* const& configuration :
         std::span(configurations).first(std::min(count, configurations.size()))) {
      try {
        return create_descriptor(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR,
                                 {{CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG,
                                   CUDNN_TYPE_BACKEND_DESCRIPTOR, &configuration},
                                  {CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, &handle}});
      } catch (const Unsupported& error) {
        reason = error.what();
      }
    }
    throw Unsupported(reason);
  }

  Descriptor allocate_descriptor(cudnnBackendDescriptorType_t type) const {
    cudnnBackendDescriptor_t created = nullptr;
    CALL_CHECKED(cudnnBackendCreateDescriptor, type, &created);
    return {created, LIBRARY_FUNCTION(cudnnBackendDestroyDescriptor)};
  }

  Descriptor create_descriptor(cudnnBackendDescriptorType_t type,
                               std::initializer_list<Attribute> attributes) const {
    Descriptor descriptor = allocate_descriptor(type);
    for (const Attribute& attribute : attributes) {
      CALL_CHECKED(cudnnBackendSetAttribute, descriptor.get(), attribute.name, attribute.type,
                   static_cast<std::int64_t>(attribute.count), attribute.values);
    }
    CALL_CHECKED(cudnnBackendFinalize, descriptor.get());
    return descriptor;
  }

  // Returns the number of values that the attribute has.
  std::size_t get_attribute(const Descriptor& descriptor, cudnnBackendAttributeName_t name,
                            cudnnBackendAttributeType_t type, void* values,
                            std::int64_t capacity) const {
    std::int64_t count = 0;
    CALL_CHECKED(cudnnBackendGetAttribute, descriptor.get(), name, type, capacity, &count, values);
    return count;
  }

  void check(cudnnStatus_t status, const char* call) const override {
    if (status == CUDNN_STATUS_SUCCESS) {
      return;
    }
    std::array<char, 256> detail{};
    LIBRARY_FUNCTION(cudnnGetLastErrorString)(detail.data(), detail.size() - 1);
    const std::string message =
        std::format("{} failed with {}: {}", call, LIBRARY_FUNCTION(cudnnGetErrorString)(status),
                    detail.data());
    if (CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED ||
        status == CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED) {
      throw Unsupported(message);
    }
    throw std::runtime_error(message);
  }
};

}  // namespace

Library* flopworth_open_library(Device& device, const std::string& /*variant*/) {
  return new Cudnn(device);
}

}  // namespace flopworth::backends
