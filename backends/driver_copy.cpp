// Exposes the driver's device-to-device copy as a library, the baseline for the streaming kernels.
#include "backends/interface/library.hpp"

namespace flopworth::backends {
namespace {

class DriverCopy final : public OperationLibrary<BufferCopy> {
 public:
  explicit DriverCopy(Device& device) : device_(device) {}

  std::string get_version() const override { return device_.get_info().driver; }

  LaunchFunction bind(const BufferCopy& copy) override {
    return [this, copy] { device_.copy(copy.to, 0, copy.from, 0, copy.to.size_bytes); };
  }

 private:
  Device& device_;
};

}  // namespace

Library* flopworth_open_library(Device& device, const std::string& /*variant*/) {
  return new DriverCopy(device);
}

}  // namespace flopworth::backends
