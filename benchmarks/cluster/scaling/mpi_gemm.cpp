// mpi-gemm: SUMMA (van de Geijn and Watts). The ranks form a grid, and each holds a block of c.
// Column panels of a are distributed cyclically over a grid row, and row panels of b over a grid
// column. In each step the owners broadcast one panel of each, and every rank adds their product to
// its block.
#include <format>
#include <map>
#include <tuple>

#include "benchmarks/cluster/declarations.hpp"
#include "benchmarks/cluster/message_buffer.hpp"
#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level1/gemm/gemm.hpp"
#include "common/process_grid.hpp"

namespace flopworth::benchmarks {
namespace {

backends::IndexRange get_panel_range(std::uint64_t n, std::uint64_t index) {
  return {index * summa_panel_depth, std::min(n, (index + 1) * summa_panel_depth)};
}

// One rank's panels of a or b, stored consecutively, and the communicator of its grid row or
// column.
template <typename T>
struct DistributedOperand {
  DistributedOperand(const RankContext& context,
                     std::shared_ptr<backends::Communicator> line_communicator, std::uint64_t width)
      : communicator(std::move(line_communicator)),
        panel_width(width),
        local_panels(context.workspace.create_random_input<T>(
            std::max<std::uint64_t>(get_local_depth(context.problem.n) * width, 4),
            Paging::pageable)),
        current_panel(create_scratch_array(context, summa_panel_depth * panel_width * sizeof(T))),
        message_buffer(context, current_panel) {}

  int get_owner(std::uint64_t panel) const {
    return static_cast<int>(panel % communicator->get_rank_count());
  }
  bool is_owner(std::uint64_t panel) const { return get_owner(panel) == communicator->get_rank(); }
  std::uint64_t get_panel_offset(std::uint64_t panel) const {
    return panel / communicator->get_rank_count() * summa_panel_depth * panel_width;
  }

  std::uint64_t get_local_depth(std::uint64_t n) const {
    std::uint64_t depth = 0;
    for (std::uint64_t panel = 0; panel < divide_round_up(n, summa_panel_depth); ++panel) {
      depth += is_owner(panel) ? get_panel_range(n, panel).size() : 0;
    }
    return depth;
  }

  // Appends the steps that broadcast `panel`, and returns the buffer that then holds it. On the CPU
  // the owner uses its panel in place; device kernels accept only whole buffers, so there it is
  // copied.
  backends::Buffer add_broadcast_steps(const RankContext& context, std::uint64_t panel,
                                       std::vector<Step>& steps) const {
    const std::size_t bytes =
        get_panel_range(context.problem.n, panel).size() * panel_width * sizeof(T);
    backends::Buffer buffer = current_panel.device;
    backends::ByteSpan message = message_buffer.get_bytes().first(bytes);
    if (is_owner(panel) && context.is_on_cpu()) {
      buffer = {{local_panels.device.handle, &local_panels.values()[get_panel_offset(panel)]},
                bytes};
      message = {buffer.as<std::byte>(), bytes};
    } else if (is_owner(panel)) {
      steps.push_back({Activity::compute, [*this, &device = context.get_device(), panel, bytes] {
                         device.copy(current_panel.device, 0, local_panels.device,
                                     get_panel_offset(panel) * sizeof(T), bytes);
                       }});
    }
    if (communicator->get_rank_count() > 1) {
      steps.insert(
          steps.end(),
          {is_owner(panel) ? message_buffer.make_download_step(bytes)
                           : message_buffer.make_sync_step(),
           {Activity::communication,
            [*this, message, panel] {
              communicator->get_collectives().broadcast(message, get_owner(panel));
            }},
           is_owner(panel) ? Step{Activity::transfer} : message_buffer.make_upload_step(bytes)});
    }
    return buffer;
  }

  std::shared_ptr<backends::Communicator> communicator;
  std::uint64_t panel_width;  // a panel's rows of a, or its columns of b
  MirroredArray<T> local_panels;
  MirroredBuffer current_panel;
  MessageBuffer message_buffer;
};

// Adds a block's part of y = matrix * x.
template <typename T>
void add_product(const T* block, backends::IndexRange rows, backends::IndexRange columns,
                 std::span<const double> x, std::span<double> y) {
  backends::parallel_for(rows.size(), 16, [&](backends::IndexRange range) {
    for (std::uint64_t row = range.begin; row < range.end; ++row) {
      double sum = 0;
      for (std::uint64_t column = 0; column < columns.size(); ++column) {
        sum += block[row * columns.size() + column] * x[columns.begin + column];
      }
      y[rows.begin + row] += sum;
    }
  });
}

template <typename T>
void check_distributed_gemm(backends::Communicator& communicator, std::uint64_t n,
                            backends::IndexRange rows, backends::IndexRange columns,
                            const DistributedOperand<T>& a, const DistributedOperand<T>& b,
                            const T* c) {
  const auto sum_across_ranks = [&](const std::function<void(std::span<double>)>& add_local) {
    std::vector<double> local(n);
    std::vector<double> total(n);
    add_local(local);
    communicator.get_collectives().all_reduce_sum(std::as_writable_bytes(std::span(local)),
                                                  std::as_writable_bytes(std::span(total)));
    return total;
  };
  const auto multiply = [&](const DistributedOperand<T>& operand, std::span<const double> x) {
    return sum_across_ranks([&](std::span<double> y) {
      for (std::uint64_t panel = 0; panel < divide_round_up(n, summa_panel_depth); ++panel) {
        if (const backends::IndexRange depth = get_panel_range(n, panel); operand.is_owner(panel)) {
          add_product(&operand.local_panels.values()[operand.get_panel_offset(panel)],
                      &operand == &a ? rows : depth, &operand == &a ? depth : columns, x, y);
        }
      }
    });
  };
  const std::vector<double> x = gemm::make_check_weights(n);
  const std::vector<double> expected = multiply(a, multiply(b, x));
  gemm::check_weighted_sums(
      sum_across_ranks([&](std::span<double> y) { add_product(c, rows, columns, x, y); }), expected,
      epsilon<T>);
}

backends::LaunchFunction bind_panel_product(const RankContext& context, const gemm::Job& job,
                                            std::optional<backends::ThreadScratch>& scratch) {
  if (context.library != nullptr) {
    return backends::bind_library(*context.library, job);
  }
  return context.is_on_cpu() ? gemm::bind_cpu(job, scratch)
                             : gemm::bind_device(context.workspace, job, context.config);
}

template <typename T>
ClusterExperiment prepare_gemm(const RankContext& context) {
  backends::Communicator& communicator = context.communicator;
  const std::uint64_t n = context.problem.n;
  const ProcessGrid grid = make_process_grid(communicator.get_rank_count());
  const int row = communicator.get_rank() / static_cast<int>(grid.column_count);
  const int column = communicator.get_rank() % static_cast<int>(grid.column_count);
  const std::shared_ptr<backends::Communicator> row_communicator = communicator.split(row);
  const std::shared_ptr<backends::Communicator> column_communicator = communicator.split(column);
  if (n < grid.column_count) {
    throw Unsupported(
        std::format("n = {} is less than the {} columns of the process grid; use a larger --n", n,
                    grid.column_count));
  }
  const std::uint64_t grain = n / grid.column_count >= 256 ? 16 : 1;
  const backends::IndexRange rows = backends::get_subrange(n, grain, grid.row_count, row);
  const backends::IndexRange columns = backends::get_subrange(n, grain, grid.column_count, column);
  const DistributedOperand<T> a(context, row_communicator, rows.size());
  const DistributedOperand<T> b(context, column_communicator, columns.size());
  const auto c = context.workspace.create_output<T>(rows.size() * columns.size(), Paging::pageable);

  std::vector<Step> steps;
  std::optional<backends::ThreadScratch> scratch;
  // Each distinct product is bound once.
  std::map<std::tuple<void*, void*, std::uint64_t, bool>, backends::LaunchFunction> products;
  for (std::uint64_t panel = 0; panel < divide_round_up(n, summa_panel_depth); ++panel) {
    const gemm::Job job{context.problem.precision,
                        rows.size(),
                        columns.size(),
                        get_panel_range(n, panel).size(),
                        false,
                        panel > 0,
                        a.add_broadcast_steps(context, panel, steps),
                        b.add_broadcast_steps(context, panel, steps),
                        c.device};
    backends::LaunchFunction& product =
        products[{job.a.handle.get(), job.b.handle.get(), job.depth, job.accumulate}];
    product = product ? product : bind_panel_product(context, job, scratch);
    steps.push_back({Activity::compute, chain_launches({product, [&device = context.get_device()] {
                                                          device.flush();
                                                        }})});
  }
  return {.steps = steps,
          .work = {.flops = multiply_checked({2, rows.size(), columns.size(), n}),
                   .bytes = 3 * c.host.size_bytes},
          .check = [=, &communicator] {
            check_distributed_gemm(communicator, n, rows, columns, a, b, c.values().data());
          }};
}

}  // namespace

ClusterBenchmark declare_mpi_gemm() {
  return make_scaling_benchmark(gemm::declare_benchmark(),
                                "A dense matrix product over a grid of ranks, by SUMMA",
                                prepare_gemm<float>, prepare_gemm<double>, scale_square_side);
}

}  // namespace flopworth::benchmarks
