// Lennard-Jones forces on the CPU, with one atom per lane.
#include <numeric>

#include "benchmarks/level1/md/md.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/level1/md/md_cpu.cpp"
#include <hwy/foreach_target.h>

#include "benchmarks/framework/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {
namespace {

using md::neighbours_per_atom;
using md::slice_atoms;

// Loads 16-byte block b of the result from the position of atoms[b * (lanes per block)].
template <typename D>
HWY_INLINE hn::Vec<D> load_blocks(D tag, const hn::TFromD<D>* positions,
                                  const std::uint32_t* atoms) {
  if constexpr (hn::MaxLanes(D()) * sizeof(hn::TFromD<D>) <= 16) {
    return hn::Load(tag, positions + std::size_t{4} * *atoms);
  } else {
#if HWY_TARGET != HWY_SCALAR
    const hn::Half<D> half;
    return hn::Combine(tag, load_blocks(half, positions, atoms + hn::MaxLanes(half)),
                       load_blocks(half, positions, atoms));
#endif
  }
}

// Loading entire positions and transposing them takes a third as many loads as three gathers.
template <typename T>
HWY_INLINE std::array<Vector<T>, 3> load_positions(const T* positions, const std::uint32_t* atoms) {
  const Tag<T> tag;
#if HWY_TARGET == HWY_SCALAR
  return {load_blocks(tag, positions, atoms), load_blocks(tag, positions + 1, atoms),
          load_blocks(tag, positions + 2, atoms)};
#else
  const auto a = load_blocks(tag, positions, atoms);
  const auto b = load_blocks(tag, positions, atoms + 1);
  if constexpr (sizeof(T) == 8) {
    return {hn::InterleaveLower(tag, a, b), hn::InterleaveUpper(tag, a, b),
            hn::InterleaveLower(tag, load_blocks(tag, positions + 2, atoms),
                                load_blocks(tag, positions + 2, atoms + 1))};
  } else {
    const auto c = load_blocks(tag, positions, atoms + 2);
    const auto d = load_blocks(tag, positions, atoms + 3);
    const auto xy_even = hn::InterleaveLower(tag, a, c);
    const auto xy_odd = hn::InterleaveLower(tag, b, d);
    return {
        hn::InterleaveLower(tag, xy_even, xy_odd), hn::InterleaveUpper(tag, xy_even, xy_odd),
        hn::InterleaveLower(tag, hn::InterleaveUpper(tag, a, c), hn::InterleaveUpper(tag, b, d))};
  }
#endif
}

template <typename T>
void sum_forces(const md::Job& job, backends::IndexRange slices) {
  const Tag<T> tag;
  const T* const positions = job.positions.as<T>();
  for (std::uint64_t first = slices.begin * slice_atoms; first < slices.end * slice_atoms;
       first += lanes<T>) {
    std::array<std::uint32_t, lanes<T>> atoms;
    std::iota(atoms.begin(), atoms.end(), first);
    const auto centre = load_positions(positions, atoms.data());
    const std::uint64_t slice_start = first / slice_atoms * slice_atoms;
    const std::uint32_t* list = job.neighbour_lists.as<std::uint32_t>() +
                                slice_start * neighbours_per_atom + first % slice_atoms;
    std::array sum = {hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
    for (std::uint64_t entry = 0; entry < neighbours_per_atom; ++entry, list += slice_atoms) {
      prefetch_to_level2(list + slice_atoms * neighbours_per_atom);
      const auto neighbour = load_positions(positions, list);
      const auto x = centre[0] - neighbour[0];
      const auto y = centre[1] - neighbour[1];
      const auto z = centre[2] - neighbour[2];
      const auto distance_squared = hn::MulAdd(x, x, hn::MulAdd(y, y, z * z));
      const auto inverse_r2 = hn::Set(tag, 1) / distance_squared;
      const auto inverse_r6 = inverse_r2 * inverse_r2 * inverse_r2;
      const auto force_factor = hn::IfThenElseZero(
          distance_squared < hn::Set(tag, static_cast<T>(md::cutoff_squared)),
          inverse_r2 * inverse_r6 * hn::MulSub(hn::Set(tag, 48), inverse_r6, hn::Set(tag, 24)));
      sum = {hn::MulAdd(force_factor, x, sum[0]), hn::MulAdd(force_factor, y, sum[1]),
             hn::MulAdd(force_factor, z, sum[2])};
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
      hn::Store(sum[axis], tag,
                job.forces.as<T>() + 3 * slice_start + axis * slice_atoms + first % slice_atoms);
    }
  }
}

backends::LaunchFunction bind_md(const md::Job& job) {
  const auto run =
      job.precision == backends::Precision::fp32 ? sum_forces<float> : sum_forces<double>;
  return [=] {
    backends::parallel_for_balanced(
        job.slice_count, 1, 32, [&](backends::IndexRange slices, unsigned) { run(job, slices); });
  };
}

}  // namespace
}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flopworth::benchmarks {
HWY_EXPORT(bind_md);
backends::LaunchFunction md::bind_cpu(const Job& job) { return HWY_DYNAMIC_DISPATCH(bind_md)(job); }
}  // namespace flopworth::benchmarks
#endif
