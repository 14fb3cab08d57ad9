#include "harness/measurement/multi_device.hpp"

#include <algorithm>
#include <format>
#include <list>
#include <numeric>
#include <ranges>

#include "backends/modules.hpp"
#include "benchmarks/registry.hpp"
#include "common/join.hpp"
#include "harness/measurement/prepared_benchmark.hpp"
#include "harness/measurement/sampling.hpp"
#include "results/statistics.hpp"

namespace flopworth::harness {
namespace {

// Wall-clock samples of all tasks running concurrently, transfers included. Throws WrongResult.
std::vector<double> time_assignment(std::span<backends::Device* const> devices,
                                    const benchmarks::TaskAssignment& assignment,
                                    double sample_seconds) {
  std::list<PreparedBenchmark> tasks;
  for (const auto& [device, device_tasks] : std::views::zip(devices, assignment)) {
    for (const benchmarks::DeviceTask& task : device_tasks) {
      const benchmarks::Benchmark& benchmark = benchmarks::find_benchmark(task.benchmark);
      // The CPU's tasks go last, because their launches block.
      tasks.emplace(
          backends::is_native(device->get_info()) ? tasks.end() : tasks.begin(), *device,
          MeasurementRequest{&benchmark, {.case_name = benchmark.cases.front(), .n = task.n}});
    }
  }
  const auto launch = [&] {
    for (PreparedBenchmark& task : tasks) {
      task.get_workspace().upload_inputs();
      task.get_launch()();
      task.get_workspace().enqueue_download();
      task.get_workspace().get_device().flush();
    }
    for (PreparedBenchmark& task : tasks) {
      task.get_workspace().get_device().synchronize();
    }
  };
  const auto poison = [&] {
    for (PreparedBenchmark& task : tasks) {
      task.get_workspace().poison_device_inputs();
      task.get_workspace().poison_outputs();
    }
  };
  const Samples samples = sample_launch(*devices.front(), launch, sample_seconds, poison);
  std::ranges::for_each(tasks, &PreparedBenchmark::check_outputs);
  return samples.host_seconds;
}

std::string format_assignment(const std::vector<std::string>& ids,
                              const benchmarks::TaskAssignment& assignment) {
  std::vector<std::string> entries;
  for (const auto& [id, tasks] : std::views::zip(ids, assignment)) {
    for (const benchmarks::DeviceTask& task : tasks) {
      entries.push_back(std::format("{} {} n={}", id, task.benchmark, task.n));
    }
  }
  return join(entries, ", ");
}

}  // namespace

results::MeasurementResult measure_multi_device(backends::Device& first_device,
                                                const MeasurementRequest& request,
                                                const benchmarks::MultiDeviceFunctions& functions) {
  const std::vector<std::string> ids = functions.get_device_ids(request.problem);
  const std::vector<benchmarks::DeviceTask> tasks = functions.get_tasks(request.problem);
  std::vector<std::unique_ptr<backends::Device>> peers;
  std::vector<backends::Device*> devices{&first_device};
  for (const std::string& id : ids | std::views::drop(1)) {
    devices.push_back(peers.emplace_back(backends::open_device(id)).get());
  }
  const auto time_on_device = [&](std::size_t index,
                                  const std::vector<benchmarks::DeviceTask>& device_tasks) {
    benchmarks::TaskAssignment single_device(devices.size());
    single_device[index] = device_tasks;
    return time_assignment(devices, single_device, request.sample_seconds);
  };

  std::vector<std::vector<double>> seconds(devices.size());
  std::vector<double> total_seconds;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    for (const benchmarks::DeviceTask& task : tasks) {
      seconds[index].push_back(results::compute_median(time_on_device(index, {task})));
    }
    total_seconds.push_back(std::reduce(seconds[index].begin(), seconds[index].end()));
  }
  const std::size_t fastest_index = std::ranges::min_element(total_seconds) - total_seconds.begin();
  const benchmarks::TaskAssignment assignment = functions.assign_tasks(tasks, seconds);

  results::MeasurementResult result = make_result_row(request);
  result.isolated = {.seconds = time_on_device(fastest_index, tasks)};
  result.with_transfers =
      result.resident = {.seconds = time_assignment(devices, assignment, request.sample_seconds)};
  result.clock_source = "host";
  result.kernel_config =
      std::format("{}; alone {}", format_assignment(ids, assignment), ids[fastest_index]);
  if (peers.front()->get_info().kind == DeviceKind::cpu) {
    results::add_note(result, "these devices use the same CPU cores, so no speedup is possible");
  }
  return result;
}

}  // namespace flopworth::harness
