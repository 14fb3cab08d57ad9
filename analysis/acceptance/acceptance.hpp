// The `accept` command's analysis: checks delivered hosts against a reference and against each
// other.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/acceptance/host_list.hpp"
#include "results/named_results.hpp"

namespace flopworth::analysis {

struct AcceptanceCriteria {
  double tolerance = 0.1;
  ExpectedHosts expected_hosts;
};

struct AcceptanceViolation {
  std::string check;  // docs/accepting.md lists them
  std::string host;   // empty if it concerns the whole delivery
  std::string device;
  std::string peer;  // the other host of a link
  std::string detail;
  std::optional<double> ratio;  // measured speed / expected speed
  bool is_fatal = true;         // false for a warning
};

struct HostVerdict {
  bool is_present = true;
  bool has_failed = false;
  std::vector<std::string> devices;
  std::optional<double> worst_ratio;  // the minimum of device speed / reference speed
};

struct LinkVerdict {
  const results::MeasurementResult* row = nullptr;
  // Speed relative to the reference links or, without them, to the upper quartile of the links.
  double ratio = 0;
  bool has_failed = false;
};

// Points into the delivered files, which must outlive it.
struct Acceptance {
  double tolerance = 0;
  std::size_t compared_count = 0;  // results that were compared with the reference
  std::vector<AcceptanceViolation> violations;
  std::map<std::string, HostVerdict> hosts;
  std::vector<LinkVerdict> links;
  // Copies of the files in which a host was renamed. `links` may point into them.
  std::vector<std::shared_ptr<const results::Results>> renamed_files;

  bool has_passed() const;
};

// Throws BadInput if `reference` has no measured result.
Acceptance evaluate_acceptance(const results::NamedResults& reference,
                               std::span<const results::NamedResults> delivered,
                               const AcceptanceCriteria& criteria,
                               std::span<const ProxyBenchmark> proxies);

}  // namespace flopworth::analysis
