#include "harness/output/recorder.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <format>
#include <system_error>
#include <utility>

#include "common/files.hpp"
#include "harness/common/logging.hpp"
#include "harness/output/provenance.hpp"
#include "results/derived_metrics.hpp"
#include "results/results_json.hpp"

namespace flopworth::harness {
namespace {

std::string make_default_file_name(std::string time) {
  std::erase_if(time, [](char c) { return c == '-' || c == ':'; });
  // The process id separates runs that start in the same second.
  return std::format("flopworth-{}-{}-{}.json", get_host_name(), time, ::getpid());
}

}  // namespace

Recorder::Recorder(const RunOptions& options, OutputCallbacks callbacks)
    : results(make_empty_results(options.command_line)),
      callbacks_(std::move(callbacks)),
      output_path_(options.output.empty() ? make_default_file_name(results.start_time)
                                          : options.output),
      resumed_path_(options.resume) {
  // An MPI job redirects standard output to standard error, so these paths would name the wrong
  // file.
  if (output_path_ == "/dev/stdout" || output_path_ == "/dev/fd/1" ||
      output_path_ == "/proc/self/fd/1") {
    output_path_ = "-";
  }
}

void Recorder::add_absent_devices(const std::string& host, const std::vector<std::string>& ids) {
  for (const std::string& id : ids) {
    absent_device_messages_.push_back(std::format("{} is absent from host {}", id, host));
  }
}

void Recorder::lock_output() {
  require_writable(output_path_);
  if (output_lock_ || is_stream(output_path_)) {
    return;
  }
  callbacks_.validate_path(output_path_);
  output_lock_.emplace(output_path_);
  if (std::error_code error; std::filesystem::equivalent(output_path_, resumed_path_, error)) {
    return;
  }
  if (const std::filesystem::path backup = output_lock_->create_backup(); !backup.empty()) {
    log_message(
        std::format("the earlier {} is kept as {}", output_path_, backup.filename().string()));
    try {
      write_file(output_path_, results::serialize_results(results));
    } catch (const std::system_error&) {
      std::filesystem::remove(std::filesystem::canonical(output_path_));
    }
  }
}

void Recorder::restore_output() {
  if (output_lock_ && results.rows.empty() && output_lock_->restore_backup()) {
    log_message(std::format("the earlier {} is restored", output_path_));
  }
}

void Recorder::continue_from(const results::Results& earlier) {
  results.resume_command_lines = earlier.resume_command_lines;
  results.resume_command_lines.push_back(std::exchange(results.command_line, earlier.command_line));
  results.start_time = earlier.start_time;
  results.rows = earlier.rows;
  earlier_seconds_ = earlier.elapsed_seconds;
}

void Recorder::save() {
  const Clock::time_point now = Clock::now();
  if (is_stream(output_path_) || now < next_save_ || results.rows.empty()) {
    return;
  }
  results.elapsed_seconds = earlier_seconds_ + Seconds(now - start_).count();
  try {
    write_file(output_path_, results::serialize_results(results::derive_metrics(results)));
  } catch (const std::system_error& error) {
    if (!std::exchange(has_reported_write_error_, true)) {
      log_message(error.what());
    }
  }
  if (const Clock::duration elapsed = Clock::now() - now; elapsed > Seconds(0.1)) {
    next_save_ = now + 10 * elapsed;
  }
}

bool Recorder::write_final_results() const {
  const std::string text = results::serialize_results(results);
  for (const std::string& path :
       {output_path_,
        (get_temporary_directory() / make_default_file_name(results.start_time)).string()}) {
    try {
      write_file(path, text);
      if (path != output_path_) {
        log_message("the results are in " + path + " instead");
      }
      return path == output_path_;
    } catch (const std::system_error& error) {
      log_message(error.what());
    }
  }
  return false;
}

ExitCode Recorder::finalize() {
  if (results.rows.empty()) {
    output_lock_.reset();
    return results.complete ? ExitCode::nothing_measured : ExitCode::check_failed;
  }
  results.elapsed_seconds = earlier_seconds_ + get_seconds_since(start_);
  results = results::derive_metrics(std::move(results));
  if (results.complete && !absent_device_messages_.empty()) {
    results.complete = false;
    log_message(results.reason = format_truncated_list(absent_device_messages_));
  }
  // The file is written before the table, since a launcher kills a failed job within about a
  // second.
  const bool is_written = write_final_results();
  output_lock_.reset();  // the watchdog ends a job without running destructors
  callbacks_.print_results(results, output_path_ == "-" ? stderr : stdout);
  std::fflush(stdout);
  if (is_written && !is_stream(output_path_)) {
    log_message("results are in " + output_path_);
  }
  for (const std::string& failure : probe_failures) {
    log_message("not measured because its probe failed: " + failure);
  }
  if (!is_written || !results.complete ||
      std::ranges::any_of(results.rows, results::is_failure, &results::MeasurementResult::status)) {
    return ExitCode::check_failed;
  }
  if (!std::ranges::contains(results.rows, results::Status::ok,
                             &results::MeasurementResult::status)) {
    log_message("nothing could be measured: every selected case is unsupported");
    return ExitCode::nothing_measured;
  }
  return probe_failures.empty() ? ExitCode::success : ExitCode::check_failed;
}

}  // namespace flopworth::harness
