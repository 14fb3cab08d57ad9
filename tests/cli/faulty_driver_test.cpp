// `run` with a fault-injecting OpenCL driver beside PoCL.
#include <algorithm>
#include <format>

#include "tests/support/shell.hpp"

namespace flopworth {
namespace {

using testing::HasSubstr;
using testing::Not;

class FaultyDriver : public ShellTest {
 protected:
  FaultyDriver() {
    directory.write_file("drivers/a-bad.icd", MISBEHAVING_DRIVER "\n");
    std::filesystem::copy("/etc/OpenCL/vendors/pocl.icd", directory.get_path("drivers"));
  }

  // Also expects that the CPU and PoCL were measured, and stores the faulty driver's rows in
  // `rows`.
  int run_with_fault(const std::string& fault, const std::string& precision = "fp32") {
    const int code = run_shell(
        std::format("MISBEHAVE={} OCL_ICD_VENDORS=$PWD/drivers flopworth run --quick "
                    "--backend cpu,opencl --case "
                    "copy --variant portable --precision {} --n 1000 --timeout {}s -o r.json",
                    fault, precision, fault.starts_with("hang") ? 4 : 120));
    results = load_valid_results();
    EXPECT_TRUE(results.complete);
    int ok_count = 0;
    for (const results::MeasurementResult& row : results.rows) {
      if (std::ranges::find(results.devices, row.device, &DeviceInfo::id)->kind ==
          DeviceKind::gpu) {
        rows.push_back(row);
      } else {
        ok_count += row.status == results::Status::ok ? 1 : 0;
      }
    }
    EXPECT_EQ(ok_count, 2) << err;
    EXPECT_THAT(read_if_present(directory.get_path("r.json")),
                Not(HasSubstr(directory.get_path().filename())));
    return code;
  }

  results::Results results;
  std::vector<results::MeasurementResult> rows;
};

struct InjectedFault {
  std::string fault;
  results::Status status;
  std::string reason;
};

std::string get_fault_name(const testing::TestParamInfo<InjectedFault>& info) {
  std::string name = info.param.fault;
  std::ranges::replace(name, '-', '_');
  return name;
}

class DiscoveryFault : public FaultyDriver, public testing::WithParamInterface<InjectedFault> {};

TEST_P(DiscoveryFault, HidesNoOtherDevice) {
  EXPECT_EQ(run_with_fault(GetParam().fault), results::is_failure(GetParam().status) ? 1 : 0);
  EXPECT_TRUE(rows.empty());
  EXPECT_THAT(results.backends.at(1).reason, HasSubstr(GetParam().reason));
}

INSTANTIATE_TEST_SUITE_P(
    FaultyDriver, DiscoveryFault,
    testing::Values(
        InjectedFault{"crash-in-loading", results::Status::crashed,
                      "a-bad.icd: the worker was killed"},
        InjectedFault{"hang-in-discovery", results::Status::timeout, "a-bad.icd: no response"},
        InjectedFault{"crash-in-description", results::Status::crashed, "the worker was killed"},
        InjectedFault{"fail-call-12", results::Status::error, "failed with OpenCL error -5"},
        InjectedFault{"no-device", results::Status::unsupported, ""}),
    get_fault_name);

class MeasurementFault : public FaultyDriver, public testing::WithParamInterface<InjectedFault> {};

TEST_P(MeasurementFault, FailsOnlyItsOwnRow) {
  const auto& [fault, status, reason] = GetParam();
  EXPECT_EQ(run_with_fault(fault, fault == "no-fp64" ? "fp64" : "fp32"),
            results::is_failure(status) ? 1 : 0);
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0].status, status);
  EXPECT_EQ(rows[0].resident.has_value(), status == results::Status::ok);
  EXPECT_THAT(status == results::Status::ok ? rows[0].notes.at(0) : rows[0].reason,
              HasSubstr(reason));
}

INSTANTIATE_TEST_SUITE_P(
    FaultyDriver, MeasurementFault,
    testing::Values(InjectedFault{"crash-in-kernel", results::Status::crashed, "signal 6"},
                    InjectedFault{"hang-in-kernel", results::Status::timeout, "no response"},
                    InjectedFault{"idle-kernel", results::Status::wrong_result, "element 0"},
                    InjectedFault{"wrong-bit", results::Status::wrong_result, "element 500"},
                    InjectedFault{"no-fp64", results::Status::unsupported, "no FP64"},
                    InjectedFault{"clock-zero", results::Status::ok, "the host's clock"},
                    InjectedFault{"clock-reversed", results::Status::ok, "the host's clock"},
                    InjectedFault{"clock-fast", results::Status::ok, "the host's clock"},
                    InjectedFault{"clock-slow", results::Status::ok, "the host's clock"},
                    InjectedFault{"clock-absent", results::Status::ok, "the host's clock"}),
    get_fault_name);

// Both signals arrive while a worker hangs in the driver. A batch system signals every process.
TEST_F(FaultyDriver, ASignalKeepsTheCompletedRowsAndStopsTheWorker) {
  for (const std::string signal : {"-KILL $!", "-TERM $(cat hanging); sleep 0.2; kill -TERM $!"}) {
    EXPECT_EQ(
        run_shell("rm -f hanging; MISBEHAVE=hang-in-kernel OCL_ICD_VENDORS=" MISBEHAVING_DRIVER
                  " flopworth run --quick --backend cpu,opencl --benchmark reduction --n 1000 -o "
                  "r.json & while [ ! -s hanging ] && kill -0 $!; do sleep 0.05; done; kill " +
                  signal + "; wait $!"),
        signal.starts_with("-KILL") ? 137 : 1);
    results = load_valid_results();
    EXPECT_FALSE(results.complete);
    ASSERT_EQ(results.rows.size(), 2);
    EXPECT_TRUE(std::ranges::all_of(results.rows, results::is_measured));
    EXPECT_EQ(
        run_shell("timeout 10 sh -c 'while grep -qs \"^State.[^Z]\" /proc/$(cat hanging)/status; "
                  "do sleep 0.05; done'"),
        0);
  }
}

}  // namespace
}  // namespace flopworth
