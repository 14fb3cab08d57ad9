// The OpenCL backend with a driver that fails its Nth call, for every N.
#include <gmock/gmock.h>

#include <set>

#include "harness/measurement/measure.hpp"
#include "tests/harness/requests.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/oclgrind_fixture.hpp"

namespace flopworth {
namespace {

class FailingCall : public OnOclgrind {
 protected:
  // Returns the names of the calls whose failure did not make `work` throw.
  std::set<std::string> find_tolerated_failures(const std::function<void()>& work) {
    std::set<std::string> tolerated;
    for (int call = 1;; ++call) {
      set_variable("FAILED_CALL", "");
      set_variable("MISBEHAVE", "fail-call-" + std::to_string(call));
      try {
        work();
        if (std::string_view(std::getenv("FAILED_CALL")).empty()) {
          EXPECT_GT(call, 15);
          return tolerated;
        }
        tolerated.insert(std::getenv("FAILED_CALL"));
      } catch (const std::exception& error) {
        EXPECT_EQ(harness::classify_exception(error), results::Status::error) << error.what();
        EXPECT_THAT(error.what(), testing::HasSubstr(std::getenv("FAILED_CALL")));
      }
    }
  }
};

TEST_F(FailingCall, IsDetectedWhenOpeningAGpuAndTransferring) {
  open_first_device("opencl");  // the ICD loader enumerates devices once
  const auto move_data = [] {
    const auto device = open_first_device("opencl");
    const backends::HostMemory pinned = device->allocate_pinned(64);
    const backends::Buffer first = device->allocate(64);
    const backends::Buffer second = device->allocate(64);
    device->upload(first, pinned);
    device->enqueue_on_stream(0, [&] { device->download(pinned, second); });
    device->synchronize();
    device->copy(second, 0, first, 0, 64);
  };
  EXPECT_THAT(find_tolerated_failures(move_data),
              testing::IsSubsetOf({"clEnqueueUnmapMemObject", "clFinish"}));
}

// The host clock replaces a failed device clock, and a call after validation cannot affect the
// result.
TEST_F(FailingCall, FailsTheMeasurementExceptInClockReadsAndCleanup) {
  set_variable("MISBEHAVE", "be-a-cpu");  // skips the GPU warm-up's thousands of calls
  const auto device = open_first_device("opencl");
  harness::MeasurementRequest request = make_test_request("stencil", 1);
  request.kernel_config = benchmarks::format_config(request.benchmark->configs.back());
  EXPECT_THAT(find_tolerated_failures([&] { harness::measure_benchmark(*device, request); }),
              testing::IsSubsetOf({"clGetEventProfilingInfo", "clFinish"}));
}

}  // namespace
}  // namespace flopworth
