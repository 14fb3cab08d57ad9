// Names an Arm CPU, for which /proc/cpuinfo has no `model name`.
#pragma once

#include <filesystem>
#include <string>

namespace flopworth::backends {

// Returns the product name if it is known, else the core's name, and "" on other architectures.
// `root` is the directory that contains proc/ and sys/.
std::string read_arm_cpu_name(const std::filesystem::path& root = "/");

}  // namespace flopworth::backends
