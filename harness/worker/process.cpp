#include "harness/worker/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <format>
#include <system_error>
#include <thread>

#include "harness/common/environment.hpp"
#include "harness/common/interrupt.hpp"

namespace flopworth::harness {
namespace {

std::string describe_exit_status(int status) {
  return WIFSIGNALED(status) ? std::format("the worker was killed by signal {} ({})",
                                           WTERMSIG(status), ::strsignal(WTERMSIG(status)))
                             : std::format("the worker exited with code {}", WEXITSTATUS(status));
}

}  // namespace

ChildProcess::ChildProcess(const std::vector<std::string>& command,
                           const std::vector<std::string>& environment) {
  const std::vector<char*> arguments = to_c_strings(command);
  const std::vector<char*> variables = to_c_strings(environment);
  std::array<int, 2> sockets{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start a worker");
  }
  // Unlike fork(), posix_spawn() is safe in a process with RDMA-registered memory. The child has
  // its own session, so Ctrl-C does not reach it.
  posix_spawnattr_t attributes{};
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  posix_spawn_file_actions_t file_actions{};
  ::posix_spawn_file_actions_init(&file_actions);
  ::posix_spawn_file_actions_adddup2(&file_actions, STDERR_FILENO, STDOUT_FILENO);
  ::fcntl(sockets[1], F_SETFD, sockets[1] == socket_descriptor ? 0 : FD_CLOEXEC);
  ::posix_spawn_file_actions_adddup2(&file_actions, sockets[1], socket_descriptor);
  const int error_number = ::posix_spawn(&pid_, arguments[0], &file_actions, &attributes,
                                         arguments.data(), variables.data());
  ::posix_spawn_file_actions_destroy(&file_actions);
  ::posix_spawnattr_destroy(&attributes);
  ::close(sockets[1]);
  socket_ = sockets[0];
  if (error_number != 0) {
    ::close(socket_);
    throw std::system_error(error_number, std::generic_category(), "cannot start a worker");
  }
}

ChildProcess::~ChildProcess() {
  // An idle child gets time to exit normally, so that drivers and sanitizers can clean up.
  if (pid_ > 0 && is_idle_) {
    ::shutdown(socket_, SHUT_WR);
    pollfd descriptor{.fd = socket_, .events = POLLIN};
    ::poll(&descriptor, 1, was_interrupted() ? 0 : 5000);
  }
  stop();
  ::close(socket_);
}

WorkerResult<std::string> ChildProcess::send_request(const std::string& line, Seconds timeout) {
  is_idle_ = false;
  const std::string request = line + "\n";
  ::send(socket_, request.data(), request.size(), MSG_NOSIGNAL);  // read() detects a failure
  const auto deadline = Clock::now() + timeout;
  std::string response;
  while (!response.ends_with('\n')) {
    throw_if_interrupted();
    pollfd descriptor{.fd = socket_, .events = POLLIN};
    const int ready =
        ::poll(&descriptor, 1, static_cast<int>(std::min(100.0, 1e3 * timeout.count())));
    if (ready > 0) {
      std::array<char, 4096> buffer{};
      const ssize_t count = ::read(socket_, buffer.data(), buffer.size());
      if (count <= 0) {
        return std::unexpected(WorkerError{results::Status::crashed, describe_exit_status(stop())});
      }
      response.append(buffer.data(), count);
    } else if (ready == 0 && Clock::now() >= deadline) {
      stop();
      return std::unexpected(
          WorkerError{results::Status::timeout,
                      std::format("no response within {:g} s (see --timeout)", timeout.count())});
    }
  }
  is_idle_ = true;
  return response;
}

int ChildProcess::stop() {
  int status = 0;
  if (pid_ > 0) {
    ::kill(-pid_, SIGKILL);
    ::kill(pid_, SIGKILL);
    // A process that is blocked inside a driver may never exit, so this wait has a timeout too.
    const auto deadline = Clock::now() + Seconds(10);
    while (::waitpid(pid_, &status, WNOHANG) == 0 && Clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    pid_ = 0;
  }
  return status;
}

}  // namespace flopworth::harness
