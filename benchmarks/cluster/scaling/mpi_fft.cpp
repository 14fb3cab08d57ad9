// mpi-fft: one long transform with input and output in natural order, by Bailey's six-step
// algorithm. Viewed as a matrix, the points are transposed, transformed by rows, multiplied by
// twiddle factors and transposed, transformed by rows again, and transposed a third time.
#include <bit>
#include <format>

#include "benchmarks/cluster/declarations.hpp"
#include "benchmarks/cluster/message_buffer.hpp"
#include "benchmarks/cluster/scaling/transpose.hpp"
#include "benchmarks/level1/fft/fft_probe.hpp"

namespace flopworth::benchmarks {
namespace {

using transposition::LineDistribution;

std::vector<ProblemSize> list_fft_sizes(const SizingContext& sizing) {
  const std::uint64_t points = std::bit_floor(sizing.choose_element_count({2, 16, 128, 512}) / 2);
  return {{sizing.n > 0 ? sizing.n : points}};
}

std::uint64_t scale_fft_length(std::uint64_t n, double factor) {
  return std::bit_floor(static_cast<std::uint64_t>(static_cast<double>(n) * factor) | 1);
}

ResourceRequirements get_fft_requirements(const Problem& problem) {
  const std::uint64_t bytes =
      multiply_checked({problem.n, 2, backends::get_precision_bytes(problem.precision)});
  return {.work = {.bytes = 2 * bytes},
          .array_bytes = bytes,
          .array_count = 5,
          .scratch_array_count = 2};
}

template <typename T>
backends::Buffer upload_twiddle_table(Workspace& workspace, std::uint64_t rows,
                                      std::uint64_t columns) {
  std::vector<std::complex<T>> roots;
  roots.reserve(columns + rows);
  for (std::uint64_t i = 0; i < columns + rows; ++i) {
    roots.emplace_back(
        fft::compute_unit_root(i < columns ? i : (i - columns) * columns, rows * columns));
  }
  return workspace.upload_table(std::span(roots));
}

template <typename T>
void check_distributed_fft(backends::CollectiveBackend& collectives, std::uint64_t n,
                           const T* input, backends::IndexRange inputs, const T* output,
                           backends::IndexRange outputs) {
  constexpr std::size_t bin_count = 2;
  const auto get_point = [](const T* points, backends::IndexRange local, std::uint64_t bin) {
    return bin >= local.begin && bin < local.end
               ? fft::Complex(points[2 * (bin - local.begin)], points[2 * (bin - local.begin) + 1])
               : 0;
  };
  // Each thread's terms of each probe. ProbeResult holds only doubles, so ranks can sum it
  // element-wise.
  std::vector<fft::ProbeResult> local(backends::get_thread_count() * bin_count);
  backends::run_on_each_thread([&](unsigned thread) {
    const auto probe = [&](std::uint64_t bin, const T* points, backends::IndexRange local_range,
                           bool inverse) {
      const backends::IndexRange part =
          backends::get_subrange(local_range.size(), 1, backends::get_thread_count(), thread);
      return fft::DftProbe(n, bin, inverse)
          .sum_terms(points + 2 * part.begin,
                     {local_range.begin + part.begin, local_range.begin + part.end});
    };
    for (std::size_t i = 0; i < bin_count; ++i) {
      const std::uint64_t bin = fft::get_probe_bin(i, n);
      local[thread * bin_count + i] = {probe(bin, input, inputs, false),
                                       probe(bin, output, outputs, true),
                                       thread == 0 ? get_point(input, inputs, bin) : 0,
                                       thread == 0 ? get_point(output, outputs, bin) : 0};
    }
  });
  for (std::size_t i = bin_count; i < local.size(); ++i) {
    local[i % bin_count].input_sums += local[i].input_sums;
    local[i % bin_count].output_sums += local[i].output_sums;
  }
  std::array<fft::ProbeResult, bin_count> totals;
  collectives.all_reduce_sum(std::as_writable_bytes(std::span(local).first(bin_count)),
                             std::as_writable_bytes(std::span(totals)));
  for (const fft::ProbeResult& total : totals) {
    fft::check_probe(total, n, 0, epsilon<T>);
  }
}

backends::LaunchFunction bind_row_transforms(const RankContext& context,
                                             const LineDistribution& rows, std::uint64_t length,
                                             const backends::Buffer& source,
                                             const backends::Buffer& destination) {
  const fft::Job job{
      context.problem.precision, length, rows.local.size(), false, source, destination};
  if (job.batch_size == 0) {
    return {};
  }
  if (context.library != nullptr) {
    return backends::bind_library(*context.library, job);
  }
  return context.is_on_cpu() ? fft::bind_cpu(job)
                             : fft::bind_device(context.workspace, job, context.config);
}

template <typename T>
ClusterExperiment prepare_fft(const RankContext& context) {
  backends::CollectiveBackend& collectives = context.get_collectives();
  const int rank_count = context.communicator.get_rank_count();
  const int rank = context.communicator.get_rank();
  const std::uint64_t n = context.problem.n;
  if (!std::has_single_bit(n) || n < 4) {
    throw Unsupported(
        std::format("mpi-fft needs an n that is a power of two and at least 4, not {}", n));
  }
  const LineDistribution rows(std::uint64_t{1} << (std::countr_zero(n) / 2), rank_count, rank);
  const LineDistribution columns(n / rows.total, rank_count, rank);
  const std::uint64_t capacity = 2 * rows.per_rank * columns.per_rank * rank_count;
  const auto input = context.workspace.create_random_input<T>(capacity, Paging::pageable);
  const auto output = context.workspace.create_output<T>(capacity, Paging::pageable);
  const backends::Buffer work = create_scratch_array(context, capacity * sizeof(T)).device;
  const MirroredBuffer outgoing =
      create_scratch_array(context, rank_count > 1 ? capacity * sizeof(T) : 0);
  const MirroredBuffer incoming = create_scratch_array(context, outgoing.device.size_bytes);
  const MessageBuffer send_buffer(context, outgoing);
  const MessageBuffer receive_buffer(context, incoming);

  std::vector<Step> steps;
  const auto add_transpose_steps = [&](const LineDistribution& source_lines,
                                       const LineDistribution& target_lines,
                                       const backends::Buffer& source,
                                       const backends::Buffer& twiddles) {
    const transposition::Job job{
        context.problem.precision, source_lines,    target_lines, source, output.device,
        outgoing.device,           incoming.device, twiddles};
    steps.push_back({Activity::compute, transposition::bind_pack(context, job)});
    if (rank_count > 1) {
      steps.insert(steps.end(), {send_buffer.make_download_step(),
                                 {Activity::communication,
                                  [=, &collectives] {
                                    collectives.all_to_all(send_buffer.get_bytes(),
                                                           receive_buffer.get_bytes());
                                  }},
                                 receive_buffer.make_upload_step(),
                                 {Activity::compute, transposition::bind_unpack(context, job)}});
    }
  };
  add_transpose_steps(rows, columns, input.device, {});
  steps.push_back(
      {Activity::compute, bind_row_transforms(context, columns, rows.total, output.device, work)});
  add_transpose_steps(columns, rows, work,
                      upload_twiddle_table<T>(context.workspace, columns.total, rows.total));
  steps.push_back(
      {Activity::compute, bind_row_transforms(context, rows, columns.total, output.device, work)});
  add_transpose_steps(rows, columns, work, {});

  const backends::IndexRange inputs{rows.local.begin * columns.total,
                                    rows.local.end * columns.total};
  const backends::IndexRange outputs{columns.local.begin * rows.total,
                                     columns.local.end * rows.total};
  return {.steps = steps,
          .work = {.flops = 5 * inputs.size() * std::countr_zero(n),
                   .bytes = 4 * inputs.size() * sizeof(T)},
          .check = [=, &collectives] {
            check_distributed_fft(collectives, n, input.values().data(), inputs,
                                  output.values().data(), outputs);
          }};
}

}  // namespace

ClusterBenchmark declare_mpi_fft() {
  ClusterBenchmark benchmark = make_scaling_benchmark(
      fft::declare_benchmark(),
      "One long complex transform over all ranks, in order, with three transposes",
      prepare_fft<float>, prepare_fft<double>, scale_fft_length);
  benchmark.work_description = "one transform of length n; 5 n log2 n flops";
  benchmark.list_sizes = list_fft_sizes;
  benchmark.get_requirements = get_fft_requirements;
  return benchmark;
}

}  // namespace flopworth::benchmarks
