#include "analysis/purchase/solver/solver.hpp"

#include "common/shared_object.hpp"

namespace flopworth::analysis {

ProgramSolution solve_program(const LinearProgram& program, double max_effort) {
  static auto* const entry = load_module("cbc").find<decltype(flopworth_solve)>("flopworth_solve");
  ProgramSolution solution;
  entry(program, max_effort, solution);
  return solution;
}

}  // namespace flopworth::analysis
