#include "benchmarks/level1/spmv/spmv.hpp"

#include <format>

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level1/spmv/matrix_market.hpp"
#include "benchmarks/level1/spmv/spmv.kernel.hpp"

namespace flopworth::benchmarks::spmv {
namespace {

using Index = std::uint32_t;

bool is_sliced(const Problem& problem) { return problem.case_name == "sliced"; }

std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  if (!sizing.file.empty()) {
    const MatrixFile& file = read_matrix_market(sizing.file);
    return {{.n = file.pattern.get_row_count(), .subject = file.name}};
  }
  const std::uint64_t row_bytes =
      get_mean_row_length(~0ULL) * (sizing.element_bytes + sizeof(Index));
  return {{sizing.choose_n({1024, 8192, 12288, 16384},
                           divide_round_up(sizing.with_smaller_arrays().array_bytes, row_bytes))}};
}

const SparsityPattern& read_user_pattern(const Problem& problem) {
  const MatrixFile& file = read_matrix_market(problem.file);
  if (!problem.subject.ends_with(file.name.substr(file.name.rfind('#')))) {
    throw std::runtime_error(
        std::format("{}: the file holds the matrix {}, but the run was planned for {}; restore the "
                    "file or start a new run",
                    problem.file, file.name, problem.subject));
  }
  return file.pattern;
}

// Padding entries do not count as work.
ResourceRequirements get_requirements(const Problem& problem) {
  std::uint64_t column_count = problem.n;
  std::uint64_t entry_count = multiply_checked({problem.n, get_mean_row_length(problem.n)});
  std::uint64_t stored_count = entry_count + entry_count / 16;  // estimates the SELL padding
  if (!problem.subject.empty()) {
    const SparsityPattern& pattern = read_user_pattern(problem);
    column_count = pattern.column_count;
    entry_count = pattern.row_offsets.back();
    stored_count = is_sliced(problem) ? SellLayout(pattern).get_stored_count() : entry_count;
  }
  const std::uint64_t element_bytes = backends::get_precision_bytes(problem.precision);
  const std::uint64_t entry_bytes = element_bytes + sizeof(Index);
  return {.work = {.flops = 2 * require_32_bit_count(entry_count),
                   .bytes = (entry_count + problem.n) * entry_bytes + column_count * element_bytes},
          .array_bytes = std::max({stored_count, problem.n, column_count}) * element_bytes,
          .array_count = stored_count > 4 * (problem.n + column_count) ? 2U : 5U};
}

// Speed does not depend on the values, so a user's matrix also gets generated ones. Their magnitude
// is at least 1/2, so that a missing term always fails the check.
template <typename T>
T map_away_from_zero(double fraction) {
  return static_cast<T>(fraction < 0.5 ? fraction - 1 : fraction);
}
template <typename T>
T generate_entry_value(std::uint64_t entry) {
  return map_away_from_zero<T>(get_random_fraction(3, entry));
}

// Calls visit(row, storage index, CSR index, column) for every entry, in parallel. The storage is
// CSR if `slices` is null.
void for_each_stored_entry(const SparsityPattern& pattern, const SellLayout* slices,
                           const auto& visit) {
  const std::uint64_t row_count = slices ? slices->row_permutation.size() : pattern.get_row_count();
  backends::parallel_for(row_count, 256, [&](backends::IndexRange range) {
    std::vector<Index> columns;
    for (std::uint64_t index = range.begin; index < range.end; ++index) {
      const std::uint64_t row = slices ? slices->row_permutation[index] : index;
      const std::uint64_t slice = index / slice_rows;
      columns.resize(pattern.get_row_length(row));
      if (!columns.empty()) {
        pattern.get_columns(row, columns);
      }
      const std::uint64_t first =
          slices ? slices->slice_offsets[slice] * slice_rows + index % slice_rows
                 : pattern.row_offsets[row];
      const std::uint64_t step = slices ? slice_rows : 1;
      for (std::uint64_t i = 0; i < columns.size(); ++i) {
        visit(row, first + i * step, pattern.row_offsets[row] + i, columns[i]);
      }
    }
  });
}

// Works from the pattern, so the check also covers the SELL conversion. Each addition rounds by at
// most epsilon / 2 of a partial sum that grows as a random walk, so the error is linear in the row
// length.
template <typename T>
void compute_reference(const SparsityPattern& pattern, std::span<T> x, std::span<ExpectedValue> y) {
  for_each_stored_entry(
      pattern, nullptr, [&](std::uint64_t row, std::uint64_t, std::uint64_t entry, Index column) {
        y[row].value += static_cast<double>(generate_entry_value<T>(entry)) * x[column];
        y[row].tolerance += 4 * epsilon<T>;
      });
}

backends::LaunchFunction bind_device(const Workspace& workspace, const Job& job,
                                     KernelConfig config) {
  config.values["SLICE_ROWS"] = slice_rows;
  const bool is_gpu = config.target == KernelTarget::gpu;
  if (job.row_permutation.handle) {
    const std::uint64_t padded_row_count = round_up(job.row_count, slice_rows);
    return workspace.bind_kernel(
        spmv_kernel, "multiply_slices", config,
        divide_round_up(padded_row_count, is_gpu ? config["GROUP_SIZE"] : slice_rows),
        {job.row_offsets, job.column_indices, job.values, job.x, job.y, job.row_permutation,
         padded_row_count});
  }
  return workspace.bind_kernel(
      spmv_kernel, "multiply_rows", config, divide_round_up(job.row_count, config["ROWS"]),
      {job.row_offsets, job.column_indices, job.values, job.x, job.y, job.row_count});
}

template <typename T>
Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const auto pattern = std::make_shared<const SparsityPattern>(
      problem.subject.empty() ? make_banded_pattern(problem.n) : read_user_pattern(problem));
  const auto slices = is_sliced(problem) ? std::make_shared<const SellLayout>(*pattern) : nullptr;
  const auto create_index_buffer = [&](const std::vector<Index>& indices) {
    return workspace
        .create_indexed_input<Index>(indices.size(),
                                     [&indices, pattern, slices](auto i) { return indices[i]; })
        .device;
  };
  const std::uint64_t stored_count =
      slices ? slices->get_stored_count() : pattern->row_offsets.back();
  const auto columns = workspace.create_input<Index>(stored_count, [](auto) {});
  const auto values = workspace.create_input<T>(stored_count, [=](std::span<T> elements) {
    backends::fill_host(elements.data(), 0, elements.size_bytes());
    backends::fill_host(columns.values().data(), 0, columns.host.size_bytes);
    for_each_stored_entry(
        *pattern, slices.get(),
        [&](std::uint64_t, std::uint64_t index, std::uint64_t entry, Index column) {
          columns.values()[index] = column;
          elements[index] = generate_entry_value<T>(entry);
        });
  });
  const auto x = workspace.create_indexed_input<T>(pattern->column_count, [](auto i) {
    return map_away_from_zero<T>(get_random_fraction(4, i));
  });
  const auto y = workspace.create_output<T>(slices ? slices->row_permutation.size()
                                                   : pattern->get_row_count());
  const Job job{{problem.precision, pattern->get_row_count(), pattern->column_count,
                 pattern->row_offsets.back(),
                 create_index_buffer(slices ? slices->slice_offsets : pattern->row_offsets),
                 columns.device, values.device, x.device, y.device},
                slices ? create_index_buffer(slices->row_permutation) : backends::Buffer()};
  return {.bind_cpu = std::bind_front(bind_cpu, job),
          .bind_device = std::bind_front(bind_device, std::cref(workspace), job),
          .bind_library =
              [=](backends::Library& library) {
                return backends::bind_library<backends::SparseProduct>(library, job);
              },
          .check = make_reference_check<T>(y.values().first(job.row_count),
                                           [=](std::span<ExpectedValue> sums) {
                                             compute_reference(*pattern, x.values(), sums);
                                           })};
}

}  // namespace

Benchmark declare_benchmark() {
  return {.name = "spmv",
          .level = 1,
          .summary =
              "A sparse matrix-vector product in the CSR or sliced ELLPACK format; --matrix reads "
              "a Matrix Market file",
          .work_description =
              "n rows, with a band of up to 16384 columns at 1% density; 2 flops per nonzero",
          .unit = unit::gigaflops,
          .cases = {"csr", "sliced"},
          .library_case = "csr",
          .memory_bound = true,
          .study_n = 1 << 19,
          .validate_input_file = [](const std::string& path) { read_matrix_market(path); },
          // In CSR, a group multiplies ROWS rows. AT_ONCE entries of a row are loaded together.
          .configs = concatenate_configs(
              {{{KernelTarget::native, {{"GATHER", 0}}}, {KernelTarget::native, {{"GATHER", 1}}}},
               list_gpu_configs({"GROUP_SIZE", "WIDTH", "ROWS", "AT_ONCE", "STREAMING"},
                                {{256, 1, 8, 4, 1},
                                 {256, 1, 32, 4, 0},
                                 {256, 1, 16, 8, 1},
                                 {256, 1, 128, 8, 0},
                                 {64, 1, 2, 2, 0},
                                 {1024, 1, 32, 4, 1}}),
               {{KernelTarget::opencl_cpu, {{"WIDTH", 4}, {"ROWS", 64}}},
                {KernelTarget::opencl_cpu, {{"WIDTH", 8}, {"ROWS", 64}}}}}),
          .list_sizes = list_sizes,
          .get_requirements = get_requirements,
          .prepare_fp32 = prepare_experiment<float>,
          .prepare_fp64 = prepare_experiment<double>};
}

}  // namespace flopworth::benchmarks::spmv
