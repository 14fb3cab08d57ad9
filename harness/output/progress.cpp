#include "harness/output/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <format>

#include "results/formatting.hpp"

namespace flopworth::harness {
namespace {

constexpr const char* clear_line = "\r\x1b[K";

// A line that wraps cannot be rewritten.
std::size_t get_terminal_width() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

// Unlike std::print, this does not throw if the terminal has closed.
void write_to_stderr(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

ProgressReporter::ProgressReporter(std::size_t steps_per_round, int round_count, bool is_enabled)
    : is_enabled_(is_enabled),
      is_terminal_(is_enabled && ::isatty(STDERR_FILENO) != 0),
      steps_per_round_(steps_per_round),
      step_count_(steps_per_round * round_count) {}

ProgressReporter::~ProgressReporter() { write_to_stderr(is_terminal_ ? clear_line : ""); }

void ProgressReporter::begin_step(const results::MeasurementResult& step) {
  const std::size_t completed_count = started_count_++;
  const std::string stage =
      std::format("measuring {}, round {} of {}", step.device,
                  completed_count / steps_per_round_ + 1, step_count_ / steps_per_round_);
  start_times_.push_back(Clock::now());
  if (is_terminal_) {
    const std::string remaining =
        start_times_.size() < 4 ? ""
                                : std::format(", about {:.0f} s left", estimate_seconds_left());
    const std::string line =
        std::format("[{}/{}{}] {} {} {} n={}", completed_count + 1, step_count_, remaining,
                    step.device, results::format_case_label(step), step.variant, step.n);
    write_to_stderr(clear_line + line.substr(0, get_terminal_width() - 1));
  } else if (is_enabled_ && stage != stage_) {
    print_message(stage);
  }
  stage_ = stage;
}

void ProgressReporter::report_failure(const results::MeasurementResult& row) const {
  if (results::is_failure(row.status)) {
    print_message(std::format("{} {} {} {}: {}: {}", row.host, row.device,
                              results::format_case_label(row), row.variant,
                              results::get_status_name(row.status), row.reason));
  }
}

void ProgressReporter::print_message(const std::string& message) const {
  write_to_stderr(std::format("{}{}\n", is_terminal_ ? clear_line : "", make_printable(message)));
}

// Averages over at most one round of steps, so that the first round's compile time drops out.
double ProgressReporter::estimate_seconds_left() const {
  const std::size_t completed_count = start_times_.size() - 1;
  const std::size_t window = std::min(completed_count, steps_per_round_);
  const Seconds elapsed = start_times_[completed_count] - start_times_[completed_count - window];
  return elapsed.count() / static_cast<double>(window) *
         static_cast<double>(step_count_ + 1 - started_count_);
}

}  // namespace flopworth::harness
