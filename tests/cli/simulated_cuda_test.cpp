// The CUDA backend and its libraries, executed through the mocks. The timings are meaningless.
#include <algorithm>
#include <set>

#include "tests/support/devices.hpp"
#include "tests/support/shell.hpp"

namespace flopworth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class SimulatedCuda : public ShellTest {
 protected:
  int run_with_mock(const std::string& script) {
    return run_shell(
        "unset CUDA_VISIBLE_DEVICES; export OPENBLAS_NUM_THREADS=1 OMP_WAIT_POLICY=passive "
        "LD_LIBRARY_PATH='" CUDA_MOCK_DIRECTORY "'; " +
        script);
  }

  const std::string mpirun =
      "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca mpi_yield_when_idle 1 ";
  const std::string cluster =
      "flopworth cluster --quick --backend cuda --precision fp32 -o r.json --n 64 ";
};

class EveryConfig : public SimulatedCuda, public testing::WithParamInterface<std::string> {};

TEST_P(EveryConfig, PassesItsCheckOnASimulatedGpu) {
  EXPECT_EQ(run_with_mock("benchmark_tests --gtest_filter=*.OnCuda/" + to_test_name(GetParam())), 0)
      << out << err;
  EXPECT_THAT(out, HasSubstr("[  PASSED  ] 1 test"));
}

INSTANTIATE_TEST_SUITE_P(, EveryConfig, testing::ValuesIn(list_names_for_cuda()),
                         [](const auto& instance) { return to_test_name(instance.param); });

TEST_F(SimulatedCuda, ARunMeasuresBothGpusWithTheirLibraries) {
  ASSERT_EQ(
      run_with_mock("flopworth run --quick --backend cuda --precision fp32,bf16 --n 64 -s 1 -o "
                    "r.json --benchmark memory-bandwidth,transfer,gemm,fft,stream-offload"),
      0)
      << out << err;
  const results::Results results = load_valid_results();
  ASSERT_EQ(results.devices.size(), 2);
  EXPECT_EQ(results.devices[1].name, "Simulated GPU");
  EXPECT_FALSE(is_same_hardware(results.devices[0], results.devices[1]));
  std::set<std::string> variants;
  for (const results::MeasurementResult& row : results.rows) {
    EXPECT_EQ(row.status, results::Status::ok) << row.reason;
    variants.insert(row.variant);
  }
  EXPECT_THAT(variants, ElementsAre("cublas", "cufft", "driver", "portable"));
  EXPECT_THAT(out, testing::AllOf(HasSubstr("device-to-device:cuda:0"),
                                  HasSubstr("device-to-device:cuda:1"), HasSubstr("bf16")));
}

TEST_F(SimulatedCuda, SubgroupsAreWarps) {
  EXPECT_EQ(run_with_mock("benchmark_tests --gtest_filter=Subgroups.OnCuda"), 0) << out << err;
  EXPECT_THAT(out, HasSubstr("[  PASSED  ] 1 test"));
}

TEST_F(SimulatedCuda, Fp8AndFp4AreMeasuredOnlyWhereTheMatrixUnitsHaveThem) {
  for (const auto& [architecture, measured_count] : {std::pair{"80", 0}, {"90", 1}, {"100", 2}}) {
    run_with_mock(
        std::string("CUDA_MOCK_ARCHITECTURE=") + architecture +
        " flopworth run --quick --device cuda:0 --benchmark gemm --precision fp8,fp4 --n 160 "
        "-o r.json");
    const std::vector<results::MeasurementResult> rows = load_valid_results().rows;
    ASSERT_EQ(rows.size(), 2);
    for (int index = 0; index < 2; ++index) {
      EXPECT_EQ(rows[index].variant, "cublaslt");
      EXPECT_EQ(rows[index].status,
                index < measured_count ? results::Status::ok : results::Status::unsupported)
          << rows[index].reason;
    }
  }
}

TEST_F(SimulatedCuda, AttentionAndSparseProductsHaveTheirLibraries) {
  ASSERT_EQ(
      run_with_mock(
          "flopworth run --quick --device cuda:0 --benchmark attention,spmv --case prefill,csr "
          "--precision bf16,fp32 --variant cublas,cudnn,cusparse --n 20 -o r.json"),
      0)
      << out << err;
  EXPECT_EQ(std::ranges::count(load_valid_results().rows, results::Status::ok,
                               &results::MeasurementResult::status),
            3);
}

TEST_F(SimulatedCuda, TheCpuAndBothGpusShareOneJob) {
  ASSERT_EQ(
      run_with_mock(
          "flopworth run --quick --backend cpu,cuda --benchmark co-execution --n 64 -o r.json"),
      0)
      << err;
  const results::MeasurementResult row = load_valid_results().rows.at(0);
  EXPECT_EQ(row.case_name, "split:cpu:0+cuda:0+cuda:1");
  EXPECT_TRUE(row.isolated && row.slowdown);
  EXPECT_THAT(row.notes, testing::IsEmpty());
}

TEST_F(SimulatedCuda, AMigInstanceIsMarkedAndRejectedAsAWholeGpu) {
  directory.write_file("quotes.csv",
                       "option,price,idle_watts,load_watts,results\nnode,1000,100,200,r.json\n");
  ASSERT_EQ(run_with_mock("CUDA_MOCK_MIG=1 flopworth run --quick --device cuda:0 --benchmark gemm "
                          "--precision fp32 --n 64 -o r.json"),
            0);
  EXPECT_EQ(load_valid_results().devices.at(0).part_of, "fffe:01:00.0");
  EXPECT_EQ(run_shell("flopworth report r.json --quotes quotes.csv"), 2);
  EXPECT_THAT(err, HasSubstr("part of a GPU"));
}

TEST_F(SimulatedCuda, AnInvalidatedContextFailsOnlyOneRow) {
  EXPECT_EQ(run_with_mock("CUDA_MOCK_FAILING_LAUNCH=3 flopworth run --quick --device cuda:1 "
                          "--precision fp32 --n 64 "
                          "--benchmark gemm -o r.json"),
            1);
  const results::Results results = load_valid_results();
  EXPECT_THAT(results.rows.at(0).reason, HasSubstr("CUDA error 719"));
  EXPECT_EQ(results.rows.at(1).status, results::Status::ok);
}

TEST_F(SimulatedCuda, ABurnLoadsBothGpusAndContinuesIfOneFails) {
  const std::string burn =
      "flopworth burn --backend cuda --duration 1s --memory 1% --n 64 -o r.json";
  ASSERT_EQ(run_with_mock(burn), 0) << err;
  EXPECT_EQ(load_valid_results().burns.size(), 2);
#ifdef FAULTY_MPI
  EXPECT_EQ(
      run_with_mock(mpirun + "-np 1 " + burn + " : -np 1 env CUDA_MOCK_FAILING_LAUNCH=20 " + burn),
      1);
  const results::Results results = load_valid_results();
  EXPECT_TRUE(results.complete);
  for (const results::MeasurementResult& row : results.rows) {
    EXPECT_EQ(row.status, row.device == "cuda:1" ? results::Status::error : results::Status::ok);
  }
#endif
}

#ifdef FAULTY_MPI
TEST_F(SimulatedCuda, ClusterBenchmarksValidate) {
  EXPECT_EQ(run_with_mock(mpirun + "-np 4 every_cluster_benchmark cuda"), 0) << err;
}

TEST_F(SimulatedCuda, ThreeRanksShareTwoGpus) {
  ASSERT_EQ(run_with_mock(mpirun + "-np 3 " + cluster + "--benchmark gemm,mpi-latency,mpi-gemm"), 0)
      << err;
  const results::Results results = load_valid_results();
  EXPECT_THAT(results.ranks[2].devices, ElementsAre("cuda:0"));
  EXPECT_TRUE(results.ranks[0].shares_device && !results.ranks[1].shares_device);
  EXPECT_THAT(out, HasSubstr("ranks share a GPU"));
  for (const results::MeasurementResult& row : results.rows) {
    EXPECT_EQ(row.status,
              row.case_name == "direct" ? results::Status::unsupported : results::Status::ok);
    EXPECT_EQ(row.concurrent_devices, results::is_distributed(row) ? 0 : 2);
    EXPECT_EQ(row.batch, !results::is_distributed(row) && row.device == "cuda:0" ? 2 : 1);
  }
}

TEST_F(SimulatedCuda, MpiBuffersSelectsThePathOfDeviceMessages) {
  const std::string command =
      cluster + "--benchmark mpi-latency --case staged,direct --timeout 20s --mpi-buffers ";
  ASSERT_EQ(run_with_mock(mpirun + "-np 2 " + command + "staged"), 0) << err;
  const std::vector<results::MeasurementResult> rows = load_valid_results().rows;
  ASSERT_EQ(rows.size(), 2);
  EXPECT_TRUE(results::is_measured(rows[0]));
  EXPECT_EQ(rows[1].reason, "--mpi-buffers staged excludes it");

  // The host cannot read the mock's device addresses, so a crash shows that MPI received one.
  EXPECT_NE(run_with_mock(mpirun + "-np 2 " + command + "direct"), 0);
  EXPECT_THAT(err, HasSubstr("crashed during mpi-latency direct"));
  EXPECT_FALSE(load_valid_results().complete);
}

TEST_F(SimulatedCuda, GpusInExclusiveModeAreFoundByEveryRank) {
  ASSERT_EQ(run_with_mock("CUDA_MOCK_EXCLUSIVE=1 " + mpirun + "-np 2 " + cluster +
                          "--benchmark reduction"),
            0)
      << err;
  EXPECT_THAT(load_valid_results().ranks[0].devices, ElementsAre("cuda:0"));
  EXPECT_THAT(load_valid_results().ranks[1].devices, ElementsAre("cuda:1"));
}

TEST_F(SimulatedCuda, PerRankVisibleGpusAreMergedForTheHost) {
  const std::string gemm = cluster + "--benchmark gemm";
  ASSERT_EQ(run_with_mock(mpirun + "-np 2 sh -c 'CUDA_VISIBLE_DEVICES=$OMPI_COMM_WORLD_RANK exec " +
                          gemm + "' && mv r.json both.json"),
            0)
      << err;
  EXPECT_THAT(load_valid_results("both.json").ranks[1].devices, ElementsAre("cuda:1"));
  EXPECT_THAT(out, Not(HasSubstr("share a GPU")));

  ASSERT_EQ(run_with_mock(mpirun + "-np 1 " + gemm), 0) << err;
  EXPECT_THAT(load_valid_results().ranks[0].devices, ElementsAre("cuda:0", "cuda:1"));

  EXPECT_EQ(run_with_mock("CUDA_VISIBLE_DEVICES=1 " + gemm +
                          " && flopworth accept --reference both.json r.json"),
            1);
  EXPECT_THAT(out, HasSubstr("at fffe:01:00.0 is missing"));
}

TEST_F(SimulatedCuda, AFailingGpuFailsOnlyItsOwnRows) {
  const std::string command = cluster + "--benchmark reduction,stencil";
  EXPECT_EQ(run_with_mock(mpirun + "-np 1 " + command +
                          " : -np 1 env CUDA_MOCK_FAILING_LAUNCH=500 " + command),
            1);
  const results::Results results = load_valid_results();
  EXPECT_TRUE(results.complete);
  ASSERT_EQ(results.rows.size(), 4);
  for (const results::MeasurementResult& row : results.rows) {
    EXPECT_TRUE(row.device == "cuda:1" || row.status == results::Status::ok);
  }
  EXPECT_THAT(results.rows.back().reason, HasSubstr("rank 1 on host"));
}

TEST_F(SimulatedCuda, AGpuFailureDuringCommunicationAbortsTheJob) {
  const std::string command = cluster + "--benchmark mpi-latency,mpi-gemm --case host,strong";
  ASSERT_EQ(run_with_mock(command), 0)
      << err;  // caches the tuning, so that the next run fails in a timed launch
  EXPECT_NE(run_with_mock(mpirun + "-np 1 " + command + " : -np 1 env CUDA_MOCK_FAILING_LAUNCH=2 " +
                          command),
            0);
  EXPECT_THAT(
      err, testing::ContainsRegex("rank 1 on host [^ ]+ failed during mpi-gemm .* CUDA error 719"));
  EXPECT_FALSE(load_valid_results().complete);
  EXPECT_EQ(load_valid_results().rows.at(0).status, results::Status::ok);
}
#endif

}  // namespace
}  // namespace flopworth
