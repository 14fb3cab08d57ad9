// The table of performance targets that flopworth-gpu-check prints, from synthetic rows.
#include "tests/support/shell.hpp"

namespace flopworth {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class GpuTargets : public ShellTest {
 protected:
  int evaluate_targets(const std::string& rows, const std::string& options = "") {
    directory.write_file("rows.csv",
                         "file,device,device_name,benchmark,case,precision,variant,n,status,median,"
                         "fraction_of_clock_peak\n" +
                             rows);
    return run_shell("awk -v is_judged=1 " + options +
                     " -f '" FLOPWORTH_SOURCE_DIR "/scripts/gpu-targets.awk' rows.csv");
  }

  static std::string format_row(const std::string& kernel, const std::string& rest,
                                const std::string& file = "run.json") {
    return file + ",cuda:0,\"A, B\"," + kernel + "," + rest + "\n";
  }

  const std::string cub_scan = format_row("scan,sum,fp32,cub", "1,ok,1000,");
};

TEST_F(GpuTargets, AMissFailsAndIsNamed) {
  EXPECT_EQ(evaluate_targets(cub_scan + format_row("scan,sum,fp32,portable", "1,ok,1051,")), 0);
  EXPECT_THAT(out, HasSubstr("1 targets met, 0 missed"));
  EXPECT_EQ(evaluate_targets(cub_scan + format_row("scan,sum,fp32,portable", "1,ok,1049,")), 1);
  EXPECT_THAT(out, ContainsRegex("scan sum fp32 +1049 +cub +1000 +1.049 +1.05 +MISSED"));
}

TEST_F(GpuTargets, AMissingRowIsNeverMet) {
  EXPECT_EQ(
      evaluate_targets(cub_scan + format_row("scan,sum,fp32,portable", "1,wrong_result,2000,")), 0);
  EXPECT_THAT(out, ContainsRegex("scan sum fp32 +cub +1.05 +not measured"));
  EXPECT_THAT(out, HasSubstr("0 targets met"));
  EXPECT_EQ(evaluate_targets(""), 1);
}

TEST_F(GpuTargets, TheStencilIsComparedInBytesAndThePeakWithItsClock) {
  EXPECT_EQ(evaluate_targets(format_row("memory-bandwidth,copy,fp64,driver", "1,ok,1600,") +
                             format_row("stencil,nine-point,fp64,portable", "1,ok,1100,") +
                             format_row("peak-flops,fma,fp32,portable", "1,ok,900,0.9")),
            1);
  EXPECT_THAT(out, ContainsRegex("stencil fp64, GB/s +1600 [^\n]* 1.000 +0.9 +met"));
  EXPECT_THAT(out, ContainsRegex("peak-flops fp32 +900 [^\n]* 1000 +0.900 +0.97 +MISSED"));
}

TEST_F(GpuTargets, ShocIsComparedWithTheBestVariantAtItsOwnSizes) {
  std::string rows = cub_scan;
  for (const std::string benchmark : {"scan", "sort", "stencil", "md", "spmv"}) {
    rows += format_row(benchmark + ",x,fp32,portable", "1,ok,2,", "a/shoc-sizes.json");
  }
  rows += format_row("sort,x,fp32,cub", "1,ok,64,", "a/shoc-sizes.json");
  EXPECT_EQ(evaluate_targets(rows, "-v 'shoc_rates=scan=1 sort=1 stencil=1 md=1 spmv=1'"), 0);
  EXPECT_THAT(out, ContainsRegex("geometric mean over SHOC [^\n]* 4.000 +2 +met"));
}

}  // namespace
}  // namespace flopworth
