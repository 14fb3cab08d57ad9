// Sub-devices, copies between devices, size sweeps and --matrix, on several devices.
#include <algorithm>

#include "tests/support/shell.hpp"

namespace flopworth {
namespace {

using testing::HasSubstr;
using testing::Not;

class MultiDevice : public ShellTest {
 protected:
  const std::string run = "flopworth run --quick --precision fp32 -o r.json ";
};

TEST_F(MultiDevice, SubDevicesAreListedButMeasuredOnlyByName) {
  const std::string two_units = "export POCL_MAX_PTHREAD_COUNT=2; ";
  ASSERT_EQ(run_shell(two_units + "flopworth devices --json"), 0);
  EXPECT_THAT(out, testing::AllOf(HasSubstr(R"("id": "opencl:0.1")"),
                                  HasSubstr(R"("part_of": "opencl:0")")));
  ASSERT_EQ(run_shell(two_units + run + "--backend opencl --benchmark reduction --n 4099"), 0)
      << err;
  EXPECT_THAT(out, Not(HasSubstr("opencl:0.")));
  ASSERT_EQ(run_shell(two_units + run + "--device opencl:0.1 --benchmark reduction --n 4099"), 0)
      << err;
  EXPECT_THAT(out, HasSubstr("1 compute unit, part of opencl:0"));
  EXPECT_EQ(load_valid_results().rows.size(), 1);
  EXPECT_EQ(run_shell(two_units + run + "--device opencl:0.2"), 2);
}

TEST_F(MultiDevice, EachSendsToTheOther) {
  ASSERT_EQ(run_shell("POCL_DEVICES='basic pthread' " + run +
                      "--backend opencl --case device-to-device --n 4099"),
            0)
      << err;
  const results::Results results = load_valid_results();
  ASSERT_EQ(results.rows.size(), 2);
  EXPECT_EQ(results.rows[0].case_name, "device-to-device:opencl:1");
  EXPECT_EQ(results.rows[1].case_name, "device-to-device:opencl:0");
}

TEST_F(MultiDevice, ASweepHasTheSameSizesOnBothAndIsPlotted) {
  ASSERT_EQ(
      run_shell(run + "--backend cpu,opencl --sweep --benchmark gemm --variant portable -s 1"), 0)
      << err;
  EXPECT_THAT(out, HasSubstr("ahead of the CPU"));
  const results::Results results = load_valid_results();
  std::vector<std::uint64_t> sizes;
  std::ranges::transform(results.rows, std::back_inserter(sizes), &results::MeasurementResult::n);
  EXPECT_THAT(sizes, testing::ElementsAre(32, 64, 128, 256, 32, 64, 128, 256));
  EXPECT_EQ(results.summaries.at(0).crossovers.at(0).largest_n, 256);
  ASSERT_EQ(run_shell("flopworth report r.json --format html"), 0) << err;
  EXPECT_THAT(out, HasSubstr("Rates by problem size"));
  EXPECT_EQ(run_shell(run + "--sweep --n 64"), 2);
  EXPECT_EQ(run_shell(run + "--sweep --benchmark launch-latency"), 2);
}

TEST_F(MultiDevice, TheMatrixIsRecordedWithoutItsDirectory) {
  directory.write_file("private/web.mtx",
                       "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n1 1\n3 1\n");
  const std::string matrix = " --matrix " + directory.get_path("private/web.mtx").string();
  ASSERT_EQ(run_shell(run + "--backend cpu,opencl --benchmark spmv" + matrix), 0) << err;
  for (const results::MeasurementResult& row : load_valid_results().rows) {
    EXPECT_THAT(row.case_name, testing::StartsWith("csr:web.mtx#"));
    EXPECT_EQ(row.work.flops, 6);
  }
  EXPECT_EQ(run_shell("flopworth run --resume r.json --case sliced"), 2);
  EXPECT_THAT(err, HasSubstr("give --matrix again"));
  EXPECT_EQ(run_shell("flopworth run --resume r.json --benchmark spmv --case sliced --backend cpu" +
                      matrix),
            0)
      << err;
  EXPECT_THAT(read_if_present(directory.get_path("r.json")),
              testing::AllOf(HasSubstr("sliced:web.mtx#"), Not(HasSubstr("private"))));
  EXPECT_EQ(run_shell(run + "--benchmark gemm" + matrix), 2);
  EXPECT_EQ(run_shell(run + "--benchmark spmv --matrix absent.mtx"), 2);
  EXPECT_THAT(err, HasSubstr("absent.mtx: not a readable regular file"));
}

}  // namespace
}  // namespace flopworth
