#include "analysis/acceptance/acceptance.hpp"

#include <algorithm>
#include <format>

#include "analysis/acceptance/checks.hpp"
#include "analysis/acceptance/matching.hpp"
#include "common/errors.hpp"
#include "results/derived_metrics.hpp"
#include "results/formatting.hpp"

namespace flopworth::analysis {
namespace {

// Iglewicz and Hoaglin's limit for a modified z-score.
constexpr double outlier_deviations = 3.5;

void check_reference(const results::NamedResults& reference, const CheckContext& context) {
  const results::Results& results = *reference.results;
  if (std::ranges::none_of(results.rows, results::is_measured)) {
    throw BadInput(reference.name +
                   ": the reference has no measured result; create one with `flopworth run`");
  }
  // Each of these lowers or removes a limit, so a delivery could pass that should not.
  const auto report = [&](const std::string& detail, bool is_fatal = true) {
    context.add_violation({.check = "weak_reference", .detail = detail, .is_fatal = is_fatal});
  };
  if (!results.complete) {
    report(std::format("reference {} is incomplete; finish it with `flopworth run --resume`",
                       reference.name));
  }
  for (const results::MeasurementResult& row : results.rows) {
    if (results::is_measured(row) && results::is_contended(row)) {
      report(
          std::format("{} on {} was measured under CPU contention in {}; rerun it on an idle host",
                      format_measurement_label(row), row.device, reference.name));
    } else if (results::contradicts_samples(row)) {
      report(std::format(
          "the median of {} on {} in {} does not match its samples; use an unedited file",
          format_measurement_label(row), row.device, reference.name));
    }
  }
  if (const auto failed_count = std::ranges::count_if(results.rows, results::is_failure,
                                                      &results::MeasurementResult::status);
      failed_count > 0) {
    report(
        std::format("{} failed in reference {}, so the delivery's speed is not checked for those",
                    format_count(failed_count, "measurement"), reference.name),
        false);
  }
}

void check_file(const results::NamedResults& file, const CheckContext& context) {
  const results::Results& results = *file.results;
  if (!results.complete || results.rows.empty()) {
    context.add_violation(
        {.check = "incomplete",
         .host = results.hosts.size() == 1 ? results.hosts.front().name : "",
         .detail =
             std::format("{} {}{}; rerun the measurement", file.name,
                         results.complete ? "has no results" : "is from a run that did not finish",
                         results.reason.empty() ? "" : " (" + results.reason + ")")});
  }
  for (const HostInfo& host : results.hosts) {
    context.verdict.hosts[host.name];
  }
  for (const results::MeasurementResult& row : results.rows) {
    const std::string device = results::is_distributed(row) && !row.peer.empty() ? "" : row.device;
    if (results::is_failure(row.status)) {
      // A distributed row has the host of its first rank; its reason names the rank that failed.
      const bool is_host_specific =
          !results::is_distributed(row) || !row.peer.empty() || row.host_count <= 1;
      context.add_violation({results::get_status_name(row.status), is_host_specific ? row.host : "",
                             is_host_specific ? device : "", row.peer,
                             format_measurement_label(row) + ": " + row.reason});
    } else if (results::contradicts_samples(row)) {
      context.add_violation(
          {"inconsistent_result", row.host, device, row.peer,
           std::format("{}: the median in {} does not match its samples; use an unedited file",
                       format_measurement_label(row), file.name)});
    }
  }
}

}  // namespace

PeerBaseline::PeerBaseline(std::vector<double> speeds, double faster_fraction) {
  std::ranges::sort(speeds, std::greater());
  const auto index =
      static_cast<std::size_t>(faster_fraction * static_cast<double>(speeds.size() - 1));
  speed = speeds[index];
  // The median of the faster half lies 0.674 standard deviations above the overall median. The
  // index is rounded towards the median, so that in a small group one fast device hides no slow
  // one.
  deviation = (speeds[(index + 1) / 2] - speed) / 0.674;
}

bool PeerBaseline::is_outlier(double candidate_speed, double tolerance) const {
  return candidate_speed < (1 - tolerance) * speed &&
         speed - candidate_speed > outlier_deviations * deviation;
}

void CheckContext::add_speed_violation(const char* check, const results::MeasurementResult& row,
                                       const results::MedianInterval& metric, double expected_speed,
                                       const char* baseline_name, bool is_fatal) const {
  const double ratio = results::to_speed(row, metric.median) / expected_speed;
  std::string detail =
      std::format("{0}: {1} {2}, {3} of {4} ({5} {2})", format_measurement_label(row),
                  format_significant(metric.median), row.unit, format_percent(ratio), baseline_name,
                  format_significant(results::to_speed(row, expected_speed)));
  if (is_fatal && results::to_speed(row, results::is_time(row) ? metric.low : metric.high) >=
                      (1 - verdict.tolerance) * expected_speed) {
    detail += "; its 95% interval reaches the limit, so measure it again";
  }
  const bool is_job_wide = results::is_distributed(row) && row.peer.empty() && row.host_count > 1;
  add_violation({check, is_job_wide ? "" : row.host,
                 is_job_wide || !row.peer.empty() ? "" : row.device, row.peer,
                 results::is_distributed(row) && row.peer.empty()
                     ? results::format_location_label(row) + ", " + detail
                     : detail,
                 ratio, is_fatal});
}

bool Acceptance::has_passed() const {
  return std::ranges::none_of(violations, &AcceptanceViolation::is_fatal);
}

Acceptance evaluate_acceptance(const results::NamedResults& reference,
                               std::span<const results::NamedResults> delivered,
                               const AcceptanceCriteria& criteria,
                               std::span<const ProxyBenchmark> proxies) {
  Acceptance verdict{.tolerance = criteria.tolerance};
  // The verdict and its text do not depend on the order in which the files were given.
  std::vector files(std::from_range, delivered);
  std::ranges::stable_sort(files, {}, &results::NamedResults::name);
  const CheckContext original_context{*reference.results, files, proxies, verdict};
  const std::vector<results::NamedResults> joined_files = join_host_aliases(original_context);
  const CheckContext context{*reference.results, joined_files, proxies, verdict};
  check_reference(reference, context);
  for (const results::NamedResults& file : joined_files) {
    check_file(file, context);
  }
  check_devices(context);
  check_burns(context);
  check_network(context);
  check_hosts(criteria.expected_hosts, original_context);
  if (verdict.compared_count == 0 && verdict.has_passed()) {
    context.add_violation(
        {.check = "missing_result",
         .detail = "no result matches a benchmark, case and precision of " + reference.name});
  }
  for (const AcceptanceViolation& violation : verdict.violations) {
    const auto host = verdict.hosts.find(violation.host);
    if (violation.is_fatal && host != verdict.hosts.end()) {
      host->second.has_failed = true;
    }
    // A slow link fails both of its hosts, unless it was attributed to the port of one.
    if (const auto peer = verdict.hosts.find(violation.peer);
        violation.is_fatal && violation.check != "slow_port" && peer != verdict.hosts.end()) {
      peer->second.has_failed = true;
    }
  }
  return verdict;
}

}  // namespace flopworth::analysis
