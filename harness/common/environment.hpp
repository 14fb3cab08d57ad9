// Removes thread-count variables from the environment of a measuring process. Sites often set
// OMP_NUM_THREADS=1 for MPI codes, which would make one core's result pass for the node's. The
// affinity mask sets the thread count instead.
#pragma once

#include <string>
#include <vector>

namespace flopworth::harness {

// Returns this process's environment without those variables.
std::vector<std::string> get_measurement_environment();

// Re-executes the program if any of those variables is set, because libraries read them at load
// time.
void restart_without_thread_settings(const std::vector<std::string>& command_line);

// Returns a null-terminated array for exec. The pointers refer into `strings`.
std::vector<char*> to_c_strings(const std::vector<std::string>& strings);

}  // namespace flopworth::harness
