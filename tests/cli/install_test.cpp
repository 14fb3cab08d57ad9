// The tree that `cmake --install` creates, relocated and used from another directory.
#include <algorithm>

#include "tests/support/shell.hpp"

namespace flopworth {
namespace {

using testing::HasSubstr;
using testing::Not;

class Installed : public ShellTest {
 protected:
  void SetUp() override {
    ASSERT_EQ(run_shell("'" CMAKE_PROGRAM "' --install '" BUILD_DIRECTORY
                        "' --prefix first && mv first 'a b'"),
              0)
        << err;
  }

  int run_installed(const std::string& script) {
    return run_shell("top=\"$PWD/a b\"; PATH=$top/bin:$PATH; " + script);
  }
};

TEST_F(Installed, UsesItsOwnModulesAndContainsNoTestFiles) {
  const std::string run =
      "flopworth run --quick --backend cpu --benchmark reduction --n 9 -o r.json";
  EXPECT_EQ(run_installed("ln -s \"$top/bin/flopworth\" link && ./link devices && " + run), 0)
      << err;
  EXPECT_EQ(run_installed("rm \"$top/lib/flopworth/cpu.so\" && " + run), 3);
  ASSERT_EQ(run_installed("ls \"$top/bin\"; grep -rl 'Simulated GPU' \"$top/lib\"; true"), 0);
  EXPECT_EQ(out, "flopworth\nflopworth-gpu-check\n");
}

TEST_F(Installed, DecidesAnExampleStudy) {
  EXPECT_EQ(
      run_installed("flopworth decide \"$top/share/doc/flopworth/examples/budget/study.toml\""), 0)
      << err;
}

TEST_F(Installed, TheManualPageHasEveryOptionAndValidMarkup) {
  ASSERT_EQ(
      run_installed(
          "for c in run cluster burn decide report accept compare import; do flopworth $c "
          "--help; done | grep -oE -e '--[a-z-]+' | sort -u >options; "
          "groff -man -ww -Tascii -P-cbou -rHY=0 \"$top/share/man/man1/flopworth.1\" >page; "
          "wc -l <options; for o in $(cat options); do grep -qe $o page || echo lacks $o; done"),
      0);
  EXPECT_GT(std::stoi(out), 20);
  EXPECT_THAT(out, Not(HasSubstr("lacks")));
  EXPECT_EQ(err, "");
}

TEST_F(Installed, TheShellCompletesCommandsOptionsAndLists) {
  directory.write_file("complete.sh", R"(source "a b/share/bash-completion/completions/flopworth"
    COMP_WORDS=(flopworth "$@") COMP_CWORD=$#; _flopworth; echo "${COMPREPLY[*]}")");
  for (const auto& [arguments, expected_completions] :
       std::vector<std::pair<std::string, std::string>>{{"de", "devices decide"},
                                                        {"run --res", "--resume"},
                                                        {"burn --res", ""},
                                                        {"run --benchmark fft,ge", "fft,gemm"},
                                                        {"report ''", ""}}) {
    EXPECT_EQ(run_shell("bash complete.sh " + arguments), 0);
    EXPECT_EQ(out, expected_completions + "\n");
  }
}

#ifdef FAULTY_MPI
TEST_F(Installed, TheDocumentedCommandRebuildsTheMpiModule) {
  ASSERT_EQ(
      run_installed("cd \"$top\" && rm lib/flopworth/mpi.so && "
                    "sed -n '/^mpicxx/,/[^\\\\]$/p' share/doc/flopworth/docs/installing.md | sh && "
                    "mpirun --allow-run-as-root --oversubscribe -np 2 flopworth cluster --quick "
                    "--backend cpu --benchmark mpi-latency -o ../r.json"),
      0)
      << err;
  EXPECT_EQ(load_valid_results().ranks.size(), 2);
}
#endif

#ifdef CUDA_MOCK_DIRECTORY
// The run can find only the real NVRTC, which does not work with the mock driver.
TEST_F(Installed, PrecompiledKernelsRunWithoutNvrtc) {
  const std::string run = "mkdir -p driver; cp '" CUDA_MOCK_DIRECTORY
                          "/libcuda.so.1' driver; CUDA_VISIBLE_DEVICES=0 "
                          "LD_LIBRARY_PATH=driver flopworth run --quick --backend cuda --benchmark "
                          "stencil --n 70 -o r.json";
  EXPECT_EQ(run_installed(run), 1);
  ASSERT_EQ(run_installed("LD_LIBRARY_PATH='" CUDA_MOCK_DIRECTORY
                          "' precompile \"$top/lib/flopworth/kernels\" "
                          "stencil && " +
                          run),
            0)
      << err;
  EXPECT_THAT(load_valid_results().devices.at(0).driver, HasSubstr("precompiled"));
}

TEST_F(Installed, TheGpuCheckComparesKernelsWithLibraries) {
  const std::string check =
      "OPENBLAS_NUM_THREADS=1 OMP_WAIT_POLICY=passive CUDA_VISIBLE_DEVICES=0 GPU_CHECK_SMALL=1 "
      "LD_LIBRARY_PATH='" CUDA_MOCK_DIRECTORY "' flopworth-gpu-check ";
  // A mock of the real tool, which needs a real GPU.
  directory.write_file("a b/bin/compute-sanitizer",
                       "#!/bin/sh\necho \"$@\" >>sanitized; case $2 in racecheck) exit 9;; esac\n");
  EXPECT_EQ(run_installed("chmod +x \"$top\"/bin/*; " + check + "checked"), 1) << err;
  for (const std::string library : {"cusparse", "cufft", "driver copy"}) {
    EXPECT_THAT(out, testing::ContainsRegex("cuda:0 [^\n]* " + library +
                                            " +[0-9.]+ +[0-9.]+ +[0-9.]+ +not judged\n"));
  }
  EXPECT_THAT(out, HasSubstr("passed  run"));
  EXPECT_THAT(out, HasSubstr("passed  memcheck"));
  EXPECT_THAT(out, HasSubstr("FAILED  racecheck"));
  EXPECT_EQ(out.find("FAILED"), out.rfind("FAILED"));
  EXPECT_EQ(run_installed("CUDA_VISIBLE_DEVICES= flopworth-gpu-check none"), 3);
}
#endif

}  // namespace
}  // namespace flopworth
