// The linear programs of a mixed fleet. T is its throughput, n[k] its count of node type k, t[k][w]
// that type's weighted time for workload w, and x[k][w] the part of T at which it runs w:
//
//   for each w               T <= sum over k of x[k][w]
//   for each k               sum over w of x[k][w] * t[k][w] <= n[k]
//   for each k, slot size s  sum over w of x[k][w] * t[k][w] * f(w, s) <= s * floor(n[k] / s)
//
// f is JobPacking::compute_slot_fraction. The variables are x in row-major order, T, n, and then
// auxiliary variables.
#pragma once

#include <span>
#include <vector>

#include "analysis/purchase/evaluation/mix.hpp"
#include "analysis/purchase/solver/solver.hpp"

namespace flopworth::analysis {

// Maximises T for fixed `node_counts`, so it has no variables n.
LinearProgram build_assignment_program(const JobPacking& packing,
                                       std::span<const NodeType> node_types,
                                       std::span<const double> node_counts, EstimateField field);

// Maximises T within the problem's limits, and breaks ties by cost.
LinearProgram build_purchase_program(const MixProblem& problem, bool is_integer);

struct PurchaseVariables {
  double throughput = 0;
  std::span<const double> node_counts;  // a view into the solution
};

PurchaseVariables read_purchase_variables(const MixProblem& problem,
                                          const ProgramSolution& solution);

}  // namespace flopworth::analysis
