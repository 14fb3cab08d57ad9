#include "harness/measurement/tuning.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <format>
#include <ranges>

#include "benchmarks/registry.hpp"
#include "common/cache.hpp"
#include "common/join.hpp"
#include "harness/common/logging.hpp"
#include "harness/measurement/contention.hpp"
#include "harness/measurement/sampling.hpp"
#include "results/formatting.hpp"
#include "results/statistics.hpp"

namespace flopworth::harness {
namespace {

// A configuration for another target can be a hundred times slower, so it is never tried.
std::vector<benchmarks::KernelConfig> select_configs(const benchmarks::Benchmark& benchmark,
                                                     const DeviceInfo& device) {
  const benchmarks::KernelTarget by_kind = device.kind == DeviceKind::cpu
                                               ? benchmarks::KernelTarget::opencl_cpu
                                               : benchmarks::KernelTarget::gpu;
  const benchmarks::KernelTarget target =
      backends::is_native(device) ? benchmarks::KernelTarget::native : by_kind;
  std::vector<benchmarks::KernelConfig> configs = benchmark.configs;
  std::erase_if(configs,
                [&](const benchmarks::KernelConfig& config) { return config.target != target; });
  return configs;
}

// The key includes the candidates, so that a changed list invalidates the cached choice.
std::string make_cache_key(const MeasurementRequest& request, const DeviceInfo& device) {
  const benchmarks::Benchmark& benchmark = *request.benchmark;
  const benchmarks::Problem& problem = request.problem;
  const std::string configs = join(
      select_configs(benchmark, device) | std::views::transform(benchmarks::format_config), ",");
  return std::format("uncontended-shape|{}|{}|{}|{}|{}|{}|{}|{:x}", FLOPWORTH_VERSION,
                     get_device_model_key(device), benchmark.name,
                     benchmarks::format_case_name(problem), benchmarks::get_precision_name(problem),
                     problem.n, problem.batch, std::hash<std::string>()(configs));
}

// The fastest configurations of the short trials are timed again. The count is limited because each
// holds its scratch memory while it is bound.
constexpr std::size_t max_finalist_count = 3;
constexpr double trial_sample_seconds = 0.002;
// A configuration that is slower than the best by this factor is dropped. CPU timings vary more.
double get_slowdown_limit(const DeviceInfo& device) {
  return device.kind == DeviceKind::cpu ? 2 : 1.1;
}

void log_tuning(const std::string& line) {
  if (std::getenv("FLOPWORTH_LOG_TUNING") != nullptr) {
    log_message(line);
  }
}

struct Candidate {
  const benchmarks::KernelConfig* config;
  std::uint64_t iteration_count;  // in one sample
  double seconds;                 // of one iteration
};

class Tuner {
 public:
  Tuner(benchmarks::Workspace& workspace,
        std::function<backends::LaunchFunction(const benchmarks::KernelConfig&)> bind,
        std::function<void()> check)
      : workspace_(workspace), bind_(std::move(bind)), check_(std::move(check)) {}

  // Returns the fastest of `configs` whose output validates. Throws if there is none.
  const benchmarks::KernelConfig& select_config(
      const std::vector<benchmarks::KernelConfig>& configs) {
    for (const benchmarks::KernelConfig& config : configs) {
      try_config(config, [&] { run_trial(config); });
    }
    std::ranges::sort(candidates_, {}, &Candidate::seconds);
    rank_finalists();
    for (const Candidate& candidate : candidates_) {
      if (try_config(*candidate.config, [&] { validate(*candidate.config); })) {
        return *candidate.config;
      }
    }
    std::rethrow_exception(failure_);
  }

  const std::vector<std::string>& get_failure_notes() const { return failure_notes_; }

 private:
  // Returns whether `work` succeeded. Exceeding a device limit does not count as a failure.
  bool try_config(const benchmarks::KernelConfig& config, const std::function<void()>& work) {
    try {
      work();
      return true;
    } catch (const Unsupported& reason) {
      failure_ = failure_notes_.empty() ? std::current_exception() : failure_;
      log_trial(config, reason.what());
    } catch (const std::runtime_error& error) {
      failure_ = std::current_exception();
      failure_notes_.push_back(std::format("kernel configuration '{}' failed: {}",
                                           benchmarks::format_config(config), error.what()));
      log_trial(config, error.what());
    }
    return false;
  }

  static void log_trial(const benchmarks::KernelConfig& config, const std::string& outcome) {
    log_tuning(std::format("  {}: {}", benchmarks::format_config(config), outcome));
  }

  double time_sample(const backends::LaunchFunction& launch, std::uint64_t iteration_count) const {
    return take_samples(workspace_.get_device(), launch, iteration_count, 1).host_seconds.at(0);
  }

  bool is_contender(double seconds) const {
    return candidates_.empty() ||
           seconds <= get_slowdown_limit(workspace_.get_device().get_info()) *
                          std::ranges::min(candidates_, {}, &Candidate::seconds).seconds;
  }

  void run_trial(const benchmarks::KernelConfig& config) {
    const backends::LaunchFunction launch = bind_(config);
    time_first_launch(workspace_.get_device(), launch);
    double seconds = time_sample(launch, 1);
    const auto iteration_count = static_cast<std::uint64_t>(
        std::clamp(std::ceil(trial_sample_seconds / seconds), 1.0, 1000.0));
    seconds = std::min(seconds, time_sample(launch, iteration_count));
    if (is_contender(seconds)) {
      seconds = std::min(seconds, time_sample(launch, iteration_count));
    }
    candidates_.push_back({&config, iteration_count, seconds});
    log_trial(config, std::format("{:.2f} us", seconds * 1e6));
  }

  // The finalists are interleaved, so that a change in system load affects them equally.
  void rank_finalists() {
    constexpr std::size_t round_count = 5;
    const std::span finalists =
        std::span(candidates_)
            .first(std::min<std::size_t>(
                max_finalist_count,
                std::ranges::count_if(candidates_, [&](const Candidate& candidate) {
                  return is_contender(candidate.seconds);
                })));
    if (finalists.size() < 2) {
      return;
    }
    std::vector<backends::LaunchFunction> launches;
    for (const Candidate& finalist : finalists) {
      launches.push_back(bind_(*finalist.config));
    }
    std::vector<std::vector<double>> samples(finalists.size());
    for (std::size_t step = 0; step < round_count * finalists.size(); ++step) {
      const std::size_t index = step % finalists.size();
      samples[index].push_back(time_sample(launches[index], finalists[index].iteration_count));
    }
    for (std::size_t index = 0; index < finalists.size(); ++index) {
      finalists[index].seconds = results::compute_median(samples[index]);
    }
    std::ranges::sort(finalists, {}, &Candidate::seconds);
  }

  void validate(const benchmarks::KernelConfig& config) {
    const backends::LaunchFunction launch = bind_(config);
    workspace_.poison_outputs();
    launch();
    workspace_.download_outputs();
    check_();
  }

  benchmarks::Workspace& workspace_;
  std::function<backends::LaunchFunction(const benchmarks::KernelConfig&)> bind_;
  std::function<void()> check_;
  std::vector<Candidate> candidates_;
  std::vector<std::string> failure_notes_;
  std::exception_ptr failure_;
};

}  // namespace

std::optional<benchmarks::KernelConfig> find_known_config(const MeasurementRequest& request,
                                                          const DeviceInfo& device) {
  std::vector<benchmarks::KernelConfig> configs = request.benchmark->configs;
  std::string name = request.kernel_config;
  if (name.empty()) {
    configs = select_configs(*request.benchmark, device);
    name = configs.size() == 1 ? benchmarks::format_config(configs.front())
                               : read_cache(make_cache_key(request, device));
  }
  const auto found = std::ranges::find(configs, name, benchmarks::format_config);
  return found == configs.end() ? std::nullopt : std::optional(*found);
}

TuningResult tune_kernel(
    const MeasurementRequest& request, benchmarks::Workspace& workspace,
    const std::function<backends::LaunchFunction(const benchmarks::KernelConfig&)>& bind,
    const std::function<void()>& check) {
  const DeviceInfo& device = workspace.get_device().get_info();
  const std::vector<benchmarks::KernelConfig> configs = select_configs(*request.benchmark, device);
  if (configs.empty()) {
    throw Unsupported(std::format("{} has no kernel for a {} on the {} backend",
                                  request.benchmark->name, results::get_kind_name(device.kind),
                                  device.backend));
  }
  log_tuning(std::format("tuning {} n={}", results::format_case_label(make_result_row(request)),
                         request.problem.n));
  const ContentionMonitor contention;
  Tuner tuner(workspace, bind, check);
  const benchmarks::KernelConfig& fastest = tuner.select_config(configs);
  // A choice made after a failure or under CPU contention may not be the fastest.
  if (tuner.get_failure_notes().empty() && !contention.is_significant()) {
    write_cache(make_cache_key(request, device), benchmarks::format_config(fastest));
  }
  return {fastest, tuner.get_failure_notes()};
}

std::string get_device_model_key(const DeviceInfo& device) {
  return std::format("{}|{}|{}|{}|{}", device.backend, device.name, device.driver,
                     device.architecture, device.compute_units);
}

}  // namespace flopworth::harness
