#include "analysis/purchase/input/quoted_hardware.hpp"

#include <format>
#include <map>
#include <utility>

#include "analysis/hardware/hardware_catalogue.hpp"

namespace flopworth::analysis {
namespace {

void inherit_host_hardware(Quote& upgrade, const Quote& host, std::vector<std::string>& notes) {
  const bool adds_gpus = !upgrade.gpu.empty() || upgrade.gpus;
  if (!upgrade.results_paths.empty() || (upgrade.cpu.empty() && !adds_gpus)) {
    return;
  }
  upgrade.results_paths = host.results_paths;
  upgrade.sockets = upgrade.sockets ? upgrade.sockets : host.sockets;
  if (upgrade.cpu.empty()) {
    upgrade.cpu = host.cpu;
    notes.push_back(
        std::format("{}: it has the CPUs of {}. Its 'gpu' and 'gpus' are read as all GPUs of the "
                    "node after the upgrade.",
                    upgrade.option, host.option));
  }
  upgrade.gpu = upgrade.gpu.empty() ? host.gpu : upgrade.gpu;
  upgrade.gpus = adds_gpus ? upgrade.gpus : host.gpus;
}

// Electricity is computed from `load_watts`, which must therefore cover the whole node.
void check_load_watts(const Quote& quote, Study& study) {
  const Part* gpu = quote.catalogue->find(quote.gpu, DeviceKind::gpu);
  const double rated_watts =
      gpu != nullptr ? gpu->tdp_watts.value_or(0) * quote.gpus.value_or(0) : 0;
  if (!quote.upgraded_index && quote.load_watts && *quote.load_watts < rated_watts) {
    if (*quote.load_watts > 0 && *quote.load_watts < rated_watts / 2) {
      throw_input_error(quote.location + ", column load_watts",
                        std::format("{:g} W is under half of the {:g} W at which its GPUs alone "
                                    "are rated. Give the power of the whole node",
                                    *quote.load_watts, rated_watts));
    }
    study.notes.push_back(
        std::format("{}: load_watts of {:g} is less than the {:g} W at which its GPUs alone are "
                    "rated. Check that it covers the whole node.",
                    quote.option, *quote.load_watts, rated_watts));
  }
}

}  // namespace

void resolve_quoted_hardware(Study& study) {
  const auto catalogue = HardwareCatalogue::load(study.catalogue_path);
  std::vector<Quote>& quotes = study.quotes.rows;
  std::map<std::pair<const Part*, std::optional<double>>, std::string> measured_cpus;
  for (Quote& quote : quotes) {
    quote.catalogue = catalogue;
    if (const Part* cpu = catalogue->find(quote.cpu, DeviceKind::cpu);
        cpu != nullptr && !quote.results_paths.empty()) {
      measured_cpus.emplace(std::pair(cpu, quote.sockets), quote.option);
    }
    if (quote.upgraded_index) {
      inherit_host_hardware(quote, quotes[*quote.upgraded_index], study.notes);
    }
    check_load_watts(quote, study);
  }
  // Equal CPUs, one measured and one projected, would differ by the projection's error alone.
  for (const Quote& quote : quotes) {
    const auto measured_match =
        measured_cpus.find({catalogue->find(quote.cpu, DeviceKind::cpu), quote.sockets});
    if (quote.results_paths.empty() && measured_match != measured_cpus.end()) {
      study.notes.push_back(
          std::format("{}: its CPUs are projected, although {} has results for the same CPUs. Add "
                      "that file to this option's 'results', so that both use the measured rates.",
                      quote.option, measured_match->second));
    }
  }
}

}  // namespace flopworth::analysis
