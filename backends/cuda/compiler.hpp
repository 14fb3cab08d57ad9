// Compiles kernels with NVRTC, which needs neither a GPU nor a driver.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "backends/cuda/toolkit.hpp"

namespace flopworth::backends::cuda {

struct Target {
  int architecture = 0;
  bool is_ptx = false;  // PTX, which the driver compiles, instead of machine code
};

// Returns a name such as "sm_90" or "compute_90".
std::string format_target(Target target);

// Selects machine code if `supported` contains `architecture`, because a driver rejects PTX from a
// newer toolkit; otherwise PTX for the nearest older one. Throws Unsupported if there is none.
Target choose_target(int architecture, std::span<const int> supported);

std::string assemble_program_text(const KernelCall& call);

struct CompiledProgram {
  std::string image;  // for cuModuleLoadData
  std::string log;    // each kernel's register count and spills
};

class Compiler {
 public:
  // Throws Unsupported where NVRTC is not installed.
  explicit Compiler(const Toolkit& toolkit) : nvrtc_(toolkit.load("nvrtc")) {}

  // Sorted in ascending order.
  std::vector<int> list_architectures() const;
  int get_release() const;
  std::string get_version() const;

  // Throws std::runtime_error with the compiler's log if `text` does not compile.
  CompiledProgram compile(const std::string& text, Target target) const;

 private:
  SharedObject nvrtc_;
};

}  // namespace flopworth::backends::cuda
