// A child process that responds to each line with a line. Every wait for it has a timeout.
#pragma once

#include <sys/types.h>

#include <expected>
#include <string>
#include <vector>

#include "harness/common/clock.hpp"
#include "results/results.hpp"

namespace flopworth::harness {

struct WorkerError {
  results::Status status = results::Status::error;
  std::string reason;
};

template <typename T>
using WorkerResult = std::expected<T, WorkerError>;

class ChildProcess {
 public:
  // The child's end of the socket. Its standard output is redirected to standard error.
  static constexpr int socket_descriptor = 3;

  ChildProcess(const std::vector<std::string>& command,
               const std::vector<std::string>& environment);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  // After an error (`crashed` or `timeout`) the child no longer exists. Throws Interrupted.
  WorkerResult<std::string> send_request(const std::string& line, Seconds timeout);

 private:
  // Kills the child's process group, and returns the child's wait status.
  int stop();

  pid_t pid_ = 0;
  int socket_ = -1;
  bool is_idle_ = false;
};

}  // namespace flopworth::harness
