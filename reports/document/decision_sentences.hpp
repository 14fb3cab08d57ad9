// The sentences that explain a decision, shared by the text, JSON and HTML renderers. They contain
// the user's own names, unescaped. A result is empty if there is nothing to report.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "analysis/purchase/decision.hpp"
#include "analysis/purchase/input/study.hpp"

namespace flopworth::reports {

std::string describe_verdict(const analysis::Study& study, const analysis::Decision& decision);
std::string describe_confidence(const analysis::Decision& decision);
std::string describe_expired_quotes(const analysis::Study& study);
std::string describe_workload_proxy(const analysis::WorkloadProxy& proxy);

// Names the parameter of the nearest flip point, or says that there is none.
std::string describe_sensitivity(const analysis::Study& study, const analysis::Decision& decision);
std::string describe_flip_point(const analysis::Study& study, const analysis::Decision& decision,
                                const analysis::FlipPoint& flip);
std::string describe_stable_range(const analysis::Study& study, const analysis::StableRange& range);

// How an option differs from a plain purchase: why it is not ranked, its payback time, its
// break-even utilisation, its replacements, or the nodes that its jobs cannot use.
std::string describe_option(const analysis::Study& study, const analysis::Decision& decision,
                            std::size_t option_index);

// The mix's nodes, their workloads and their use of the limits, or why there is no mix.
std::vector<std::string> describe_mix(const analysis::Study& study,
                                      const analysis::Decision& decision);
std::vector<std::string> describe_assumptions(const analysis::Study& study);

// The cost formulas of `choice` with the study's values substituted, one per line.
std::vector<std::string> format_cost_formulas(const analysis::Study& study,
                                              const analysis::Decision& decision,
                                              analysis::Choice choice);

// The key in the study or the column in the quotes, such as "price".
std::string get_parameter_key(const analysis::StudyParameter& parameter);

// "the price of gpu-node"
std::string format_parameter_label(const analysis::Study& study,
                                   const analysis::StudyParameter& parameter);

// "45,000 USD"
std::string format_parameter_value(const analysis::Study& study,
                                   const analysis::StudyParameter& parameter, double value);

std::string append_currency(const std::string& amount, const analysis::Site& site);

}  // namespace flopworth::reports
