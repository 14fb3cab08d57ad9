// Plans the benchmarks that span several ranks. Every rank must compute the same plan.

#include <algorithm>
#include <array>
#include <format>
#include <set>

#include "backends/modules.hpp"
#include "benchmarks/registry.hpp"
#include "harness/cluster/measure_rank.hpp"
#include "harness/planning/plan.hpp"
#include "harness/planning/sizes.hpp"

namespace flopworth::harness {
namespace {

using Ranks = std::vector<int>;

// This rank's view of the group with which it takes one measurement.
struct RankGroup {
  int first_rank = backends::Communicator::no_group;  // no_group if this rank is not a member
  unsigned rank_count = 0, host_count = 0;
  std::string peer;
};

// On one rank, strong and weak scaling are the same problem, so both use the first case's row.
void reuse_single_rank_row(ClusterMeasurement& measurement, bool is_first,
                           const std::shared_ptr<std::optional<results::MeasurementResult>>& row) {
  measurement.measure = [=, measure = measurement.measure,
                         case_name = measurement.common_row.case_name] {
    if (is_first) {
      *row = measure();
    } else if (std::optional<results::MeasurementResult>& earlier = *row) {
      earlier->case_name = case_name;
    }
    return *row;
  };
}

class DistributedPlanner {
 public:
  DistributedPlanner(const PhaseContext& context, bool with_host_cases)
      : context_(context),
        job_(context.job),
        selection_(context.selection),
        capabilities_(backends::get_backend_capabilities(context.phase.backend)),
        with_host_cases_(with_host_cases) {
    std::set<std::string> hosts;
    for (int rank = 0; rank < job_.get_world().get_rank_count(); ++rank) {
      if (!context.phase.devices[rank].empty()) {
        active_ranks_.push_back(rank);
        if (hosts.insert(job_.get_rank_host(rank)).second) {
          host_leaders_.push_back(rank);
        }
      }
    }
    const MpiBuffers buffers = job_.get_options().mpi_buffers;
    uses_device_buffers_ = capabilities_.has_device_addresses && holds_on_all_devices([&](auto&) {
                             return buffers == MpiBuffers::automatic
                                        ? job_.get_mpi()->is_cuda_aware()
                                        : buffers == MpiBuffers::direct;
                           });
  }

  void add_benchmark(const benchmarks::ClusterBenchmark& benchmark) {
    std::vector<std::string> cases = benchmark.cases;
    std::erase_if(cases, [&](const auto& name) { return !passes_filter(selection_.cases, name); });
    if (benchmark.pattern != benchmarks::CommunicationPattern::scaling) {
      std::ranges::for_each(cases, [&](const auto& name) { add_messages(benchmark, name); });
      return;
    }
    const bool has_fp64 =
        holds_on_all_devices([](const DeviceInfo& device) { return device.has_fp64; });
    std::vector<std::string> precisions = select_precisions(benchmark, selection_);
    if (selection_.quick && selection_.precisions.empty()) {
      precisions = {has_fp64 ? "fp64" : "fp32"};
    }
    for (const std::string& precision : precisions) {
      for (const LibraryInfo& variant : select_common_variants(benchmark)) {
        add_scaling(benchmark,
                    {&benchmark, benchmarks::make_problem("", precision), variant.variant}, cases,
                    precision == "fp64" && !has_fp64 ? "a device has no FP64" : "");
      }
    }
  }

  std::vector<ClusterMeasurement> measurements;

 private:
  double reduce_maximum(double value) {
    std::array values{value};
    job_.get_world().all_reduce_max(values, backends::WaitPolicy::spin);
    return values[0];
  }

  bool holds_on_all_devices(const std::function<bool(const DeviceInfo&)>& predicate) {
    return reduce_maximum(context_.phase.assignment && !predicate(context_.phase.assignment->device)
                              ? 1
                              : 0) == 0;
  }

  // The variants that every rank's device has. Libraries take long to plan, so --quick includes
  // them only if --variant names them.
  std::vector<LibraryInfo> select_common_variants(const benchmarks::ClusterBenchmark& benchmark) {
    const bool includes_libraries =
        benchmark.uses_libraries && (!selection_.quick || !selection_.variants.empty());
    std::vector<LibraryInfo> libraries;
    for (const backends::LibraryModule& module : backends::get_library_modules()) {
      const auto is_available = [&](const LibraryInfo& library) {
        return library.available && library.variant == module.variant &&
               library.operation == module.operation;
      };
      if (includes_libraries && module.backend == context_.phase.backend &&
          module.operation == benchmark.kernel_benchmark && holds_on_all_devices([&](auto& device) {
            return std::ranges::any_of(device.libraries, is_available);
          })) {
        libraries.push_back({module.variant, module.operation, true});
      }
    }
    return select_variants(benchmark, benchmark.kernel_benchmark, libraries, selection_);
  }

  // Sizes `request` for this rank alone, at `n`, or by the other options if `n` is 0.
  std::optional<SizedProblem> size_rank_problem(const MeasurementRequest& request,
                                                std::uint64_t n) const {
    if (!context_.phase.assignment) {
      return std::nullopt;
    }
    Selection selection = selection_;
    selection.n = n;
    return size_problems(*request.benchmark, request.problem,
                         request.variant != benchmarks::portable_variant, selection,
                         context_.rank_inventory.get_host(), context_.phase.assignment->device)
        .back();
  }

  void require_fit(const MeasurementRequest& request, std::uint64_t n) {
    job_.validate_on_all_ranks([&] {
      std::string cause;
      try {
        cause = size_rank_problem(request, n).value_or(SizedProblem{}).memory_error;
      } catch (const BadInput& error) {
        cause = error.what();
      }
      if (!cause.empty()) {
        throw BadInput(std::format("--n {} is too large for {}: on each rank {}", selection_.n,
                                   request.benchmark->name, cause));
      }
    });
  }

  RankGroup make_rank_group(const Ranks& ranks) const {
    std::set<std::string_view> hosts;
    std::ranges::for_each(ranks, [&](int rank) { hosts.insert(job_.get_rank_host(rank)); });
    return {std::ranges::contains(ranks, job_.get_rank()) ? ranks.front()
                                                          : backends::Communicator::no_group,
            static_cast<unsigned>(ranks.size()), static_cast<unsigned>(hosts.size())};
  }

  RankGroup make_rank_pair(int rank, int peer_rank) const {
    RankGroup rank_group = make_rank_group({rank, peer_rank});
    rank_group.peer = job_.get_rank_host(peer_rank);
    return rank_group;
  }

  // The measurement is unsupported if `reason` is not empty.
  static PlannedMeasurement plan_request(const MeasurementRequest& request,
                                         const std::string& reason = "") {
    PlannedMeasurement planned{request, make_result_row(request)};
    planned.row.status = reason.empty() ? results::Status::ok : results::Status::unsupported;
    planned.row.reason = reason;
    return planned;
  }

  void schedule(const benchmarks::ClusterBenchmark& benchmark, PlannedMeasurement planned,
                benchmarks::BufferPath path, const RankGroup& rank_group) {
    results::MeasurementResult& row = planned.row;
    row.device = context_.phase.backend;
    row.rank_count = rank_group.rank_count;
    row.host_count = rank_group.host_count;
    row.message_bytes =
        benchmark.pattern == benchmarks::CommunicationPattern::scaling ? 0 : row.n * sizeof(double);
    ClusterMeasurement& measurement = measurements.emplace_back(row);
    const int group = rank_group.first_rank;
    if (group != backends::Communicator::no_group) {
      row.host = job_.get_rank_host(group);
      row.device = context_.phase.devices[group];
      row.peer = rank_group.peer;
      row.batch = job_.get_rank() == group ? 1 : 0;  // merging sums the ranks' batches
    }
    measurement.measure = [&benchmark, context = context_, planned, path, group]() mutable {
      MpiSynchronizer synchronizer(context.job, group);
      std::optional<results::MeasurementResult> result;
      if (group != backends::Communicator::no_group) {
        result = planned.row.status == results::Status::ok
                     ? measure_rank(context, synchronizer, benchmark, path, planned)
                     : planned.row;
        planned.request.kernel_config = result->kernel_config;  // for the next round
      }
      synchronizer.finish();
      return result;
    };
  }

  // The path of a message case, or nullopt if this phase does not measure the case.
  std::optional<benchmarks::BufferPath> get_message_path(const std::string& case_name) const {
    if (case_name == "staged") {
      return capabilities_.uses_host_buffers ? std::nullopt
                                             : std::optional(benchmarks::BufferPath::staged);
    }
    if (case_name == "direct") {
      return capabilities_.has_device_addresses ? std::optional(benchmarks::BufferPath::direct)
                                                : std::nullopt;
    }
    return with_host_cases_ ? std::optional(benchmarks::BufferPath::host) : std::nullopt;
  }

  void add_messages(const benchmarks::ClusterBenchmark& benchmark, const std::string& case_name) {
    const std::optional<benchmarks::BufferPath> path = get_message_path(case_name);
    if (!path || !passes_filter(selection_.variants, std::string(benchmarks::portable_variant))) {
      return;
    }
    MeasurementRequest request{&benchmark, {case_name, backends::Precision::fp64}};
    if (selection_.n > 0) {
      require_fit(request, selection_.n);
    }
    if (case_name == "pairs") {
      request.problem.n = selection_.n > 0 ? selection_.n : benchmark.link_n;
      add_links(benchmark, request);
      return;
    }
    std::string reason;
    RankGroup rank_group = make_rank_group(active_ranks_);
    if (active_ranks_.size() < 2) {
      reason = "it needs at least two ranks";
    } else if (benchmark.pattern == benchmarks::CommunicationPattern::pair) {
      rank_group = make_rank_pair(active_ranks_[0],
                                  host_leaders_.size() > 1 ? host_leaders_[1] : active_ranks_[1]);
    }
    if (path == benchmarks::BufferPath::direct && !uses_device_buffers_) {
      reason = job_.get_options().mpi_buffers == MpiBuffers::staged
                   ? "--mpi-buffers staged excludes it"
                   : "this MPI is not CUDA-aware";
    }
    for (const benchmarks::ProblemSize& size :
         benchmark.list_sizes({.n = selection_.n, .quick = selection_.quick})) {
      request.problem.n = size.n;
      schedule(benchmark, plan_request(request, reason), *path, rank_group);
      if (!reason.empty()) {
        break;
      }
    }
  }

  void add_links(const benchmarks::ClusterBenchmark& benchmark, const MeasurementRequest& request) {
    for (std::size_t round = 0; round < count_pairing_rounds(host_leaders_.size()); ++round) {
      RankGroup rank_group{.rank_count = 2, .host_count = 2};
      for (const auto& [first, second] : get_round_pairs(host_leaders_.size(), round)) {
        if (host_leaders_[first] == job_.get_rank() || host_leaders_[second] == job_.get_rank()) {
          rank_group = make_rank_pair(host_leaders_[first], host_leaders_[second]);
        }
      }
      schedule(benchmark, plan_request(request), benchmarks::BufferPath::host, rank_group);
    }
  }

  std::vector<std::size_t> get_rank_counts() const {
    std::vector<std::size_t> counts;
    for (std::size_t count = 1; count < active_ranks_.size(); count *= 2) {
      if (count == 1 || !selection_.quick) {
        counts.push_back(count);
      }
    }
    counts.push_back(active_ranks_.size());
    return counts;
  }

  // --n, which needs to fit only all ranks together; else the minimum of the ranks' default sizes.
  std::uint64_t get_single_rank_size(const benchmarks::ClusterBenchmark& benchmark,
                                     const MeasurementRequest& request) {
    if (selection_.n > 0) {
      require_fit(request,
                  benchmark.scale_n(selection_.n, 1.0 / static_cast<double>(active_ranks_.size())));
      return selection_.n;
    }
    const std::optional<SizedProblem> sized = size_rank_problem(request, 0);
    return static_cast<std::uint64_t>(
        -reduce_maximum(sized ? -static_cast<double>(sized->problem.n) : -1e18));
  }

  PlannedMeasurement plan_scaling_step(const benchmarks::ClusterBenchmark& benchmark,
                                       const MeasurementRequest& request, std::size_t rank_count,
                                       std::string reason) {
    const auto rank_problem = size_rank_problem(
        request, benchmark.scale_n(request.problem.n, 1 / static_cast<double>(rank_count)));
    if (reduce_maximum(rank_problem && !rank_problem->memory_error.empty() ? 1 : 0) > 0) {
      reason = std::format("n={} does not fit in the memory of {} of the ranks", request.problem.n,
                           rank_count);
    }
    PlannedMeasurement planned = plan_request(request, reason);
    planned.row.in_cache = rank_problem && rank_problem->in_cache;
    if (uses_device_buffers_ && rank_count > 1) {
      planned.row.notes.emplace_back("MPI used device buffers directly");
    }
    return planned;
  }

  // Strong scaling keeps the problem size constant, and weak scaling the memory per rank.
  void add_scaling(const benchmarks::ClusterBenchmark& benchmark, MeasurementRequest request,
                   const std::vector<std::string>& cases, const std::string& reason) {
    const std::uint64_t single_n = get_single_rank_size(benchmark, request);
    const benchmarks::BufferPath device_path =
        uses_device_buffers_ ? benchmarks::BufferPath::direct : benchmarks::BufferPath::staged;
    const benchmarks::BufferPath path =
        capabilities_.uses_host_buffers ? benchmarks::BufferPath::host : device_path;
    const auto single_rank_row = std::make_shared<std::optional<results::MeasurementResult>>();
    for (const std::string& case_name : cases) {
      for (const std::size_t count : get_rank_counts()) {
        request.problem.case_name = case_name;
        request.problem.n = case_name == "weak" && count > 1
                                ? benchmark.scale_n(single_n, static_cast<double>(count))
                                : single_n;
        schedule(benchmark, plan_scaling_step(benchmark, request, count, reason), path,
                 make_rank_group(
                     {active_ranks_.begin(), active_ranks_.begin() + static_cast<int>(count)}));
        if (count == 1) {
          reuse_single_rank_row(measurements.back(), case_name == cases.front(), single_rank_row);
        }
      }
    }
  }

  const PhaseContext& context_;
  ClusterJob& job_;
  const Selection& selection_;
  const backends::BackendCapabilities& capabilities_;
  bool with_host_cases_;
  Ranks active_ranks_;
  Ranks host_leaders_;  // the lowest active rank of each host
  bool uses_device_buffers_ = false;
};

}  // namespace

std::vector<ClusterMeasurement> plan_distributed_benchmarks(const PhaseContext& context,
                                                            bool with_host_cases) {
  DistributedPlanner planner(context, with_host_cases);
  for (const benchmarks::ClusterBenchmark& benchmark : benchmarks::get_cluster_benchmarks()) {
    if (passes_filter(context.selection.benchmarks, benchmark.name)) {
      planner.add_benchmark(benchmark);
    }
  }
  return std::move(planner.measurements);
}

}  // namespace flopworth::harness
