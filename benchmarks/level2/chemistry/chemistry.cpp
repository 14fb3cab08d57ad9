#include "benchmarks/level2/chemistry/chemistry.hpp"

#include <format>
#include <mdspan>

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level2/chemistry/chemistry.kernel.hpp"
#include "common/join.hpp"

namespace flopworth::benchmarks::chemistry {
namespace {

std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  const std::uint64_t side =
      sizing.choose_n({24, 32, 40, 48}, 0) - (sizing.element_bytes == 8 ? 8 : 0);
  if (sizing.n == 0 && sizing.size_class > 0) {
    return {{side * side * side}};
  }
  return {{sizing.n > 0
               ? sizing.n
               : std::min(sizing.get_full_wave_item_count() / 2, sizing.array_bytes / 128)}};
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t bytes = multiply_checked(
      {problem.n, species_count + 1, backends::get_precision_bytes(problem.precision)});
  return {.work = {.bytes = 2 * bytes - bytes / (species_count + 1), .items = problem.n},
          .array_bytes = bytes,
          .array_count = 2,
          .host_array_count = 4};
}

// As in production codes, the mechanism is unrolled into the source, so that the species stay in
// registers.
std::string generate_kernel_source() {
  const auto format_parameters = [](const Arrhenius& rate) {
    return std::format("{:#.9}F, {:#.9}F, {:#.9}F", rate.log_prefactor, rate.temperature_exponent,
                       rate.activation_temperature);
  };
  std::string text = std::format("#define SPECIES_COUNT {}\n#define EACH_SPECIES", species_count);
  for (std::size_t i = 0; i < species_count; ++i) {
    text += std::format(" SPECIES({}, {})", i, format_parameters(get_mechanism().species.at(i)));
  }
  text += "\n#define EACH_REACTION";
  for (const Reaction& reaction : get_mechanism().reactions) {
    text += std::format(" REACTION({}, {})", join(reaction.species, ", "),
                        format_parameters(reaction.rate));
  }
  return std::format("{}\n{}", text, chemistry_kernel);
}

template <typename T>
void compute_reference(std::span<T> state_values, std::span<ExpectedValue> expected) {
  const std::uint64_t pitch = expected.size() / species_count;
  const std::mdspan state(state_values.data(), species_count + 1, pitch);
  const std::mdspan rates(expected.data(), species_count, pitch);
  const auto compute_point = [&](std::uint64_t point) {
    const double temperature = state[species_count, point];
    const double log_temperature = std::log(temperature);
    const auto evaluate_arrhenius = [=](const Arrhenius& term) {
      return std::exp(term.log_prefactor + term.temperature_exponent * log_temperature -
                      term.activation_temperature / temperature);
    };
    std::array<double, species_count> activities{};
    for (std::size_t i = 0; i < species_count; ++i) {
      activities[i] = state[i, point] * evaluate_arrhenius(get_mechanism().species[i]);
    }
    std::array<ExpectedValue, species_count> point_rates{};
    for (const auto& [species, rate] : get_mechanism().reactions) {
      const double rate_constant = evaluate_arrhenius(rate);
      const double forward = rate_constant * activities[species[0]] * activities[species[1]];
      const double reverse = rate_constant * activities[species[2]] * activities[species[3]];
      for (std::size_t slot = 0; slot < 4; ++slot) {
        point_rates[species[slot]].value += slot < 2 ? reverse - forward : forward - reverse;
        point_rates[species[slot]].tolerance += 32 * epsilon<T> * (forward + reverse);
      }
    }
    for (std::size_t i = 0; i < species_count; ++i) {
      rates[i, point] = point_rates[i];
    }
  };
  backends::for_each_index(pitch, compute_point, 64);
}

template <typename T>
Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  static const std::string source = generate_kernel_source();
  const std::uint64_t pitch = round_up(problem.n, point_alignment);
  const auto state =
      workspace.create_indexed_input<T>((species_count + 1) * pitch, [=](std::uint64_t i) {
        return (i < species_count * pitch ? 0.1 : 1) + get_random_fraction(1, i);
      });
  const auto rates = workspace.create_output<T>(species_count * pitch);
  const Job job{problem.precision, state.device, rates.device, pitch};
  return {.bind_cpu = [=](const KernelConfig&) { return bind_cpu(job); },
          .bind_device =
              [=, &workspace](const KernelConfig& config) {
                return workspace.bind_kernel(
                    source, "compute_rates", config,
                    divide_round_up(pitch, config["GROUP_SIZE"] * config["WIDTH"]),
                    {job.state, job.rates, pitch});
              },
          .check = make_reference_check<T>(rates.values(), [=](std::span<ExpectedValue> expected) {
            compute_reference(state.values(), expected);
          })};
}

}  // namespace

const Mechanism& get_mechanism() {
  static const Mechanism mechanism = [] {
    Mechanism generated{};
    std::uint64_t draw_count = 0;
    // Only 8 random bits, so that the decimal literals in the kernel source are exact.
    const auto draw_uniform = [&](float low, float high) {
      return low + (high - low) * static_cast<float>(get_random_bits(2, draw_count++) % 256) / 256;
    };
    for (Arrhenius& term : generated.species) {
      term = {draw_uniform(-1, 1), draw_uniform(-1, 1), draw_uniform(-1, 1)};
    }
    for (auto& [species, rate] : generated.reactions) {
      rate = {draw_uniform(0, 2), draw_uniform(-1, 1), draw_uniform(0, 2)};
      for (auto* next = species.begin(); next != species.end();) {
        *next = get_random_bits(2, draw_count++) % species_count;
        next += std::find(species.begin(), next, *next) == next ? 1 : 0;
      }
    }
    return generated;
  }();
  return mechanism;
}

Benchmark declare_benchmark() {
  return {.name = "chemistry",
          .level = 2,
          .summary = "Reaction rates on a synthetic mechanism of S3D's size. It is not S3D",
          .work_description =
              "n grid points, each with 22 species, 206 reversible reactions and 228 exponentials",
          .unit = unit::gigapoints,
          .cases = {"rates"},
          .study_n = 1 << 20,
          .configs = concatenate_configs(
              {{{KernelTarget::native}},
               list_gpu_configs({"GROUP_SIZE", "WIDTH"}, {{128, 1}, {256, 1}, {64, 1}}),
               {{KernelTarget::opencl_cpu}}}),
          .list_sizes = list_sizes,
          .get_requirements = get_requirements,
          .prepare_fp32 = prepare_experiment<float>,
          .prepare_fp64 = prepare_experiment<double>};
}

}  // namespace flopworth::benchmarks::chemistry
