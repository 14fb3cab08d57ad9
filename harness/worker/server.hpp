// The worker process, which loads drivers so that their crashes and hangs cannot affect the
// supervisor.
#pragma once

#include <string>

namespace flopworth::harness {

// The main loop of `flopworth worker BACKEND`. Returns when the supervisor closes the socket.
void run_worker_server(const std::string& backend);

}  // namespace flopworth::harness
