#include "common/shared_object.hpp"

#include <dlfcn.h>

#include <format>

#include "common/errors.hpp"

namespace flopworth {

SharedObject::SharedObject(const std::string& name)
    : handle_(::dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) {
    throw Unsupported(::dlerror());
  }
}

void* SharedObject::find_address(const std::string& name) const {
  void* address = ::dlsym(handle_, name.c_str());
  if (address == nullptr) {
    throw Unsupported("the installed library has no symbol " + name);
  }
  return address;
}

std::filesystem::path get_installed_path(const std::string& name) {
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe");
  return program.parent_path().parent_path() / "lib/flopworth" / name;
}

SharedObject load_module(const std::string& name) {
  const std::filesystem::path path = get_installed_path(name + ".so");
  if (!std::filesystem::exists(path)) {
    throw Unsupported(
        std::format("this build has no {} module; install its headers and rebuild", name));
  }
  try {
    return SharedObject(path);
  } catch (const Unsupported& error) {
    throw Unsupported(std::format("a driver or library is not installed ({})", error.what()));
  }
}

}  // namespace flopworth
