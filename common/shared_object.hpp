// Loads shared libraries and modules at run time.
#pragma once

#include <filesystem>
#include <string>

namespace flopworth {

// The library stays loaded until exit, because drivers and thread pools do not survive dlclose.
class SharedObject {
 public:
  // Throws Unsupported with the loader's message.
  explicit SharedObject(const std::string& name);

  template <typename Symbol>
  Symbol* find(const std::string& name) const {
    return reinterpret_cast<Symbol*>(find_address(name));
  }

 private:
  void* find_address(const std::string& name) const;

  void* handle_;
};

// Returns lib/flopworth/NAME, relative to the executable's installation prefix.
std::filesystem::path get_installed_path(const std::string& name);

// Loads lib/flopworth/NAME.so. Throws Unsupported with the reason if that fails.
SharedObject load_module(const std::string& name);

}  // namespace flopworth
