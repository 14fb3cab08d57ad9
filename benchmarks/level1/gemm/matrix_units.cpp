#include "benchmarks/level1/gemm/matrix_units.hpp"

#include <bit>
#include <cmath>

#include "benchmarks/level1/gemm/gemm.hpp"
#include "common/float_formats.hpp"

namespace flopworth::benchmarks::matrix_units {
namespace {

// Matrix units are many times faster than vector units, and need a larger n to reach their peak.
std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  std::vector<ProblemSize> sizes = gemm::declare_benchmark().list_sizes(sizing);
  if (sizing.n == 0 && sizing.size_class == 0 && sizes[0].n == 4096 &&
      sizing.array_bytes >= 256 * mebibyte) {
    sizes[0].n *= 2;
  }
  return sizes;
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t elements = multiply_checked({problem.n, problem.n});
  const std::uint64_t operations = multiply_checked({2, elements, problem.n});
  const std::uint64_t operand_bits = backends::get_operand_bits(
      problem.reduced_precision.value_or(backends::ReducedPrecision::tf32));
  return {.work = {.bytes = elements * (operand_bits / 4 + 4), .items = operations},
          .array_bytes = 4 * elements,
          .array_count = 3,
          .host_array_count = 3};
}

// Returns a random encoding with any sign and mantissa. FP4 uses all its exponents. FP8 uses the
// four that span 1/16 to 1, which cover 15/16 of a uniform distribution on (-1, 1).
unsigned generate_code(backends::ReducedPrecision format, std::uint64_t matrix,
                       std::uint64_t index) {
  const auto bits = static_cast<unsigned>(get_random_bits(matrix, index));
  return format == backends::ReducedPrecision::fp4 ? bits & 0xF
                                                   : (bits & 0x80) | ((bits & 0x1F) + (3 << 3));
}

// Every bit of the format varies, since low-entropy operands draw less power and so run at higher
// clocks. INT8 values of b have 7 bits, because CPUs without VNNI saturate sums of two products.
float generate_operand(backends::ReducedPrecision format, std::uint64_t matrix,
                       std::uint64_t index) {
  if (format == backends::ReducedPrecision::fp8 || format == backends::ReducedPrecision::fp4) {
    return (format == backends::ReducedPrecision::fp8 ? fp8_e4m3 : fp4_e2m1)
        .decode(generate_code(format, matrix, index));
  }
  const auto value = static_cast<float>(2 * get_random_fraction(matrix, index) - 1);
  if (format == backends::ReducedPrecision::int8) {
    return static_cast<float>(static_cast<int>(value * (matrix == 0 ? 127.5F : 63.5F)));
  }
  const std::uint32_t mantissa_mask =
      format == backends::ReducedPrecision::bf16 ? 0xFFFF0000 : 0xFFFFE000;
  return std::abs(value) < 0x1p-14F
             ? 0x1p-14F
             : std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) & mantissa_mask);
}

backends::Buffer create_matrix(Workspace& workspace, backends::ReducedPrecision format,
                               std::uint64_t matrix, std::uint64_t count) {
  const auto get_value = [=](std::uint64_t i) { return generate_operand(format, matrix, i); };
  const auto get_code = [=](std::uint64_t i) { return generate_code(format, matrix, i); };
  const auto encode_16_bits = [=](std::uint64_t i) {
    const auto bits = std::bit_cast<std::uint32_t>(get_value(i));
    // FP16 takes the sign, and rebiases the exponent. Every operand is a normal number in it.
    return format == backends::ReducedPrecision::bf16
               ? bits >> 16
               : (bits >> 16 & 0x8000) | (((bits & 0x7FFFFFFF) >> 13) - ((127 - 15) << 10));
  };
  const auto encode_fp4_pair = [=](std::uint64_t i) {
    return get_code(2 * i) | get_code(2 * i + 1) << 4;
  };
  switch (format) {
    case backends::ReducedPrecision::tf32:
      return workspace.create_indexed_input<float>(count, get_value).device;
    case backends::ReducedPrecision::bf16:
    case backends::ReducedPrecision::fp16:
      return workspace.create_indexed_input<std::uint16_t>(round_up(count, 2), encode_16_bits)
          .device;
    case backends::ReducedPrecision::fp8:
      return workspace.create_indexed_input<std::uint8_t>(round_up(count, 4), get_code).device;
    case backends::ReducedPrecision::fp4:
      return workspace.create_indexed_input<std::uint8_t>(round_up(count, 8) / 2, encode_fp4_pair)
          .device;
    default:
      return workspace.create_indexed_input<std::int8_t>(round_up(count, 4), get_value).device;
  }
}

// Returns the tolerance as a multiple of FP32's. The products are exact, but matrix units truncate
// their sums instead of rounding them. That error is biased, and so grows faster with the
// dimension. FP8 units also keep only about 14 bits of a sum for up to 128 terms. FP4 sums are
// multiples of 1/4 below 2^22, and therefore exact.
double get_tolerance_factor(const backends::ReducedPrecisionProduct& job) {
  if (job.operands == backends::ReducedPrecision::int8 ||
      job.operands == backends::ReducedPrecision::fp4) {
    return 1;
  }
  const double root = std::sqrt(job.dimension);
  return 2 + root / 6 + (job.operands == backends::ReducedPrecision::fp8 ? 1000 / root : 0);
}

void check_output(const backends::ReducedPrecisionProduct& job, const MirroredArray<float>& c) {
  const auto make_host_matrix = [&](const auto& element) {
    MirroredArray<float> array{{backends::allocate_host(c.host.size_bytes)}};
    backends::for_each_index(job.dimension * job.dimension,
                             [&](auto i) { array.values()[i] = static_cast<float>(element(i)); });
    return array;
  };
  const bool is_integer = job.operands == backends::ReducedPrecision::int8;
  const auto a = make_host_matrix([&](auto i) { return generate_operand(job.operands, 0, i); });
  const auto b = make_host_matrix([&](auto i) { return generate_operand(job.operands, 1, i); });
  const auto sums =
      is_integer ? make_host_matrix([&](auto i) { return c.host.as<std::int32_t>()[i]; }) : c;
  gemm::check_output({.row_count = job.dimension, .transpose_b = job.transpose_b}, a.values(),
                     b.values(), sums.values(), get_tolerance_factor(job));
}

Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const backends::ReducedPrecision format =
      problem.reduced_precision.value_or(backends::ReducedPrecision::tf32);
  const std::uint64_t count = problem.n * problem.n;
  const auto c = workspace.create_output<float>(count);
  const backends::ReducedPrecisionProduct job{format,
                                              problem.n,
                                              problem.case_name == "nt",
                                              create_matrix(workspace, format, 0, count),
                                              create_matrix(workspace, format, 1, count),
                                              c.device};
  return {.bind_library =
              [=](backends::Library& library) { return backends::bind_library(library, job); },
          .check = [=] { check_output(job, c); }};
}

}  // namespace

Benchmark declare_benchmark() {
  return {.name = "gemm",
          .part = "matrix-units",
          .level = 1,
          .summary =
              "A dense matrix product with reduced-precision operands, through a library. "
              "Accumulation is in FP32 or INT32",
          .work_description = "matrices of n by n; 2 n^3 operations",
          .unit = unit::gigaoperations,
          .cases = {"nn", "nt"},
          .quick_cases = {"nt"},
          .precisions = {"tf32", "fp16", "bf16", "int8"},
          .has_portable = false,
          .study_n = 4096,
          .list_sizes = list_sizes,
          .get_requirements = get_requirements,
          .prepare_fp32 = prepare_experiment};
}

Benchmark declare_low_precision() {
  Benchmark benchmark = declare_benchmark();
  benchmark.part = "low-precision";
  benchmark.summary =
      "A dense matrix product with FP8 (E4M3) or FP4 (E2M1) operands, accumulated in FP32";
  benchmark.cases = {"nt"};
  benchmark.precisions = {"fp8", "fp4"};
  return benchmark;
}

}  // namespace flopworth::benchmarks::matrix_units
