// Each thread takes blocks of one head's queries, and runs single-threaded primitives on them, so
// that the scores stay in its cache. A CPU without BF16 instructions computes in FP32.
#include "backends/cpu/onednn_attention.hpp"

#include <omp.h>

#include <algorithm>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "backends/host/threads.hpp"
#include "common/float_formats.hpp"

namespace flopworth::backends::onednn {
namespace {

using Bf16 = std::uint16_t;
using DataType = dnnl::memory::data_type;
using Order = dnnl::memory::format_tag;

constexpr std::int64_t head_size = Attention::head_size;
constexpr std::uint64_t max_block_queries = 128;

dnnl::softmax_forward::primitive_desc plan_softmax(const dnnl::engine& engine,
                                                   const dnnl::memory::desc& scores) {
#if DNNL_VERSION_MAJOR >= 3
  return {
      engine, dnnl::prop_kind::forward_inference, dnnl::algorithm::softmax_accurate, scores, scores,
      1};
#else
  return {{dnnl::prop_kind::forward_inference, scores, 1}, engine};
#endif
}

// One thread's primitives and working memory, for blocks of one size.
class BlockRunner {
 public:
  BlockRunner(const dnnl::engine& engine, std::int64_t query_count, std::int64_t key_count,
              DataType type)
      : stream_(engine),
        type_(type),
        queries_({{query_count, head_size}, type, Order::ab}, engine),
        keys_({{head_size, key_count}, type, Order::ba}, engine),
        values_({{key_count, head_size}, type, Order::ab}, engine),
        scores_({{query_count, key_count}, DataType::f32, Order::ab}, engine),
        probabilities_(type == DataType::f32
                           ? scores_
                           : dnnl::memory({{query_count, key_count}, type, Order::ab}, engine)),
        sums_({{query_count, head_size}, DataType::f32, Order::ab}, engine),
        score_product_(
            plan_product(engine, queries_.get_desc(), keys_.get_desc(), scores_.get_desc())),
        softmax_(plan_softmax(engine, scores_.get_desc())),
        value_product_(plan_product(engine, probabilities_.get_desc(), values_.get_desc(),
                                    sums_.get_desc())) {}

  void select_head(Bf16* keys, Bf16* values) {
    set_operand(keys_, keys);
    set_operand(values_, values);
  }

  void run_block(Bf16* queries, Bf16* output) {
    set_operand(queries_, queries);
    multiply(score_product_, queries_, keys_, scores_);
    for (float& score : get_floats(scores_)) {
      score *= Attention::scale;
    }
    softmax_.execute(stream_, {{DNNL_ARG_SRC, scores_}, {DNNL_ARG_DST, scores_}});
    stream_.wait();
    if (type_ == DataType::bf16) {
      encode_all(scores_, static_cast<Bf16*>(probabilities_.get_data_handle()));
    }
    multiply(value_product_, probabilities_, values_, sums_);
    encode_all(sums_, output);
  }

 private:
  static std::span<float> get_floats(const dnnl::memory& memory) {
    return {static_cast<float*>(memory.get_data_handle()),
            memory.get_desc().get_size() / sizeof(float)};
  }

  static void encode_all(const dnnl::memory& from, Bf16* to) {
    std::ranges::transform(get_floats(from), to, [](float value) { return encode_bf16(value); });
  }

  void set_operand(const dnnl::memory& operand, Bf16* source) const {
    if (type_ == DataType::bf16) {
      operand.set_data_handle(source);
      return;
    }
    const std::span<float> decoded = get_floats(operand);
    std::transform(source, source + decoded.size(), decoded.begin(),
                   [](Bf16 bits) { return decode_bf16(bits); });
  }

  void multiply(const dnnl::matmul& product, const dnnl::memory& a, const dnnl::memory& b,
                const dnnl::memory& c) {
    product.execute(stream_, {{DNNL_ARG_SRC, a}, {DNNL_ARG_WEIGHTS, b}, {DNNL_ARG_DST, c}});
    stream_.wait();
  }

  dnnl::stream stream_;
  DataType type_;
  dnnl::memory queries_, keys_, values_, scores_, probabilities_, sums_;
  dnnl::matmul score_product_;
  dnnl::softmax_forward softmax_;
  dnnl::matmul value_product_;
};

// oneDNN emulates BF16 on any CPU with AVX-512, more slowly than it computes in FP32.
DataType select_arithmetic(const dnnl::engine& engine) {
  const dnnl::memory::desc square({head_size, head_size}, DataType::bf16, Order::ab);
  const auto plan =
      plan_product(engine, square, square, {{head_size, head_size}, DataType::f32, Order::ab});
  const dnnl::cpu_isa isa = dnnl::get_effective_cpu_isa();
  const bool is_emulated =
      isa == dnnl::cpu_isa::avx512_core || isa == dnnl::cpu_isa::avx512_core_vnni;
  return plan.get(true) != nullptr && !is_emulated ? DataType::bf16 : DataType::f32;
}

}  // namespace

dnnl::matmul::primitive_desc plan_product(const dnnl::engine& engine, const dnnl::memory::desc& a,
                                          const dnnl::memory::desc& b,
                                          const dnnl::memory::desc& c) {
#if DNNL_VERSION_MAJOR >= 3
  dnnl::matmul::primitive_desc plan(engine, a, b, c, {}, true);
#else
  dnnl::matmul::primitive_desc plan({a, b, c}, engine, true);
#endif
  const bool is_usable =
      plan.get(true) != nullptr && !std::string_view(plan.impl_info_str()).starts_with("ref");
  return is_usable ? plan : dnnl::matmul::primitive_desc();
}

LaunchFunction bind_attention(const dnnl::engine& engine, const Attention& attention) {
  const DataType type = select_arithmetic(engine);
  const std::uint64_t blocks_per_head = divide_round_up(attention.query_count, max_block_queries);
  const auto get_block_size = [=](std::uint64_t block) {
    return std::min(max_block_queries,
                    attention.query_count - block % blocks_per_head * max_block_queries);
  };
  // Indexed by thread and block size. A primitive must run on the thread that created it.
  const auto runners =
      std::make_shared<std::vector<std::map<std::uint64_t, BlockRunner>>>(get_thread_count());
  return [=] {
    run_on_each_thread([&](unsigned thread) {
      omp_set_num_threads(1);  // for the primitives, until this parallel region ends
      const IndexRange blocks =
          get_subrange(attention.head_count * blocks_per_head, 1, get_thread_count(), thread);
      const BlockRunner* previous = nullptr;
      for (std::uint64_t block = blocks.begin; block < blocks.end; ++block) {
        const std::uint64_t size = get_block_size(block);
        BlockRunner& runner = runners->at(thread)
                                  .try_emplace(size, engine, size, attention.key_count, type)
                                  .first->second;
        const std::uint64_t head = block / blocks_per_head;
        if (std::exchange(previous, &runner) != &runner || block % blocks_per_head == 0) {
          const std::uint64_t offset = head * attention.key_count * head_size;
          runner.select_head(attention.keys.as<Bf16>() + offset,
                             attention.values.as<Bf16>() + offset);
        }
        const std::uint64_t offset =
            (head * attention.query_count + block % blocks_per_head * max_block_queries) *
            head_size;
        runner.run_block(attention.queries.as<Bf16>() + offset,
                         attention.output.as<Bf16>() + offset);
      }
    });
  };
}

}  // namespace flopworth::backends::onednn
