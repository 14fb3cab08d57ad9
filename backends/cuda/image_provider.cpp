#include "backends/cuda/image_provider.hpp"

#include <format>

#include "common/errors.hpp"
#include "common/files.hpp"

namespace flopworth::backends::cuda {
namespace {

namespace fs = std::filesystem;

fs::path format_directory_name(int release, Target target) {
  return std::format("cuda{}-{}", release, format_target(target));
}

fs::path format_file_name(const std::string& text) {
  return std::format("{:016x}", std::hash<std::string>{}(text));
}

// Machine code runs on later minor versions of its architecture, and PTX on all later
// architectures.
fs::path find_compatible_directory(const fs::path& precompiled, const Toolkit& toolkit,
                                   Target gpu) {
  const int lowest = gpu.is_ptx ? 0 : gpu.architecture / 10 * 10;
  for (const int release : toolkit.get_releases()) {
    for (Target target = gpu; target.architecture >= lowest; --target.architecture) {
      if (fs::path directory = precompiled / format_directory_name(release, target);
          fs::exists(directory)) {
        return directory;
      }
    }
  }
  return {};
}

}  // namespace

fs::path get_image_path(int release, Target target, const std::string& text) {
  return format_directory_name(release, target) / format_file_name(text);
}

ImageProvider::ImageProvider(const Toolkit& toolkit, int architecture, const fs::path& precompiled)
    : directory_(find_compatible_directory(precompiled, toolkit, {architecture})) {
  try {
    const Compiler compiler(toolkit);
    target_ = choose_target(architecture, compiler.list_architectures());
    compiler_ = compiler;
  } catch (const Unsupported& reason) {
    compiler_error_ = reason.what();
  }
  if (directory_.empty() && !compiler_) {
    directory_ = find_compatible_directory(precompiled, toolkit, {architecture, true});
  }
  if (directory_.empty() && !compiler_) {
    throw Unsupported("no precompiled kernels match this GPU, and NVRTC is unavailable: " +
                      compiler_error_);
  }
}

std::string ImageProvider::describe_origin() const {
  if (!compiler_) {
    return "precompiled";
  }
  return (directory_.empty() ? "" : "precompiled, ") + compiler_->get_version();
}

// Precompiled code has priority, so that hosts with different toolkits run the same instructions.
std::string ImageProvider::get_image(const std::string& text) const {
  if (std::string image =
          directory_.empty() ? "" : read_if_present(directory_ / format_file_name(text));
      !image.empty()) {
    return image;
  }
  if (!compiler_) {
    throw Unsupported("the kernel for this size is not precompiled, and NVRTC is unavailable: " +
                      compiler_error_);
  }
  return compiler_->compile(text, target_).image;
}

}  // namespace flopworth::backends::cuda
