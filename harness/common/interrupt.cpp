#include "harness/common/interrupt.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace flopworth::harness {
namespace {

std::atomic<bool> interrupted = false;

}  // namespace

void install_interrupt_handlers() {
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup, SIGHUP stays ignored so that the run survives its terminal.
    if (std::signal(signal_number, [](int) { interrupted = true; }) == SIG_IGN &&
        signal_number == SIGHUP) {
      std::signal(signal_number, SIG_IGN);
    }
  }
  // A closed pipe (`| head`) or `ulimit -f` must not kill the process before it saves its results.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

bool was_interrupted() { return interrupted; }

void throw_if_interrupted() {
  if (interrupted) {
    throw Interrupted();
  }
}

}  // namespace flopworth::harness
