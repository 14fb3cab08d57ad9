#include "cli/commands/hardware.hpp"

#include "analysis/hardware/hardware_catalogue.hpp"
#include "common/files.hpp"
#include "common/join.hpp"
#include "reports/json/hardware_json.hpp"
#include "reports/text/hardware_text.hpp"
#include "results/formatting.hpp"

namespace flopworth::cli {

ExitCode run_hardware_command(const HardwareOptions& options,
                              std::span<const ProxyBenchmark> proxy_benchmarks) {
  const auto catalogue = analysis::HardwareCatalogue::load(options.catalogue);
  const std::string name = join(options.words, " ");
  const analysis::Part* exact = catalogue->find(name, std::nullopt);
  const std::vector<const analysis::Part*> parts =
      exact != nullptr ? std::vector{exact} : catalogue->find_candidates(name, std::nullopt);
  if (parts.empty()) {
    throw BadInput(make_printable(catalogue->describe_lookup_failure(name, std::nullopt)));
  }
  write_file("-", options.json ? reports::render_parts_json(parts, proxy_benchmarks)
                               : reports::render_parts_text(parts, proxy_benchmarks));
  return ExitCode::success;
}

}  // namespace flopworth::cli
