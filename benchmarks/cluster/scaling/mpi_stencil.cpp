// mpi-stencil: each rank holds a tile of the grid. During the halo exchange it computes the whole
// tile from a stale halo, and afterwards recomputes the boundary points. The recomputation is
// timed, but is not counted as work.
#include <array>
#include <utility>

#include "benchmarks/cluster/declarations.hpp"
#include "benchmarks/cluster/message_buffer.hpp"
#include "benchmarks/cluster/scaling/halo.hpp"
#include "benchmarks/cluster/scaling/mpi_stencil.kernel.hpp"

namespace flopworth::benchmarks {
namespace {

constexpr std::uint64_t points_per_group = 256;

// The value of a sent point is a function of its global coordinates, so that the receiver can check
// its boundary without trusting the message.
template <typename T>
T get_edge_value(const Halo& halo, std::uint64_t index) {
  const std::uint64_t pitch = halo.layout.pitch;
  const std::uint64_t from_corner = index - halo.get_index(-1, -1);
  T value = 0;
  fill_uniform(std::span(&value, 1), ((halo.rows.begin + from_corner / pitch) << 32) +
                                         halo.columns.begin + from_corner % pitch);
  return value;
}

template <typename T>
void check_distributed_stencil(const Halo& halo, std::span<T> input, std::span<T> output) {
  std::vector<T> stale;
  stale.reserve(halo.incoming.size());
  for (const std::uint64_t index : halo.incoming) {
    stale.push_back(std::exchange(input[index], get_edge_value<T>(halo, index)));
  }
  stencil::check_output(halo.layout, input, output);
  for (std::size_t i = 0; i < stale.size(); ++i) {
    input[halo.incoming[i]] = stale[i];
  }
}

template <typename T>
struct HaloKernels {
  std::shared_ptr<const Halo> halo;
  stencil::Job job;
  backends::Buffer outgoing, incoming;

  std::uint64_t get_boundary_count() const { return halo->boundary_indices.size() / 10; }

  void gather_edges() const {
    backends::parallel_for(halo->outgoing.size(), points_per_group,
                           [&](backends::IndexRange range) {
                             for (std::uint64_t i = range.begin; i < range.end; ++i) {
                               outgoing.as<T>()[i] = job.input.as<T>()[halo->outgoing[i]];
                             }
                           });
  }

  void compute_boundary() const {
    constexpr std::array<T, 3> weights{stencil::corner_weight, stencil::edge_weight,
                                       stencil::centre_weight};
    const std::uint64_t count = get_boundary_count();
    const std::uint64_t input_count = job.layout.get_input_count();
    backends::parallel_for(count, points_per_group, [&](backends::IndexRange range) {
      for (std::uint64_t i = range.begin; i < range.end; ++i) {
        T sum = 0;
        for (std::uint64_t point = 0; point < 9; ++point) {
          const std::uint64_t index = halo->boundary_indices[point * count + i];
          sum += weights[point == 4 ? 2 : point % 2] *
                 (index < input_count ? job.input.as<T>()[index]
                                      : incoming.as<T>()[index - input_count]);
        }
        job.output.as<T>()[halo->boundary_indices[9 * count + i]] = sum;
      }
    });
  }

  // The launches of gather_edges and compute_boundary on this rank's device.
  std::pair<backends::LaunchFunction, backends::LaunchFunction> bind_launches(
      const RankContext& context) const {
    if (context.is_on_cpu()) {
      return {[*this] { gather_edges(); }, [*this] { compute_boundary(); }};
    }
    const KernelConfig config = make_untuned_config(context, {{"POINTS", points_per_group}});
    const auto launch = [&](const char* name, std::uint64_t count,
                            std::vector<backends::KernelArgument> arguments) {
      return context.workspace.bind_kernel(mpi_stencil_kernel, name, config,
                                           divide_round_up(count, points_per_group),
                                           std::move(arguments));
    };
    const std::uint64_t send_count = halo->outgoing.size();
    return {launch("gather_edges", send_count,
                   {job.input, context.workspace.upload_table(std::span(halo->outgoing)), outgoing,
                    send_count}),
            launch("compute_boundary", get_boundary_count(),
                   {job.input, incoming,
                    context.workspace.upload_table(std::span(halo->boundary_indices)), job.output,
                    get_boundary_count(), job.layout.get_input_count(),
                    static_cast<T>(stencil::centre_weight), static_cast<T>(stencil::edge_weight),
                    static_cast<T>(stencil::corner_weight)})};
  }
};

template <typename T>
ClusterExperiment prepare_stencil(const RankContext& context) {
  backends::CollectiveBackend& collectives = context.get_collectives();
  const auto halo = std::make_shared<const Halo>(
      context.problem.n, context.communicator.get_rank_count(), context.communicator.get_rank());
  const stencil::Layout& layout = halo->layout;
  const auto input = context.workspace.create_random_input<T>(
      layout.get_input_count(), Paging::pageable, [=](std::span<T> elements) {
        for (const std::uint64_t index : halo->outgoing) {
          elements[index] = get_edge_value<T>(*halo, index);
        }
      });
  const auto output =
      context.workspace.create_output<T>(layout.get_output_count(), Paging::pageable);
  const stencil::Job job{context.problem.precision, input.device, output.device, layout,
                         [&collectives] { collectives.progress_requests(); }};
  const Step tile{
      Activity::compute,
      context.is_on_cpu()
          ? stencil::bind_cpu(job, context.config)
          : chain_launches({stencil::bind_device(context.workspace, job, context.config),
                            [&device = context.get_device()] { device.flush(); }})};
  ClusterExperiment experiment{
      .steps = {tile},
      .work = {.flops = 11 * layout.rows * layout.columns,
               .bytes = 2 * layout.rows * layout.columns * sizeof(T)},
      .check = [=] { check_distributed_stencil(*halo, input.values(), output.values()); }};
  if (halo->neighbours.empty()) {
    return experiment;
  }

  const MirroredBuffer outgoing = create_scratch_array(context, halo->outgoing.size() * sizeof(T));
  const MirroredBuffer incoming = create_scratch_array(context, halo->outgoing.size() * sizeof(T));
  const MessageBuffer send_buffer(context, outgoing);
  const MessageBuffer receive_buffer(context, incoming);
  const backends::LaunchFunction start = [=, &collectives] {
    for (const auto& [rank, points] : halo->neighbours) {
      const std::size_t first = points.begin * sizeof(T);
      collectives.start_receive(
          receive_buffer.get_bytes().subspan(first, points.size() * sizeof(T)), rank);
      collectives.start_send(send_buffer.get_bytes().subspan(first, points.size() * sizeof(T)),
                             rank);
    }
  };
  const auto [gather, boundary] =
      HaloKernels<T>{halo, job, outgoing.device, incoming.device}.bind_launches(context);
  experiment.steps = {
      {Activity::compute, gather},
      send_buffer.make_download_step(),
      {Activity::communication, start},
      tile,
      {Activity::communication, [&collectives] { collectives.wait_for_requests(); }},
      receive_buffer.make_upload_step(),
      {Activity::compute, boundary}};
  return experiment;
}

}  // namespace

ClusterBenchmark declare_mpi_stencil() {
  return make_scaling_benchmark(
      stencil::declare_benchmark(),
      "The nine-point stencil over a grid of ranks, overlapped with the halo exchange",
      prepare_stencil<float>, prepare_stencil<double>, scale_square_side);
}

}  // namespace flopworth::benchmarks
