// The solver module: CBC's branch and bound, without the cuts and preprocessing of its driver,
// which cost more than they save on programs of this size.
#include <malloc.h>

#include <CbcCompareObjective.hpp>
#include <CbcEventHandler.hpp>
#include <CbcHeuristicDiveCoefficient.hpp>
#include <CbcModel.hpp>
#include <OsiClpSolverInterface.hpp>

#include "analysis/purchase/solver/solver.hpp"

namespace flopworth::analysis {
namespace {

// With CBC's default tolerances, a fleet could exceed a large budget by a few cents.
constexpr double tolerance = 1e-9;

// Weights that make a unit of effort about a microsecond.
double compute_effort(const OsiSolverInterface& solver, double node_count, double iteration_count) {
  const double size = solver.getNumCols() + solver.getNumRows();
  return ((4 + node_count) * (15 + (0.055 * size))) + (iteration_count * (2 + (0.015 * size)));
}

double compute_effort(const CbcModel& model) {
  constexpr int setup_node_count = 45;  // the setup costs as much as this many tree nodes
  return compute_effort(*model.solver(), model.getNodeCount() + setup_node_count,
                        model.getIterationCount() + model.numberStrongIterations());
}

class EffortLimit : public CbcEventHandler {
 public:
  explicit EffortLimit(double max_effort) : max_effort_(max_effort) {}

  using CbcEventHandler::event;
  CbcAction event(CbcEvent event_type) override {
    return event_type == node && compute_effort(*model_) > max_effort_ ? stop : noAction;
  }
  CbcEventHandler* clone() const override { return new EffortLimit(*this); }

 private:
  double max_effort_;
};

void load_program(const LinearProgram& program, OsiClpSolverInterface& solver) {
  std::vector<CoinBigIndex> starts{0};
  std::vector<int> rows;
  std::vector<double> coefficients;
  std::vector<double> upper_bounds;
  std::vector<double> costs;
  for (const LinearProgram::Variable& variable : program.variables) {
    for (const LinearProgram::Term& term : variable.terms) {
      rows.push_back(term.row);
      coefficients.push_back(term.coefficient);
    }
    starts.push_back(static_cast<CoinBigIndex>(rows.size()));
    upper_bounds.push_back(variable.upper_bound);
    costs.push_back(-variable.objective);
  }
  solver.messageHandler()->setLogLevel(0);
  solver.setDblParam(OsiPrimalTolerance, tolerance);
  solver.loadProblem(static_cast<int>(upper_bounds.size()),
                     static_cast<int>(program.row_upper_bounds.size()), starts.data(), rows.data(),
                     coefficients.data(), nullptr, upper_bounds.data(), costs.data(), nullptr,
                     program.row_upper_bounds.data());
  for (int column = 0; column < solver.getNumCols(); ++column) {
    if (program.variables[column].is_integer) {
      solver.setInteger(column);
    }
  }
}

void run_branch_and_bound(const OsiClpSolverInterface& relaxed, double max_effort,
                          ProgramSolution& solution) {
  CbcModel model(relaxed);
  model.setLogLevel(0);
  model.setIntegerTolerance(tolerance);
  model.setNumberStrong(5);
  model.setNumberBeforeTrust(2);
  dynamic_cast<OsiClpSolverInterface&>(*model.solver()).setupForRepeatedUse(2, 0);
  // Best-bound search visits the fewest nodes, and a diving heuristic gives it an incumbent.
  CbcCompareObjective best_bound_first;
  model.setNodeComparison(best_bound_first);
  CbcHeuristicDiveCoefficient dive(model);
  dive.setWhereFrom(0b11);  // only at the root: in the tree it takes most of the time
  model.addHeuristic(&dive);
  // Branch on binary variables first.
  model.findIntegers(false);
  std::vector<int> priorities(model.numberIntegers());
  for (int i = 0; i < model.numberIntegers(); ++i) {
    priorities[i] = model.getColUpper()[model.integerVariable()[i]] == 1 ? 1 : 2;
  }
  model.passInPriorities(priorities.data(), false);
  const EffortLimit limit(max_effort - solution.effort);
  model.passInEventHandler(&limit);
  model.branchAndBound();
  if (const double* values = model.bestSolution()) {
    solution.values.assign(values, values + model.getNumCols());
  }
  solution.is_optimal = model.isProvenOptimal();
  solution.effort += compute_effort(model);
}

}  // namespace

void flopworth_solve(const LinearProgram& program, double max_effort, ProgramSolution& solution) {
  // CBC frees its work arrays on every branch. Returning that memory to the system adds 25% to the
  // time.
  [[maybe_unused]] static const int mallopt_status =
      mallopt(M_TRIM_THRESHOLD, 256 << 20) + mallopt(M_MMAP_THRESHOLD, 32 << 20);
  OsiClpSolverInterface solver;
  load_program(program, solver);
  ClpSimplex& simplex = *solver.getModelPtr();
  simplex.setLogLevel(0);
  simplex.scaling(0);  // it would be repeated on every branch
  solver.setHintParam(OsiDoScale, false, OsiHintDo);
  const std::size_t size = program.variables.size() + program.row_upper_bounds.size();
  if (program.warm_start.size() == size) {
    simplex.copyinStatus(program.warm_start.data());
  }
  simplex.primal();
  solution.warm_start.assign(simplex.statusArray(), simplex.statusArray() + size);
  solution.effort = compute_effort(solver, 0, simplex.numberIterations());
  if (!simplex.isProvenOptimal()) {
    return;
  }
  if (solver.getNumIntegers() == 0) {
    solution.values.assign(simplex.getColSolution(),
                           simplex.getColSolution() + simplex.getNumCols());
    solution.is_optimal = true;
    return;
  }
  solver.setWarmStart(nullptr);  // takes over the simplex's basis
  run_branch_and_bound(solver, max_effort, solution);
}

}  // namespace flopworth::analysis
