#include "benchmarks/framework/checks.hpp"

#include <format>

#include "common/errors.hpp"

namespace flopworth::benchmarks {

void fail_check(const char* label, std::uint64_t index, double actual, double expected,
                double tolerance) {
  throw WrongResult(std::format("{} {} is {}, expected {} with tolerance {:.2g}", label, index,
                                actual, expected, tolerance));
}

}  // namespace flopworth::benchmarks
