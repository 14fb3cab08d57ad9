// NV12 to planar RGB on the CPU. A 16-bit lane holds two adjacent pixels, or their U and V. The
// fixed-point sums have six fraction bits.
#include "backends/host/topology.hpp"
#include "benchmarks/level1/colour_convert/colour_convert.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/level1/colour_convert/colour_convert_cpu.cpp"
#include <hwy/foreach_target.h>

#include "benchmarks/framework/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {
namespace {

using colour_convert::row_pixels;

template <bool Streaming>
void convert_rows(const colour_convert::Job& job, backends::IndexRange row_pairs) {
  const Tag<std::int16_t> tag;
  const Tag<std::uint16_t> unsigned_tag;
  constexpr std::size_t line_vectors = cache_line_bytes / 2 / lanes<std::int16_t>;
  constexpr std::size_t row_lanes = row_pixels / 2;
  const auto splat = [=](int value)
                         HWY_ATTR { return hn::Set(tag, static_cast<std::int16_t>(value)); };
  // Returns `factor` times the high byte of each lane, in fixed point.
  const auto scale_high_byte = [=](auto bytes, double factor) HWY_ATTR {
    return hn::BitCast(
        tag, hn::MulHigh(bytes, hn::Set(unsigned_tag, static_cast<std::uint16_t>(factor * 16384))));
  };
  const auto mask_high_byte = [=](auto pairs)
                                  HWY_ATTR { return pairs & hn::Set(unsigned_tag, 0xFF00); };
  const auto to_byte = [=](auto grey, auto colour) HWY_ATTR {
    return hn::Min(hn::Max(hn::ShiftRight<6>(hn::SaturatedAdd(grey, colour)), splat(0)),
                   splat(255));
  };
  const auto* const lumas = job.luma.as<std::uint16_t>();
  const auto* const chromas = job.chroma.as<std::uint16_t>();
  auto* const planes = job.planes.as<std::int16_t>();
  const std::uint64_t plane_lanes = 2 * job.row_pair_count * row_lanes;
  for (std::uint64_t row = 2 * row_pairs.begin; row < 2 * row_pairs.end; ++row) {
    for (std::size_t line = 0; line < row_lanes; line += cache_line_bytes / 2) {
      std::array<std::array<Vector<std::int16_t>, line_vectors>, 3> results;
      FLOPWORTH_UNROLL
      for (std::size_t part = 0; part < line_vectors; ++part) {
        const std::size_t offset = line + part * lanes<std::int16_t>;
        const auto uv = hn::Load(unsigned_tag, chromas + row / 2 * row_lanes + offset);
        const auto y = hn::Load(unsigned_tag, lumas + row * row_lanes + offset);
        const auto u = hn::ShiftLeft<8>(uv);
        const auto v = mask_high_byte(uv);
        // Each constant cancels its terms at U = V = 128.
        const std::array colours = {
            scale_high_byte(v, 1.596027) - splat(13074),
            splat(9869) - scale_high_byte(u, 0.391762) - scale_high_byte(v, 0.812968),
            scale_high_byte(u, 2.017232) - splat(16525)};
        // Subtracts the black level (1192) and adds one half (32) for rounding.
        const auto left = scale_high_byte(hn::ShiftLeft<8>(y), 1.164384) - splat(1192 - 32);
        const auto right = scale_high_byte(mask_high_byte(y), 1.164384) - splat(1192 - 32);
        FLOPWORTH_UNROLL
        for (std::size_t plane = 0; plane < 3; ++plane) {
          results[plane][part] =
              to_byte(left, colours[plane]) | hn::ShiftLeft<8>(to_byte(right, colours[plane]));
        }
      }
      FLOPWORTH_UNROLL
      for (std::size_t i = 0; i < 3 * line_vectors; ++i) {
        const std::size_t plane = i / line_vectors;
        const std::size_t part = i % line_vectors;
        store_vector<Streaming>(
            results[plane][part], tag,
            planes + plane * plane_lanes + row * row_lanes + line + part * lanes<std::int16_t>);
      }
    }
  }
  hwy::FlushStream();
}

backends::LaunchFunction bind_colours(const colour_convert::Job& job) {
  const auto run = backends::exceeds_host_cache(job.planes.size_bytes * 3 / 2)
                       ? convert_rows<true>
                       : convert_rows<false>;
  return [=] {
    backends::parallel_for_balanced(job.row_pair_count, 4, 32,
                                    [&](backends::IndexRange range, unsigned) { run(job, range); });
  };
}

}  // namespace
}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flopworth::benchmarks {
HWY_EXPORT(bind_colours);
backends::LaunchFunction colour_convert::bind_cpu(const Job& job) {
  return HWY_DYNAMIC_DISPATCH(bind_colours)(job);
}
}  // namespace flopworth::benchmarks
#endif
