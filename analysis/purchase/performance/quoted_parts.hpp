// The CPUs or the GPUs of a quoted node, as described by the hardware catalogue.
#pragma once

#include <optional>
#include <string>

#include "analysis/hardware/model_match.hpp"
#include "analysis/hardware/part.hpp"
#include "analysis/model/kernel_problem.hpp"
#include "analysis/model/processor.hpp"
#include "analysis/purchase/input/quotes.hpp"

namespace flopworth::analysis {

class QuotedParts {
 public:
  // The quote must outlive this object.
  QuotedParts(const Quote& quote, DeviceKind kind);

  // Whether `device` is the quoted model. Every device matches if the quote names no model.
  ModelMatch match_device(const DeviceInfo& device) const;

  // Null if the quote names no part of its catalogue.
  const Part* get_part() const { return part_ ? &*part_ : nullptr; }
  std::optional<double> get_count() const;
  std::string format_label() const;  // "4 x NVIDIA L40S"

  // Limits a PCIe card's bandwidth to that of the slots of `cpu`. False if that is unknown.
  bool limit_link_to_slot(const Part* cpu);

  // Why the quoted name is not in the catalogue. Empty if it is, or if either is absent.
  std::string explain_unknown_part() const;

  // The time on all parts together, assuming linear scaling.
  KernelTimeLookup project_time(const KernelProblem& problem, std::optional<double> reuse) const;

 private:
  const std::string& get_name() const;

  const Quote& quote_;
  DeviceKind kind_;
  std::optional<Part> part_;
};

}  // namespace flopworth::analysis
