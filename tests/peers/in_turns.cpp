// For scripts/compare-peers: measures two checked benchmarks in short alternating samples, and
// prints both rates for each round.
// Arguments: ROUNDS, then twice 'DEVICE BENCHMARK CASE PRECISION VARIANT [N [SIZE_CLASS]]'

#include <iostream>
#include <print>
#include <sstream>
#include <utility>

#include "backends/host/topology.hpp"
#include "backends/modules.hpp"
#include "harness/measurement/prepared_benchmark.hpp"
#include "harness/measurement/sampling.hpp"
#include "harness/planning/plan.hpp"

namespace flopworth {
namespace {

class Contender {
 public:
  explicit Contender(const std::string& description) {
    std::istringstream fields(description);
    std::string id;
    harness::Selection selection{
        .benchmarks = {""}, .cases = {""}, .variants = {""}, .precisions = {""}};
    fields >> id >> selection.benchmarks[0] >> selection.cases[0] >> selection.precisions[0] >>
        selection.variants[0] >> selection.n >> selection.size_class;
    device_ = backends::open_device(id);
    const std::string variant = std::exchange(selection.variants[0], benchmarks::portable_variant);
    harness::MeasurementRequest request =
        harness::make_plan(harness::resolve_selection(selection), backends::describe_host(),
                           {&device_->get_info(), 1})
            .at(0)
            .request;
    request.variant = variant;  // at the portable variant's size
    prepared_ = std::make_unique<harness::PreparedBenchmark>(*device_, request);
    harness::time_first_launch(*device_, prepared_->get_launch());
    iteration_count_ = harness::calibrate_iteration_count(*device_, prepared_->get_launch(), 0.02);
    prepared_->get_workspace().poison_outputs();
    measure_rate();
    prepared_->get_workspace().download_outputs();
    prepared_->check_outputs();
    work_in_unit_ = get_work_in_unit(request.benchmark->unit, prepared_->get_work());
  }

  // A warm-up evicts the other contender's data, and lets its spinning threads go to sleep.
  double measure_rate() {
    const backends::LaunchFunction& launch = prepared_->get_launch();
    harness::take_samples(*device_, launch, divide_round_up(iteration_count_, 2), 1);
    return work_in_unit_ /
           harness::take_samples(*device_, launch, iteration_count_, 1).host_seconds.at(0);
  }

 private:
  std::shared_ptr<backends::Device> device_;
  std::unique_ptr<harness::PreparedBenchmark> prepared_;
  double work_in_unit_ = 0;
  std::uint64_t iteration_count_ = 0;
};

}  // namespace
}  // namespace flopworth

int main(int argument_count, char** arguments) try {
  if (argument_count != 4) {
    return 2;
  }

  flopworth::Contender ours(arguments[2]);
  flopworth::Contender theirs(arguments[3]);
  for (int round = std::stoi(arguments[1]); round > 0; --round) {
    const bool leads = round % 2 == 0;
    const double first = (leads ? ours : theirs).measure_rate();
    const double second = (leads ? theirs : ours).measure_rate();
    std::print("{} {}\n", leads ? first : second, leads ? second : first);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
