// Checks the links and the distributed benchmarks against the reference, and the links against each
// other.

#include <algorithm>
#include <format>
#include <map>

#include "analysis/acceptance/checks.hpp"
#include "analysis/acceptance/matching.hpp"
#include "results/formatting.hpp"
#include "results/statistics.hpp"

namespace flopworth::analysis {
namespace {

using RowList = std::vector<const results::MeasurementResult*>;
using RowGroups = std::map<results::MeasurementKey, RowList>;

// Healthy links differ by hop count and switch load. A link that has lost half its lanes, or fallen
// back to TCP, differs by more.
constexpr double min_bandwidth_loss = 0.25;
constexpr double min_latency_loss = 2.0 / 3;

void add_distributed_rows(const results::Results& results, RowGroups& groups) {
  for (const results::MeasurementResult& row : results.rows) {
    if (results::is_distributed(row) && row.status != results::Status::unsupported) {
      groups[results::get_measurement_key(row)].push_back(&row);
    }
  }
}

void erase_unmeasured(RowList& rows) {
  std::erase_if(rows,
                [](const results::MeasurementResult* row) { return !results::is_measured(*row); });
}

// If most of a host's links are slow, the fault is in its port.
void attribute_to_ports(std::span<AcceptanceViolation> violations, const RowList& links) {
  std::map<std::string, std::size_t> link_counts;
  std::map<std::string, std::size_t> slow_counts;
  for (const results::MeasurementResult* link : links) {
    ++link_counts[link->host];
    ++link_counts[link->peer];
  }
  for (const AcceptanceViolation& violation : violations) {
    ++slow_counts[violation.host];
    ++slow_counts[violation.peer];
  }
  const auto get_slow_fraction = [&](const std::string& host) {
    return slow_counts[host] >= 2
               ? static_cast<double>(slow_counts[host]) / static_cast<double>(link_counts[host])
               : 0;
  };
  for (AcceptanceViolation& violation : violations) {
    if (get_slow_fraction(violation.peer) > 0.5 && get_slow_fraction(violation.host) <= 0.5) {
      std::swap(violation.host, violation.peer);
    }
    if (get_slow_fraction(violation.host) > 0.5) {
      violation.check = "slow_port";
      violation.detail =
          std::format("{} of its {} links are slow; to {}, {}", slow_counts[violation.host],
                      link_counts[violation.host], violation.peer, violation.detail);
    }
  }
}

void check_link_speeds(const CheckContext& context, RowList links,
                       std::optional<double> expected_speed) {
  Acceptance& verdict = context.verdict;
  erase_unmeasured(links);
  if (links.empty()) {
    return;
  }
  const std::vector<double> speeds = get_median_speeds(links);
  const bool is_latency = results::is_time(*links.front());
  // The upper quartile, since with few hosts one bad port affects most links.
  const PeerBaseline baseline(speeds, 0.25);
  const double loss =
      std::max(verdict.tolerance, is_latency ? min_latency_loss : min_bandwidth_loss);
  // Latency grows with the hop count, so the reference applies to the median link, not to each.
  const bool is_typically_slow =
      expected_speed && results::compute_median(speeds) < (1 - verdict.tolerance) * *expected_speed;
  const std::size_t first = verdict.violations.size();
  for (std::size_t i = 0; i < links.size(); ++i) {
    const std::size_t previous_count = verdict.violations.size();
    const results::MedianInterval& metric = get_comparable_metric(*links[i], *links[i]);
    if (expected_speed && speeds[i] < (1 - verdict.tolerance) * *expected_speed &&
        (!is_latency || is_typically_slow)) {
      context.add_speed_violation("slow_link", *links[i], metric, *expected_speed,
                                  "the reference speed");
    } else if (baseline.is_outlier(speeds[i], loss)) {
      context.add_speed_violation("slow_link", *links[i], metric, baseline.speed,
                                  "the other links' speed");
    }
    verdict.links.push_back({links[i], speeds[i] / expected_speed.value_or(baseline.speed),
                             verdict.violations.size() > previous_count});
  }
  verdict.compared_count += expected_speed ? links.size() : 0;
  attribute_to_ports(std::span(verdict.violations).subspan(first), links);
}

// A job of up to 256 hosts measures every pair, so all of its hosts have the same link count.
void check_link_coverage(const CheckContext& context, const RowList& links,
                         const results::MeasurementResult& reference_row) {
  std::map<std::string_view, std::size_t> counts;
  std::size_t max_count = 1;
  for (const results::MeasurementResult* link : links) {
    max_count = std::max({max_count, ++counts[link->host], ++counts[link->peer]});
  }
  const bool is_one_small_job = counts.size() <= 256 &&
                                links.size() <= counts.size() * (counts.size() - 1) / 2 &&
                                max_count + 1 >= counts.size();
  for (const auto& [name, host] : context.verdict.hosts) {
    const auto found = counts.find(name);
    if (const std::size_t count = found == counts.end() ? 0 : found->second;
        count < (is_one_small_job ? max_count : 1)) {
      context.add_violation(
          {.check = "missing_result",
           .host = name,
           .detail = std::format("{} was measured on only {} of the host's links; run `flopworth "
                                 "cluster` on all hosts",
                                 format_measurement_label(reference_row), count)});
    }
  }
}

// A distributed row is compared only with rows of the same rank count and host count.
void check_job_speed(const CheckContext& context, const results::MeasurementResult& reference_row,
                     const RowGroups& delivered) {
  const auto matches = delivered.find(results::get_measurement_key(reference_row));
  if (matches != delivered.end()) {
    for (const results::MeasurementResult* row : matches->second) {
      context.verdict.compared_count += results::is_measured(*row) ? 1 : 0;
      if (results::is_measured(*row) &&
          results::get_median_speed(*row) <
              (1 - context.verdict.tolerance) * results::get_median_speed(reference_row)) {
        context.add_speed_violation("slow", *row, get_comparable_metric(*row, reference_row),
                                    results::get_median_speed(reference_row),
                                    "the reference speed");
      }
    }
    return;
  }
  const bool has_same_scale_job =
      std::ranges::any_of(context.delivered, [&](const results::NamedResults& file) {
        return file.results->ranks.size() == context.reference.ranks.size() &&
               file.results->hosts.size() == context.reference.hosts.size();
      });
  const auto next = delivered.lower_bound({.benchmark = reference_row.benchmark});
  const bool has_benchmark =
      next != delivered.end() && next->first.benchmark == reference_row.benchmark;
  const bool is_fatal = has_same_scale_job || !has_benchmark;
  context.add_violation({.check = is_fatal ? "missing_result" : "other_scale",
                         .detail = std::format("{}, {} was not measured",
                                               format_count(reference_row.rank_count, "rank"),
                                               format_measurement_label(reference_row)),
                         .is_fatal = is_fatal});
}

}  // namespace

void check_network(const CheckContext& context) {
  RowGroups reference;
  RowGroups delivered;
  add_distributed_rows(context.reference, reference);
  for (const results::NamedResults& file : context.delivered) {
    add_distributed_rows(*file.results, delivered);
  }
  std::map<results::MeasurementKey, double> link_speeds;
  for (auto& [key, rows] : reference) {
    erase_unmeasured(rows);
    if (rows.empty()) {
      continue;
    }
    if (results::is_link(*rows.front())) {
      link_speeds[key] = results::compute_median(get_median_speeds(rows));
      check_link_coverage(context, delivered[key], *rows.front());
    } else {
      check_job_speed(context, *rows.front(), delivered);
    }
  }
  for (const auto& [key, rows] : delivered) {
    if (const auto speed = link_speeds.find(key);
        !rows.empty() && results::is_link(*rows.front())) {
      check_link_speeds(context, rows,
                        speed == link_speeds.end() ? std::nullopt : std::optional(speed->second));
    }
  }
}

}  // namespace flopworth::analysis
