// Loads the host's CUDA libraries by name, so that one build works with CUDA 12, with CUDA 13, and
// on a host that has only a driver.
#pragma once

#include <string>
#include <vector>

#include "backends/interface/device.hpp"
#include "common/shared_object.hpp"

// Looks up a function with the type and the name (after macro expansion) that its header declares.
#define FLOPWORTH_FIND(library, function) \
  (library).find<decltype(function)>(FLOPWORTH_NAME(function))
#define FLOPWORTH_NAME(function) #function

namespace flopworth::backends::cuda {

// A release is CUDA's major version. An architecture is a compute capability as 10 * major + minor.
inline constexpr int oldest_release = 12;

class Toolkit {
 public:
  Toolkit(int driver_release, int architecture);

  // The releases that both the driver and the GPU support, newest first.
  const std::vector<int>& get_releases() const { return releases_; }

  // Loads libNAME.so, such as "nvrtc" or "cublas", from the newest installed release. Throws
  // Unsupported if there is none.
  SharedObject load(const std::string& name) const;

 private:
  std::vector<int> releases_;
};

// Returns a toolkit for the release of the headers that this build was compiled with.
Toolkit get_build_toolkit();

// The interface of the CUDA backend's devices, for the library modules.
class Gpu : public Device {
 public:
  virtual const Toolkit& get_toolkit() const = 0;
  virtual int get_architecture() const = 0;
  // Makes this GPU's context the calling thread's current one, as every library call requires.
  virtual void activate_context() const = 0;
};

}  // namespace flopworth::backends::cuda
