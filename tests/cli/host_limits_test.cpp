// Full disks, read-only home directories, corrupt caches and other locales, through a shell.
#include <algorithm>

#include "tests/support/shell.hpp"

namespace flopworth {
namespace {

using testing::HasSubstr;

class HostLimits : public ShellTest {
 protected:
  void expect_all_measured(std::size_t count, const std::string& name = "r.json") const {
    const results::Results results = load_valid_results(name);
    EXPECT_EQ(std::ranges::count_if(results.rows, results::is_measured), count) << err;
    EXPECT_TRUE(results.complete);
  }

  const std::string run =
      "flopworth run --quick --backend cpu,opencl --benchmark reduction --precision fp32 --n 1000 ";
};

TEST_F(HostLimits, AFullDiskCorruptsNoFileAndLosesNoResult) {
  if (run_shell("unshare -rm mount -t tmpfs none .") != 0) {
    GTEST_SKIP() << "the kernel allows no mount namespace";
  }
  // The disk holds two copies of the first few rows.
  directory.write_file("full.sh",
                       R"(mount -t tmpfs -o size=20k none disk && echo earlier >disk/other
    TMPDIR=$PWD/spare flopworth run --quick --backend cpu --level 0,1 --variant portable --n 64 -o disk/r.json
    code=$?; cp disk/r.json .; ls -A disk >listed; mv spare/flopworth-*.json whole.json; exit $code)");
  EXPECT_EQ(run_shell("mkdir disk spare; unshare -rm sh full.sh"), 1);
  EXPECT_THAT(err, HasSubstr("No space left"));
  EXPECT_THAT(err, HasSubstr("instead"));
  EXPECT_EQ(read_if_present(directory.get_path("listed")), "other\nr.json\n");
  EXPECT_FALSE(load_valid_results().complete);
  EXPECT_GT(load_valid_results().rows.size(), 0);
  EXPECT_TRUE(load_valid_results("whole.json").complete);
}

TEST_F(HostLimits, AMatrixThatExceedsTheMemoryIsRejected) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer does not start under a limit on the address space";
#endif
  directory.write_file("huge.mtx",
                       "%%MatrixMarket matrix coordinate pattern general\n268435456 9 1\n1 1\n");
  EXPECT_EQ(
      run_shell(
          "ulimit -v 2000000; flopworth run --backend cpu --benchmark spmv --matrix huge.mtx"),
      2);
  EXPECT_THAT(err, testing::AllOf(HasSubstr("huge.mtx"), HasSubstr("MiB of memory")));
}

TEST_F(HostLimits, ALimitOnFileSizeKeepsTheEarlierFile) {
  directory.write_file("r.json", "earlier");
  run_shell("(ulimit -f 1; " + run +
            "--device cpu:0 -o r.json; echo exit $?) 2>&1 | tail -n 20 | grep -e "
            "exit -e reduction");
  EXPECT_THAT(out, testing::AllOf(HasSubstr("reduction"), HasSubstr("exit 1")));
  EXPECT_EQ(read_if_present(directory.get_path("r.json.1.bak")), "earlier");
}

TEST_F(HostLimits, AReadOnlyHomeDirectoryIsTolerated) {
  // The fallback cache directory is world-writable, so it must not be used.
  ASSERT_EQ(run_shell("mkdir -m 777 flopworth-cache-$(id -u); unset XDG_CACHE_HOME; HOME=/proc "
                      "TMPDIR=$PWD " +
                      run + "-o r.json && rmdir flopworth-cache-$(id -u)"),
            0)
      << err;
  expect_all_measured(2);
}

TEST_F(HostLimits, ConcurrentRunsShareACacheAndTolerateItsCorruption) {
  const std::string cached = "XDG_CACHE_HOME=$PWD/cache " + run;
  ASSERT_EQ(run_shell("for i in 1 2 3 4; do " + cached + "-o $i.json & done; wait"), 0);
  for (const std::string name : {"1", "2", "3", "4"}) {
    expect_all_measured(2, name + ".json");
  }
  ASSERT_EQ(run_shell("for file in cache/flopworth/*; do head -c 300 /bin/sh >$file; done; " +
                      cached + "-o r.json"),
            0);
  expect_all_measured(2);
}

TEST_F(HostLimits, ACorruptFftwPlanIsRegenerated) {
  const std::string fftw =
      "XDG_CACHE_HOME=$PWD flopworth run --quick --variant fftw --n 64 -s 1 -o r.json";
  ASSERT_EQ(run_shell(fftw + " && truncate -s 100 flopworth/* && " + fftw), 0) << err;
  expect_all_measured(2);
}

TEST_F(HostLimits, AGermanLocaleChangesNoNumber) {
  ASSERT_EQ(
      run_shell(
          "localedef -i de_DE -f UTF-8 ./de_DE.UTF-8; export LOCPATH=$PWD LC_ALL=de_DE.UTF-8; "
          "locale decimal_point; " +
          run +
          "--timeout 99.5s -o r.json >table && "
          "flopworth report r.json --format csv"),
      0)
      << err;
  EXPECT_THAT(out, testing::StartsWith(",\n"));
  EXPECT_THAT(out, testing::ContainsRegex(",[0-9]+\\.[0-9]+,"));
  expect_all_measured(2);
}

}  // namespace
}  // namespace flopworth
