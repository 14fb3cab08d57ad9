// Highway helpers for the CPU kernels. The toggling guard lets Highway include this header once for
// each instruction set.
#if defined(FLOPWORTH_SIMD_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef FLOPWORTH_SIMD_HPP
#undef FLOPWORTH_SIMD_HPP
#else
#define FLOPWORTH_SIMD_HPP
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <array>
#include <bit>

// An array of vectors stays in registers only if every loop over it is unrolled.
#define FLOPWORTH_UNROLL _Pragma("GCC unroll 32")

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr std::size_t cache_line_bytes = 64;
inline constexpr std::size_t vector_register_count =
    HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 16 : 32;

template <typename T>
using Tag = hn::ScalableTag<T>;
template <typename T>
using Vector = hn::Vec<Tag<T>>;
template <typename T>
inline constexpr std::size_t lanes = hn::MaxLanes(Tag<T>());

// A streaming (non-temporal) store avoids reading the destination line, but is faster only for
// arrays that exceed the cache. It needs an aligned address.
template <bool Streaming, typename D>
HWY_INLINE void store_vector(hn::Vec<D> value, D tag, hn::TFromD<D>* destination) {
  if constexpr (Streaming) {
    hn::Stream(value, tag, destination);
  } else {
    hn::StoreU(value, tag, destination);
  }
}

// Transposes a square of vectors in log2(Side) rounds of separating even and odd lanes.
template <typename D, std::size_t Side>
HWY_INLINE void transpose_square([[maybe_unused]] D tag,
                                 [[maybe_unused]] std::array<hn::Vec<D>, Side>& square) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (Side > 1) {
    constexpr int rounds = std::countr_zero(Side);
    FLOPWORTH_UNROLL
    for (int round = 0; round < rounds; ++round) {
      std::array<hn::Vec<D>, Side> next;
      FLOPWORTH_UNROLL
      for (std::size_t i = 0; i < Side / 2; ++i) {
        next[i] = hn::ConcatEven(tag, square[2 * i + 1], square[2 * i]);
        next[Side / 2 + i] = hn::ConcatOdd(tag, square[2 * i + 1], square[2 * i]);
      }
      FLOPWORTH_UNROLL
      for (std::size_t i = 0; i < Side; ++i) {
        square[i] = next[i];
      }
    }
  }
#endif
}

// Loads source[indices[lane]] into each lane. Indices must be below 2^31.
template <typename D>
HWY_INLINE hn::Vec<D> gather_elements(D tag, const hn::TFromD<D>* source,
                                      const std::uint32_t* indices) {
  const auto indices_i32 =
      hn::LoadU(hn::Rebind<std::int32_t, D>(), reinterpret_cast<const std::int32_t*>(indices));
  if constexpr (sizeof(hn::TFromD<D>) == 4) {
    return hn::GatherIndex(tag, source, indices_i32);
  } else {
    return hn::GatherIndex(tag, source, hn::PromoteTo(hn::RebindToSigned<D>(), indices_i32));
  }
}

HWY_INLINE void prefetch_to_level2(const void* address) { __builtin_prefetch(address, 0, 2); }

}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
