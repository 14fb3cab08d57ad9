#include "analysis/purchase/performance/measured_watts.hpp"

#include <format>

#include "analysis/purchase/performance/node_model.hpp"
#include "common/errors.hpp"
#include "results/statistics.hpp"

namespace flopworth::analysis {
namespace {

void replace_quoted_watts(Quote& quote, results::ResultsCache& files,
                          std::vector<std::string>& notes) {
  std::vector<double> idle_watts;
  std::vector<double> load_watts;
  for (const std::filesystem::path& path : quote.results_paths) {
    for (const HostInfo& host : files.load(path).hosts) {
      if (host.idle_watts > 0 && host.load_watts >= host.idle_watts) {
        idle_watts.push_back(host.idle_watts);
        load_watts.push_back(host.load_watts);
      }
    }
  }
  if (load_watts.empty()) {
    return;
  }
  if (!NodeModel(quote, files).matches_measured_hardware()) {
    notes.push_back(
        std::format("{}: the measured watts are not used, because the measured node may differ "
                    "from the quoted one in its CPUs or GPUs.",
                    quote.option));
    return;
  }
  notes.push_back(std::format(
      "{}: its power is taken from `flopworth burn`: {:.0f} W idle and {:.0f} W under load{}.",
      quote.option, results::compute_median(idle_watts), results::compute_median(load_watts),
      quote.load_watts ? std::format(", instead of the quoted {:g} W", *quote.load_watts) : ""));
  quote.idle_watts = results::compute_median(idle_watts);
  quote.load_watts = results::compute_median(load_watts);
}

}  // namespace

void apply_measured_watts(Study& study, results::ResultsCache& files) {
  for (Quote& quote : study.quotes.rows) {
    try {
      // An upgrade's watts cover only the part, and a rented node's power is not billed.
      if (!quote.upgraded_index && !quote.price_per_hour) {
        replace_quoted_watts(quote, files, study.notes);
      }
    } catch (const BadInput&) {
      // If a workload needs that file, make_decision throws the same error later.
      study.notes.push_back(
          std::format("{}: no measured watts were read, because a results file is missing, is "
                      "invalid or covers several hosts.",
                      quote.option));
    }
  }
}

}  // namespace flopworth::analysis
