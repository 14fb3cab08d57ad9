// Loads Intel's MKL, which implements both the CBLAS and the FFTW interface.
#pragma once

#include <array>
#include <cstdlib>
#include <string>

#include "common/errors.hpp"
#include "common/shared_object.hpp"

namespace flopworth::backends {

inline SharedObject load_mkl() {
  // MKL must use our pinned OpenMP threads and 32-bit integers.
  ::setenv("MKL_THREADING_LAYER", "GNU", 1);
  ::setenv("MKL_INTERFACE_LAYER", "LP64", 1);
  ::setenv("MKL_DYNAMIC", "FALSE", 1);
  return SharedObject("libmkl_rt.so");
}

inline std::string get_mkl_version(const SharedObject& mkl) {
  std::array<char, 256> text{};
  mkl.find<void(char*, int)>("MKL_Get_Version_String")(text.data(), text.size() - 1);
  return text.data();
}

}  // namespace flopworth::backends
