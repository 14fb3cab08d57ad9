#include "benchmarks/level1/md/md.hpp"

#include <algorithm>
#include <mdspan>

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level1/md/md.kernel.hpp"

namespace flopworth::benchmarks::md {
namespace {

using Index = std::uint32_t;
using Site = std::array<std::int64_t, 3>;

constexpr std::uint64_t list_bytes = neighbours_per_atom * sizeof(Index);

std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  return {{sizing.choose_n({12288, 24576, 36864, 73728},
                           sizing.with_smaller_arrays().array_bytes / list_bytes)}};
}

// Each atom needs neighbours_per_atom other atoms to fill its list.
std::uint64_t get_atom_count(const Problem& problem) {
  return require_32_bit_count(round_up(std::max(problem.n, neighbours_per_atom + 1), slice_atoms));
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t atom_count = get_atom_count(problem);
  return {.work = {.flops = 21 * neighbours_per_atom * atom_count,
                   .bytes = atom_count *
                            (list_bytes + 7 * backends::get_precision_bytes(problem.precision))},
          .array_bytes = atom_count * list_bytes,
          .array_count = 2};
}

// Views interleaved values as [atom / slice_atoms, entry, atom % slice_atoms].
template <typename T>
auto view_slices(std::span<T> values, std::uint64_t entries_per_atom) {
  return std::mdspan(values.data(), values.size() / (entries_per_atom * slice_atoms),
                     entries_per_atom, slice_atoms);
}

// Atoms are displaced randomly from the sites of a cubic lattice. An atom's neighbours are the
// atoms of the nearest sites.
class Lattice {
 public:
  explicit Lattice(std::uint64_t atom_count)
      : atom_count_(static_cast<std::int64_t>(atom_count)),
        side_(std::lround(std::ceil(std::cbrt(atom_count)))) {
    constexpr std::int64_t max_offset = 9;  // enough neighbours for an atom in a corner
    constexpr std::int64_t width = 2 * max_offset + 1;
    for (std::int64_t i = 0; i < width * width * width; ++i) {
      offsets_.push_back(
          {i % width - max_offset, i / width % width - max_offset, i / width / width - max_offset});
    }
    std::ranges::stable_sort(offsets_, {},
                             [](const Site& d) { return d[0] * d[0] + d[1] * d[1] + d[2] * d[2]; });
  }

  double get_coordinate(std::uint64_t atom, std::uint64_t axis) const {
    return axis == 3 ? 0
                     : 1.1 * static_cast<double>(get_site(atom).at(axis)) +
                           0.2 * get_random_fraction(axis, atom);
  }

  void fill_neighbour_list(std::uint64_t atom, std::span<Index> neighbour_lists) const {
    const auto lists = view_slices(neighbour_lists, neighbours_per_atom);
    const Site origin = get_site(atom);
    std::uint64_t neighbour_count = 0;
    for (auto offset = offsets_.begin() + 1; neighbour_count < neighbours_per_atom; ++offset) {
      const Site site = {origin[0] + (*offset)[0], origin[1] + (*offset)[1],
                         origin[2] + (*offset)[2]};
      const std::int64_t neighbour = site[0] + side_ * (site[1] + side_ * site[2]);
      if (std::min({site[0], site[1], site[2]}) >= 0 && std::max(site[0], site[1]) < side_ &&
          neighbour < atom_count_) {
        lists[atom / slice_atoms, neighbour_count++, atom % slice_atoms] = neighbour;
      }
    }
  }

 private:
  Site get_site(std::uint64_t atom) const {
    const auto index = static_cast<std::int64_t>(atom);
    return {index % side_, index / side_ % side_, index / side_ / side_};
  }

  std::int64_t atom_count_, side_;
  std::vector<Site> offsets_;
};

// Rounding can put a pair at the cutoff on either side of it, so the tolerance covers its force.
template <typename T>
void compute_reference(std::span<T> coordinates, std::span<Index> neighbour_lists,
                       std::span<ExpectedValue> expected) {
  const std::uint64_t atom_count = coordinates.size() / 4;
  const std::mdspan positions(coordinates.data(), atom_count, 4);
  const auto lists = view_slices(neighbour_lists, neighbours_per_atom);
  const auto forces = view_slices(expected, 3);
  const auto add_forces = [&](std::uint64_t atom) {
    std::array<double, 3> sum{};
    double tolerance = 0;
    for (std::uint64_t entry = 0; entry < neighbours_per_atom; ++entry) {
      const std::uint64_t neighbour = lists[atom / slice_atoms, entry, atom % slice_atoms];
      const auto get_delta = [&](int axis) {
        return static_cast<double>(positions[atom, axis]) - positions[neighbour, axis];
      };
      const std::array delta = {get_delta(0), get_delta(1), get_delta(2)};
      const double distance_squared =
          delta[0] * delta[0] + delta[1] * delta[1] + delta[2] * delta[2];
      const double attraction =
          24 / (distance_squared * distance_squared * distance_squared * distance_squared);
      const double repulsion = attraction * attraction * distance_squared / 12;
      const double force_factor = distance_squared < cutoff_squared ? repulsion - attraction : 0;
      sum = {sum[0] + force_factor * delta[0], sum[1] + force_factor * delta[1],
             sum[2] + force_factor * delta[2]};
      const bool is_borderline = std::abs(distance_squared - cutoff_squared) < 64 * epsilon<T>;
      tolerance += (is_borderline ? 4 : 16 * epsilon<T>)*(repulsion + attraction);
    }
    for (std::uint64_t axis = 0; axis < 3; ++axis) {
      forces[atom / slice_atoms, axis, atom % slice_atoms] = {sum.at(axis), tolerance};
    }
  };
  backends::for_each_index(atom_count, add_forces, 256);
}

template <typename T>
Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const std::uint64_t atom_count = get_atom_count(problem);
  const Lattice lattice(atom_count);
  const auto positions = workspace.create_indexed_input<T>(
      4 * atom_count, [=](std::uint64_t i) { return lattice.get_coordinate(i / 4, i % 4); });
  const auto neighbour_lists =
      workspace.create_input<Index>(atom_count * neighbours_per_atom, [=](std::span<Index> values) {
        backends::for_each_index(
            atom_count, [&](std::uint64_t atom) { lattice.fill_neighbour_list(atom, values); },
            256);
      });
  const auto forces = workspace.create_output<T>(3 * atom_count);
  const Job job{problem.precision, positions.device, neighbour_lists.device, forces.device,
                atom_count / slice_atoms};
  return {.bind_cpu = [=](const KernelConfig&) { return bind_cpu(job); },
          .bind_device =
              [=, &workspace](KernelConfig config) {
                config.values.insert(
                    {{"NEIGHBOUR_COUNT", neighbours_per_atom}, {"SLICE_ATOMS", slice_atoms}});
                return workspace.bind_kernel(
                    md_kernel, "sum_forces", config,
                    divide_round_up(atom_count, config["GROUP_SIZE"] * config["WIDTH"]),
                    {job.positions, job.neighbour_lists, job.forces, atom_count,
                     static_cast<T>(cutoff_squared)});
              },
          .check = make_reference_check<T>(forces.values(), [=](std::span<ExpectedValue> expected) {
            compute_reference(positions.values(), neighbour_lists.values(), expected);
          })};
}

}  // namespace

Benchmark declare_benchmark() {
  return {.name = "md",
          .level = 1,
          .summary = "Lennard-Jones forces between atoms, from neighbour lists",
          .work_description =
              "n atoms (a multiple of 32, at least 160) with 128 neighbours each; 21 flops per "
              "pair, counting a division as one",
          .unit = unit::gigaflops,
          .cases = {"lennard-jones"},
          .memory_bound = true,
          .study_n = 1 << 20,
          .configs = concatenate_configs(
              {{{KernelTarget::native}},
               list_gpu_configs({"GROUP_SIZE", "WIDTH", "AT_ONCE"},
                                {{128, 1, 4}, {256, 1, 8}, {64, 1, 8}, {256, 1, 16}, {1024, 1, 4}}),
               {{KernelTarget::opencl_cpu, {{"AT_ONCE", 1}}}}}),
          .list_sizes = list_sizes,
          .get_requirements = get_requirements,
          .prepare_fp32 = prepare_experiment<float>,
          .prepare_fp64 = prepare_experiment<double>};
}

}  // namespace flopworth::benchmarks::md
