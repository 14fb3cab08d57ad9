// The HTML page of `accept`: heat maps of hosts and links, and the violations.

#include <algorithm>
#include <format>
#include <functional>
#include <map>
#include <ranges>

#include "analysis/acceptance/matching.hpp"
#include "analysis/acceptance/violation_groups.hpp"
#include "reports/document/acceptance_sentences.hpp"
#include "reports/html/page.hpp"
#include "reports/html/pages.hpp"
#include "results/formatting.hpp"

namespace flopworth::reports::html {
namespace {

constexpr std::size_t max_labeled_hosts = 400;
constexpr std::size_t max_heat_map_hosts = 20'000;
constexpr std::size_t max_matrix_hosts = 32;
constexpr std::size_t max_link_matrices = 8;

TileShade choose_shade(std::optional<double> ratio, bool has_failed, double tolerance) {
  if (has_failed) {
    return ratio < 0.5 ? TileShade::worst : TileShade::bad;
  }
  if (!ratio) {
    return TileShade::none;
  }
  return *ratio < 1 - tolerance / 2 ? TileShade::warning : TileShade::good;
}

// The cross marks a failure without relying on colour.
std::string format_ratio_label(std::optional<double> ratio, bool has_failed) {
  return (has_failed ? "✗ " : "") + (ratio ? format_percent(*ratio) : "");
}

Section make_hosts_section(const analysis::Acceptance& acceptance) {
  Block block{.text =
                  "Each host's worst result, as a percentage of the reference speed. Red with a "
                  "cross: the host failed this or another check. Amber: it passed, but used more "
                  "than half of the tolerance."};
  const bool has_labels = acceptance.hosts.size() <= max_labeled_hosts;
  for (const auto& [name, host] : acceptance.hosts) {
    const std::string ratio_label =
        host.is_present ? format_ratio_label(host.worst_ratio, host.has_failed) : "✗ missing";
    if (block.heat_map.tiles.size() == max_heat_map_hosts) {
      block.footnote = "Only the first 20,000 hosts are shown.";
      break;
    }
    block.heat_map.tiles.push_back(
        {has_labels        ? truncate_name(name)
         : host.has_failed ? "✗"
                           : "",
         has_labels ? ratio_label : "", truncate_name(name) + ": " + ratio_label,
         choose_shade(host.worst_ratio, host.has_failed, acceptance.tolerance)});
  }
  block.heat_map.is_dense = !has_labels;
  return {.id = "hosts", .title = "Nodes", .blocks = {block}};
}

// Selects the hosts with the most failed links, with ties broken by name. Sets `host_count` to the
// number of all hosts.
std::vector<std::string_view> select_matrix_hosts(
    const std::vector<const analysis::LinkVerdict*>& links, std::size_t& host_count) {
  std::map<std::string_view, int> failures;
  for (const analysis::LinkVerdict* link : links) {
    failures[link->row->host] += link->has_failed ? 1 : 0;
    failures[link->row->peer] += link->has_failed ? 1 : 0;
  }
  auto hosts = failures | std::views::keys | std::ranges::to<std::vector>();
  std::ranges::stable_sort(hosts, std::greater(),
                           [&](std::string_view host) { return failures[host]; });
  host_count = hosts.size();
  hosts.resize(std::min(host_count, max_matrix_hosts));
  std::ranges::sort(hosts);
  return hosts;
}

Block make_link_matrix_block(const std::string& label,
                             const std::vector<const analysis::LinkVerdict*>& links,
                             double tolerance) {
  std::size_t host_count = 0;
  const std::vector<std::string_view> hosts = select_matrix_hosts(links, host_count);
  const std::size_t tiles_per_row = hosts.size() + 1;
  Block block{.heading = std::format("{}, in {}", label, links.front()->row->unit)};
  HeatMap& map = block.heat_map;
  map = {std::vector<HeatMapTile>(tiles_per_row * tiles_per_row), tiles_per_row, hosts.size() > 12};
  for (std::size_t i = 1; i < tiles_per_row; ++i) {
    const std::string name = truncate_name(hosts[i - 1]);
    map.tiles[i] = {map.is_dense ? std::to_string(i) : name, "", name, TileShade::label};
    map.tiles[i * tiles_per_row] = {map.is_dense ? std::format("{} {}", name, i) : name, "", name,
                                    TileShade::label};
  }
  for (const analysis::LinkVerdict* link : links) {
    const results::MeasurementResult& row = *link->row;
    const auto host_index =
        static_cast<std::size_t>(std::ranges::find(hosts, row.host) - hosts.begin()) + 1;
    const auto peer_index =
        static_cast<std::size_t>(std::ranges::find(hosts, row.peer) - hosts.begin()) + 1;
    if (host_index == tiles_per_row || peer_index == tiles_per_row ||
        (!link->has_failed &&
         map.tiles[host_index * tiles_per_row + peer_index].shade >= TileShade::bad)) {
      continue;
    }
    const std::string value_text =
        format_significant(analysis::get_comparable_metric(row, row).median);
    const std::string failure_marker = link->has_failed ? "✗ " : "";
    map.tiles[host_index * tiles_per_row + peer_index] =
        map.tiles[peer_index * tiles_per_row + host_index] = {
            map.is_dense ? failure_marker : failure_marker + value_text,
            map.is_dense ? "" : format_percent(link->ratio),
            std::format("{}: {} {}", truncate_name(results::format_location_label(row)), value_text,
                        row.unit),
            choose_shade(link->ratio, link->has_failed, tolerance)};
  }
  if (host_count > hosts.size()) {
    block.footnote = std::format("{} of {} are shown: those with the most failed links.",
                                 hosts.size(), format_count(host_count, "host"));
  }
  return block;
}

Section make_links_section(const analysis::Acceptance& acceptance) {
  std::map<std::string, std::vector<const analysis::LinkVerdict*>> groups;
  for (const analysis::LinkVerdict& link : acceptance.links) {
    groups[analysis::format_measurement_label(*link.row)].push_back(&link);
  }
  Section section{.id = "links",
                  .title = "Network links",
                  .text =
                      "Percentages are relative to the reference's links or, if the reference has "
                      "none, to the faster links of this delivery."};
  for (const auto& [label, links] : groups | std::views::take(max_link_matrices)) {
    section.blocks.push_back(make_link_matrix_block(label, links, acceptance.tolerance));
  }
  if (groups.size() > max_link_matrices) {
    section.text += std::format(" Only the first {} of {} measurements are shown.",
                                max_link_matrices, groups.size());
  }
  return section;
}

Section make_violations_section(const std::vector<analysis::ViolationGroup>& groups,
                                bool is_fatal) {
  Block block{.table = {.columns = {{"Location"}, {"Check"}, {"Details"}}}};
  for (const analysis::ViolationGroup& group : groups) {
    if (group.worst->is_fatal == is_fatal) {
      block.table.rows.push_back(
          to_cells({group.format_location(), group.worst->check, group.format_detail()}));
    }
  }
  return {.id = is_fatal ? "failures" : "warnings",
          .title = is_fatal ? "Failures" : "Warnings",
          .blocks = block.table.rows.empty() ? std::vector<Block>() : std::vector{block}};
}

}  // namespace

std::string render_acceptance_page(const analysis::Acceptance& acceptance) {
  const std::vector<analysis::ViolationGroup> groups = analysis::group_violations(acceptance);
  return render_html(
      {.kind = "Acceptance test",
       .title = "Delivered nodes compared with the reference",
       .summary = {.severity = acceptance.has_passed() ? Severity::good : Severity::bad,
                   .label = acceptance.has_passed() ? "Pass" : "Fail",
                   .sentence = {format_acceptance_verdict(acceptance),
                                format_acceptance_scope(acceptance)}},
       .sections = {make_hosts_section(acceptance), make_violations_section(groups, true),
                    make_links_section(acceptance), make_violations_section(groups, false)}});
}

}  // namespace flopworth::reports::html
