// Reads the sparsity pattern of a Matrix Market file.
#pragma once

#include <string>

#include "benchmarks/level1/spmv/pattern.hpp"

namespace flopworth::benchmarks::spmv {

struct MatrixFile {
  SparsityPattern pattern;  // includes both triangles of a symmetric matrix
  std::string name;         // the file name and a hash of the pattern: "web.mtx#12ab34cd"
};

// Caches the result by path. Throws BadInput with the path, the line number and the cause.
const MatrixFile& read_matrix_market(const std::string& path);

}  // namespace flopworth::benchmarks::spmv
