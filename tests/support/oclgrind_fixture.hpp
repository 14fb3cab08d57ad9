// A fixture whose only OpenCL driver is Oclgrind, wrapped in the fault-injecting driver. Its tests
// need their own process, since the ICD loader reads its drivers only once.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <regex>

#define OCLGRIND_UNOPTIMISED "-cl-opt-disable -Dalways_inline=unused"

namespace flopworth {

// The start of `output`, unless it holds only the compiler's warning counts. Those cannot be turned
// off, and several ranks may interleave them.
inline std::string get_oclgrind_diagnostics(const std::string& output) {
  const std::string start = output.substr(0, 1500);
  return std::regex_match(start, std::regex("([0-9]| warnings?| generated.|\n)*")) ? "" : start;
}

class OnOclgrind : public testing::Test {
 protected:
  OnOclgrind() {
    ::setenv("OCL_ICD_VENDORS", MISBEHAVING_DRIVER, 1);
    ::setenv("OCLGRIND_LOCAL_MEM_SIZE", "49152", 1);
    ::setenv("OCLGRIND_NUM_THREADS", "1", 1);
  }
  ~OnOclgrind() override {
    for (const char* name : changed_) {
      ::unsetenv(name);
    }
  }

  // Sets an environment variable until the end of the test.
  void set_variable(const char* name, const std::string& value = "1") {
    changed_.push_back(name);
    ::setenv(name, value.c_str(), 1);
  }

 private:
  std::vector<const char*> changed_;
};

}  // namespace flopworth
