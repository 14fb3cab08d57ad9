// The JSON form of an Estimate's range and basis.
#pragma once

#include "analysis/model/estimate.hpp"
#include "results/json_values.hpp"

namespace flopworth::reports {

inline results::Json serialize_range(const analysis::Estimate& estimate) {
  return {estimate.low, estimate.high};
}

inline results::Json serialize_basis(const analysis::Estimate& estimate) {
  return analysis::get_basis_name(estimate.basis);
}

}  // namespace flopworth::reports
