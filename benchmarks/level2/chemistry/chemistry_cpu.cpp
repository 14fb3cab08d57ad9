// Species production rates on the CPU, with one point per lane. The species stay in the L1 cache.
#include "benchmarks/level2/chemistry/chemistry.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/level2/chemistry/chemistry_cpu.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "benchmarks/framework/exponential.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {
namespace {

template <typename T>
void compute_rates(const chemistry::Job& job, backends::IndexRange range) {
  using namespace chemistry;
  const Tag<T> tag;
  const Mechanism& mechanism = get_mechanism();
  const T* const state = job.state.as<T>();
  for (std::uint64_t first = range.begin; first < range.end; first += lanes<T>) {
    const auto temperature = hn::Load(tag, state + species_count * job.pitch + first);
    const auto log_temperature = hn::Log(tag, temperature);
    const auto inverse_temperature = hn::Set(tag, 1) / temperature;
    const auto evaluate_arrhenius = [=](const Arrhenius& term) HWY_ATTR {
      return compute_exp<T>(
          hn::NegMulAdd(hn::Set(tag, term.activation_temperature), inverse_temperature,
                        hn::MulAdd(hn::Set(tag, term.temperature_exponent), log_temperature,
                                   hn::Set(tag, term.log_prefactor))));
    };
    std::array<Vector<T>, species_count> activity;
    std::array<Vector<T>, species_count> production_rates;
    for (std::size_t i = 0; i < species_count; ++i) {
      activity[i] =
          hn::Load(tag, state + i * job.pitch + first) * evaluate_arrhenius(mechanism.species[i]);
      production_rates[i] = hn::Zero(tag);
    }
    std::array<Vector<T>, reaction_count> rate_constants;
    for (std::size_t i = 0; i < reaction_count; ++i) {
      rate_constants[i] = evaluate_arrhenius(mechanism.reactions[i].rate);
    }
    for (std::size_t i = 0; i < reaction_count; ++i) {
      const auto [a, b, c, d] = mechanism.reactions[i].species;
      const auto net_rate =
          rate_constants[i] * hn::MulSub(activity[a], activity[b], activity[c] * activity[d]);
      production_rates[a] -= net_rate;
      production_rates[b] -= net_rate;
      production_rates[c] += net_rate;
      production_rates[d] += net_rate;
    }
    for (std::size_t i = 0; i < species_count; ++i) {
      hn::Store(production_rates[i], tag, job.rates.as<T>() + i * job.pitch + first);
    }
  }
}

backends::LaunchFunction bind_chemistry(const chemistry::Job& job) {
  const auto run =
      job.precision == backends::Precision::fp32 ? compute_rates<float> : compute_rates<double>;
  return [=] {
    backends::parallel_for_balanced(job.pitch, chemistry::point_alignment, 64,
                                    [&](backends::IndexRange range, unsigned) { run(job, range); });
  };
}

}  // namespace
}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flopworth::benchmarks {
HWY_EXPORT(bind_chemistry);
backends::LaunchFunction chemistry::bind_cpu(const Job& job) {
  return HWY_DYNAMIC_DISPATCH(bind_chemistry)(job);
}
}  // namespace flopworth::benchmarks
#endif
