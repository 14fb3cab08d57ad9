// Turns termination signals into an exception at the next wait for a worker.
#pragma once

#include <exception>

namespace flopworth::harness {

struct Interrupted : std::exception {
  const char* what() const noexcept override { return "interrupted"; }
};

// Handles SIGINT, SIGTERM and SIGHUP.
void install_interrupt_handlers();

bool was_interrupted();
void throw_if_interrupted();

}  // namespace flopworth::harness
