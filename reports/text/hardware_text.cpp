#include "reports/text/hardware_text.hpp"

#include <format>

#include "analysis/hardware/projection.hpp"
#include "common/formatting.hpp"
#include "reports/document/part_table.hpp"
#include "reports/text/text_table.hpp"

namespace flopworth::reports {
namespace {

std::string format_part_details(const analysis::Part& part,
                                std::span<const ProxyBenchmark> proxies) {
  TextTable rates({{"projected, not measured"}, {"rate", true}, {"range", true}, {}});
  for (const auto& [problem, unit, rate] : analysis::project_rates(part, proxies)) {
    rates.add_row({analysis::format_problem_label(problem), format_significant(rate.value),
                   format_range(rate.low, rate.high), unit});
  }
  std::string text = "\n" + rates.render() + "\n";
  for (const analysis::PartField& field : analysis::part_fields) {
    if (const std::optional<double> value = part.*field.member) {
      text += std::format("{} = {:g}\n", field.key, *value);
    }
  }
  text += part.note.empty() ? "" : "\n" + wrap_paragraph(part.note);
  text += "\nSources:\n";
  for (const std::string& source : format_part_sources(part)) {
    text += "  " + make_printable(source) + "\n";
  }
  return text;
}

}  // namespace

std::string render_parts_text(std::span<const analysis::Part* const> parts,
                              std::span<const ProxyBenchmark> proxies) {
  TextTable table(make_part_columns());
  for (const analysis::Part* part : parts) {
    table.add_row(make_part_cells(*part));
  }
  return table.render() +
         (parts.size() == 1
              ? format_part_details(*parts.front(), proxies)
              : "\nPublished dense peak rates per GPU or CPU socket, not measurements.\nFor the "
                "sources and projected rates of a part: flopworth hardware NAME\n");
}

}  // namespace flopworth::reports
