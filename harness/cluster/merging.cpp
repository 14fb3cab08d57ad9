#include "harness/cluster/merging.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>

#include "common/arithmetic.hpp"
#include "results/statistics.hpp"

namespace flopworth::harness {
namespace {

constexpr std::size_t max_link_count = 256 * 255 / 2;

int get_status_severity(results::Status status) {
  return results::is_failure(status) ? 2 : status == results::Status::ok ? 0 : 1;
}

void merge_rank_result(results::MeasurementResult& row,
                       const results::MeasurementResult& rank_result) {
  if (get_status_severity(rank_result.status) > get_status_severity(row.status)) {
    row.status = rank_result.status;
    row.reason = rank_result.reason;
  }
  row.batch += rank_result.batch;
  row.work.flops += rank_result.work.flops;
  row.work.bytes += rank_result.work.bytes;
  row.work.items +=
      results::is_time(row) ? 0 : rank_result.work.items;  // concurrent latencies do not add up
  row.in_cache = row.in_cache || rank_result.in_cache;
  if (row.time_breakdown && rank_result.time_breakdown) {
    row.time_breakdown = {
        row.time_breakdown->compute + rank_result.time_breakdown->compute,
        row.time_breakdown->transfer + rank_result.time_breakdown->transfer,
        row.time_breakdown->communication + rank_result.time_breakdown->communication};
  }
  for (const std::string& note : rank_result.notes) {
    results::add_note(row, note);
  }
}

// Further digits are noise, and would double the size of a large cluster's file.
void round_samples(std::optional<results::Timing>& timing) {
  for (std::size_t i = 0; timing && i < timing->seconds.size(); ++i) {
    timing->seconds[i] = std::stod(std::format("{:.6g}", timing->seconds[i]));
  }
}

}  // namespace

std::vector<results::MeasurementResult> merge_rank_results(
    const std::vector<results::MeasurementResult>& rank_results) {
  std::vector<results::MeasurementResult> rows;
  std::map<RowLocation, std::size_t> row_indices;
  for (const results::MeasurementResult& rank_result : rank_results) {
    const auto [entry, is_new] =
        row_indices.try_emplace(get_row_location(rank_result), rows.size());
    if (is_new) {
      rows.push_back(rank_result);
    } else {
      merge_rank_result(rows[entry->second], rank_result);
    }
  }
  for (results::MeasurementResult& row : rows) {
    if (const double rank_count = row.rank_count; row.time_breakdown) {
      row.time_breakdown = {row.time_breakdown->compute / rank_count,
                            row.time_breakdown->transfer / rank_count,
                            row.time_breakdown->communication / rank_count};
    }
    round_samples(row.resident);
    round_samples(row.with_transfers);
    round_samples(row.isolated);
  }
  return rows;
}

void subsample_links(std::vector<results::MeasurementResult>& round, std::size_t round_number,
                     std::size_t host_count) {
  const std::size_t stride =
      std::max<std::size_t>(1, divide_round_up(host_count * (host_count - 1) / 2, max_link_count));
  const auto get_seconds = [](const results::MeasurementResult& link) {
    return link.status == results::Status::ok && link.resident
               ? results::compute_median(link.resident->seconds)
               : 1e300;
  };
  if (round_number % stride == 0 || round.empty()) {
    return;
  }
  const auto times = round | std::views::transform(get_seconds) | std::ranges::to<std::vector>();
  std::erase_if(round, [&, limit = 1.1 * results::compute_median(times)](
                           const results::MeasurementResult& link) {
    return link.status == results::Status::ok && get_seconds(link) <= limit;
  });
}

}  // namespace flopworth::harness
