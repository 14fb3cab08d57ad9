// The handling of files at output paths, and of launcher and OpenMP variables.
#include "harness/output/output_lock.hpp"
#include "tests/support/shell.hpp"

namespace flopworth {
namespace {

using testing::HasSubstr;
using testing::Not;

class Outputs : public ShellTest {
 protected:
  std::string read_text(const std::string& name) const {
    return read_if_present(directory.get_path(name));
  }

  const std::string run = "flopworth run --quick --backend cpu --benchmark reduction --n 1000 ";
  const std::string burn = "flopworth burn --memory 0.5% --n 128 --backend cpu ";
};

TEST_F(Outputs, ARerunKeepsEachEarlierFileAndItsPermissions) {
  ASSERT_EQ(run_shell(run + "-o r.json && chmod 600 r.json"), 0) << err;
  const std::string first = read_text("r.json");
  ASSERT_EQ(run_shell(run + "-o r.json && " + run + "-o r.json && stat -c %a r.json && ls -A"), 0);
  EXPECT_THAT(err, HasSubstr("kept as r.json.2.bak"));
  EXPECT_THAT(out, testing::EndsWith("600\nerr\nout\nr.json\nr.json.1.bak\nr.json.2.bak\n"));
  EXPECT_EQ(read_text("r.json.1.bak"), first);
  EXPECT_TRUE(load_valid_results().complete);
}

TEST_F(Outputs, ASecondWriterIsRejected) {
  const harness::OutputLock claim(directory.get_path("r.json"));
  for (const std::string& command : {run, burn}) {
    EXPECT_EQ(run_shell(command + "-o ./r.json"), 2);
    EXPECT_THAT(err, HasSubstr("another flopworth process is writing"));
  }
}

TEST_F(Outputs, NoReportReplacesAUsersFile) {
  ASSERT_EQ(
      run_shell(run + "-o r.json && cp r.json other && flopworth decide --init && cp study.toml "
                      "plan && cp quotes.csv prices && cksum other plan prices >sums"),
      0);
  for (const char* command : {"report r.json -o", "accept --reference r.json r.json --junit",
                              "compare r.json r.json -o", "decide study.toml --html"}) {
    for (const char* target : {"other", "plan", "prices"}) {
      EXPECT_EQ(run_shell(std::format("flopworth {} {}", command, target)), 2) << command << target;
      EXPECT_THAT(err, HasSubstr("would replace"));
    }
  }
  EXPECT_EQ(run_shell(run + "-o prices"), 2);
  EXPECT_EQ(run_shell("cksum other plan prices | cmp - sums"), 0);
}

TEST_F(Outputs, AReportReplacesAnEarlierReportAndNamesNoDirectory) {
  ASSERT_EQ(run_shell("mkdir secret && cd secret && " + run +
                      "-o r.json && flopworth decide --init && cp r.json unquoted.json && printf "
                      "'option,price,results,colour\\na,100,r.json,red\\n' >q.csv"),
            0);
  for (const char* format : {"json", "csv", "html", "md", "txt"}) {
    const std::string report = std::format(
        "flopworth report $PWD/secret/*.json --quotes $PWD/secret/q.csv -o report.{}", format);
    EXPECT_EQ(run_shell(std::format("{0} && {0}", report)), 0) << err;
    EXPECT_THAT(read_text(std::format("report.{}", format)), Not(HasSubstr("secret"))) << format;
  }
}

TEST_F(Outputs, AnInterruptedBurnLeavesNoEarlierPass) {
  ASSERT_EQ(run_shell(burn + "--duration 100ms -o r.json"), 0) << err;
  run_shell(burn +
            "--duration 5m -o r.json 2>log & until grep -qs filling log; do sleep 0.02; done; "
            "kill -KILL $!");
  EXPECT_FALSE(load_valid_results().complete);
  EXPECT_TRUE(load_valid_results("r.json.1.bak").complete);
}

TEST_F(Outputs, ANamedDeviceThatIsAbsentFails) {
  for (const char* command : {"burn --memory 0.5% --n 128 --duration 100ms --device cpu:0,cuda:99",
                              "burn --memory 0.5% --n 128 --duration 100ms --backend cpu,cuda",
                              "run --quick --benchmark reduction --n 1000 --device cpu:0,cuda:0",
                              "run --quick --benchmark reduction --n 1000 --device cpu:0,cpu:1"}) {
    EXPECT_EQ(run_shell(std::format("CUDA_VISIBLE_DEVICES= flopworth {} -o r.json", command)), 1);
    EXPECT_FALSE(load_valid_results().complete);
    EXPECT_THAT(load_valid_results().reason, HasSubstr("is absent from host"));
  }
}

TEST_F(Outputs, RunUnderALauncherPointsToCluster) {
  EXPECT_EQ(run_shell("OMPI_COMM_WORLD_SIZE=2 " + run + "-o r.json"), 0);
  EXPECT_THAT(err, HasSubstr("flopworth cluster"));
}

TEST_F(Outputs, OpenmpVariablesDoNotChangeTheAffinity) {
  ASSERT_EQ(run_shell(run + "-o r.json"), 0);
  const std::string expected = load_valid_results().hosts.at(0).affinity;
  const int first = std::stoi(expected);
  for (const std::string& variable :
       {std::format("GOMP_CPU_AFFINITY={}", first), std::format("OMP_PLACES={{{}}}", first)}) {
    ASSERT_EQ(run_shell(std::format("{} {} -o r.json", variable, run)), 0);
    EXPECT_EQ(load_valid_results().hosts.at(0).affinity, expected) << variable;
  }
}

TEST_F(Outputs, AConfigTunedUnderContentionIsNotCached) {
  run_shell(
      "cpu=$(sed -n 's/^Cpus_allowed_list:[^0-9]*\\([0-9]*\\).*/\\1/p' /proc/self/status); "
      "timeout 60 taskset -c $cpu sh -c 'while :; do :; done' & XDG_CACHE_HOME=$PWD/cache "
      "taskset -c $cpu " +
      run + "--precision fp32 --variant portable -o r.json; kill $!");
  if (!results::is_contended(load_valid_results().rows.at(0))) {
    GTEST_SKIP() << "the kernel does not count the time spent waiting for a core";
  }
  EXPECT_EQ(run_shell("grep -rs STREAMS cache"), 1) << out;
}

}  // namespace
}  // namespace flopworth
