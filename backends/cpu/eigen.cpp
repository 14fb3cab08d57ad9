// Sparse products through Eigen, which distributes the rows over our OpenMP threads.

#include <Eigen/SparseCore>
#include <format>

#include "backends/host/threads.hpp"
#include "backends/interface/library.hpp"

namespace flopworth::backends {
namespace {

class EigenLibrary final : public OperationLibrary<SparseProduct> {
 public:
  std::string get_version() const override {
    return std::format("Eigen {}.{}.{}", EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION,
                       EIGEN_MINOR_VERSION);
  }

  LaunchFunction bind(const SparseProduct& product) override {
    Eigen::setNbThreads(static_cast<int>(get_thread_count()));
    return dispatch_precision(product.precision, [&]<typename T>(T) -> LaunchFunction {
      using Column = Eigen::Map<Eigen::Matrix<T, Eigen::Dynamic, 1>>;
      return [product, rows = to_library_int(product.row_count),
              width = to_library_int(product.column_count),
              entries = to_library_int(product.nonzero_count)] {
        const Eigen::Map<const Eigen::SparseMatrix<T, Eigen::RowMajor>> matrix(
            rows, width, entries, product.row_offsets.as<int>(), product.column_indices.as<int>(),
            product.values.as<T>());
        Column(product.y.as<T>(), rows).noalias() = matrix * Column(product.x.as<T>(), width);
      };
    });
  }
};

}  // namespace

Library* flopworth_open_library(Device& /*device*/, const std::string& /*variant*/) {
  return new EigenLibrary;
}

}  // namespace flopworth::backends
