// Provides a GPU's code images, from the installed precompiled kernels or else from NVRTC.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "backends/cuda/compiler.hpp"

namespace flopworth::backends::cuda {

// Returns the path of a precompiled program, relative to lib/flopworth/kernels.
std::filesystem::path get_image_path(int release, Target target, const std::string& text);

class ImageProvider {
 public:
  // Throws Unsupported if there is neither precompiled code nor an NVRTC for `architecture`.
  ImageProvider(const Toolkit& toolkit, int architecture, const std::filesystem::path& precompiled);

  // Returns "NVRTC 13.0", "precompiled", or both.
  std::string describe_origin() const;

  // Returns the image for cuModuleLoadData. Throws Unsupported if `text` is not precompiled and
  // there is no NVRTC.
  std::string get_image(const std::string& text) const;

 private:
  std::optional<Compiler> compiler_;
  Target target_;
  std::string compiler_error_;
  std::filesystem::path directory_;  // the compatible precompiled code; empty if there is none
};

}  // namespace flopworth::backends::cuda
