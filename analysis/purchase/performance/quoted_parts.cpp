#include "analysis/purchase/performance/quoted_parts.hpp"

#include <algorithm>
#include <format>

#include "analysis/hardware/hardware_catalogue.hpp"
#include "analysis/hardware/projection.hpp"
#include "common/input/input_error.hpp"

namespace flopworth::analysis {
namespace {

bool is_pcie(const Part& part) { return to_lower_case(part.link).starts_with("pcie"); }

}  // namespace

QuotedParts::QuotedParts(const Quote& quote, DeviceKind kind) : quote_(quote), kind_(kind) {
  if (const Part* catalogue_part =
          quote.catalogue ? quote.catalogue->find(get_name(), kind) : nullptr) {
    part_ = *catalogue_part;
  }
}

const std::string& QuotedParts::get_name() const {
  return kind_ == DeviceKind::cpu ? quote_.cpu : quote_.gpu;
}

std::optional<double> QuotedParts::get_count() const {
  return kind_ == DeviceKind::cpu ? quote_.sockets : quote_.gpus;
}

std::string QuotedParts::format_label() const {
  return (get_count() > 1.0 ? std::format("{} x ", get_count().value_or(0)) : "") +
         (part_ ? part_->name : get_name());
}

ModelMatch QuotedParts::match_device(const DeviceInfo& device) const {
  return get_name().empty() ? ModelMatch::same
                            : match_quoted_model(get_name(), device,
                                                 *(quote_.catalogue ? quote_.catalogue
                                                                    : HardwareCatalogue::load()));
}

bool QuotedParts::limit_link_to_slot(const Part* cpu) {
  if (!part_ || !part_->link_gb_per_s || !is_pcie(*part_)) {
    return true;
  }
  if (cpu == nullptr || !cpu->link_gb_per_s || !is_pcie(*cpu)) {
    return false;
  }
  if (cpu->link_gb_per_s < part_->link_gb_per_s) {
    part_->link = cpu->link;
    part_->link_gb_per_s = cpu->link_gb_per_s;
  }
  return true;
}

std::string QuotedParts::explain_unknown_part() const {
  return !part_ && quote_.catalogue && !get_name().empty()
             ? quote_.catalogue->describe_lookup_failure(get_name(), kind_)
             : "";
}

KernelTimeLookup QuotedParts::project_time(const KernelProblem& problem,
                                           std::optional<double> reuse) const {
  const std::optional<double> part_count = get_count();
  if (!part_ || !part_count) {
    return {.failure_reason =
                std::format("the number of '{}' per node. Give it in the column '{}'", get_name(),
                            kind_ == DeviceKind::cpu ? "sockets" : "gpus")};
  }
  KernelTimeLookup lookup = flopworth::analysis::project_time(*part_, problem, reuse);
  if (lookup.time) {
    lookup.time->seconds = 1 / *part_count * lookup.time->seconds;
    lookup.time->source = format_label() + ", projected";
  }
  return lookup;
}

}  // namespace flopworth::analysis
