// The interface to the mixed-integer linear programming solver, which is a module.
#pragma once

#include <limits>
#include <vector>

namespace flopworth::analysis {

// The final simplex basis, from which a program of the same dimensions is solved faster.
using WarmStart = std::vector<unsigned char>;

// Maximises the sum of objective * variable, with each variable from 0 to its `upper_bound`.
struct LinearProgram {
  struct Term {
    int row = 0;
    double coefficient = 0;
  };
  struct Variable {
    double upper_bound = std::numeric_limits<double>::max();
    double objective = 0;
    bool is_integer = false;
    std::vector<Term> terms;
  };

  std::vector<Variable> variables;
  std::vector<double> row_upper_bounds;  // on each row's sum of coefficient * variable
  WarmStart warm_start;
};

struct ProgramSolution {
  std::vector<double> values;  // empty if none was found
  bool is_optimal = false;
  double effort = 0;
  WarmStart warm_start;
};

// Effort is a weighted count of iterations and branches, so that the result does not depend on the
// machine or its load. An effort of 1e6 takes up to a second. Throws Unsupported if the solver is
// not installed.
ProgramSolution solve_program(const LinearProgram& program, double max_effort);

extern "C" void flopworth_solve(const LinearProgram& program, double max_effort,
                                ProgramSolution& solution);

}  // namespace flopworth::analysis
