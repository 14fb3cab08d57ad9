#include "analysis/hardware/hardware_catalogue.hpp"
#include "analysis/purchase/decision.hpp"
#include "analysis/purchase/performance/node_model.hpp"
#include "tests/support/results_fixtures.hpp"

namespace flopworth {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

// Round numbers, so that the expected rates can be worked out by hand.
constexpr const char* synthetic_parts = R"([[cpu]]
name = "Acme C100"
fp32_gflops = 2000
fp64_gflops = 1000
memory_gb_per_s = 100
link = "PCIe 3.0 x16"
link_gb_per_s = 16

[[gpu]]
name = "Acme G200"
fp32_gflops = 64000
fp64_gflops = 1000
memory_gib = 20
memory_gb_per_s = 1000
link = "PCIe 4.0 x16"
link_gb_per_s = 32
tdp_watts = 300
)";

// The second row of the quotes is the one under test. The baseline's gemm runs at 100 GFLOP/s.
class Projection : public testing::Test {
 protected:
  const analysis::NodeModel& load_node(const std::string& row) {
    directory.write_file("host.json", host);
    directory.write_file("parts.toml", parts);
    directory.write_file(
        "q.csv", "option,price,results,cpu,sockets,gpu,gpus,upgrades,max_nodes,load_watts\n" +
                     baseline + "\nother,100," + row + "\n");
    const std::string text =
        "quotes = 'q.csv'\nbaseline = 'base'\ncatalogue = 'parts.toml'\n[[workload]]\nname = 'w'\n";
    study =
        analysis::load_study(directory.write_file("s.toml", text + workload), make_test_proxies());
    files = {};
    findings = {};
    return loaded_node.emplace(study.quotes.rows[1], files);
  }

  analysis::WorkloadProxy get_proxy() const {
    return study.workloads[0].proxy.value_or(analysis::WorkloadProxy{});
  }

  analysis::Estimate to_rate(const std::optional<analysis::KernelTime>& time) const {
    return time ? get_work_in_unit(time->unit, get_proxy().kernel.work) / time->seconds
                : analysis::Estimate{};
  }

  analysis::Estimate get_cpu_rate(const std::string& row) {
    const analysis::NodeModel& other = load_node(row);
    return to_rate(other.find_cpu_time(get_proxy().kernel, findings));
  }

  analysis::Estimate get_gpu_rate(const std::string& row,
                                  std::optional<double> reuse = std::nullopt) {
    const analysis::NodeModel& other = load_node(row);
    return to_rate(other.find_gpu_time(get_proxy().kernel, reuse, findings));
  }

  std::string get_first_gap() const {
    return findings.get_missing_inputs().empty() ? ""
                                                 : findings.get_missing_inputs()[0].description;
  }

  results::Results host = make_cpu_node(100);
  std::string parts = synthetic_parts;
  std::string baseline = "base,100,host.json";
  std::string workload = "like = 'gemm'\n";
  TemporaryDirectory directory;
  analysis::Study study;
  results::ResultsCache files;
  analysis::PerformanceDiagnostics findings;
  std::optional<analysis::NodeModel> loaded_node;
};

TEST_F(Projection, EqualPeaksGiveACpuAndAGpuEqualRates) {
  const analysis::Estimate cpus = get_cpu_rate(",c100,2");
  EXPECT_NEAR(cpus.value, 0.8 * 2000, 1e-9);
  EXPECT_NEAR(cpus.low, 0.5 * 2000, 1e-9);
  EXPECT_EQ(cpus.basis, analysis::Basis::projected);
  EXPECT_THAT(findings.get_notes(), Contains(HasSubstr("2 x Acme C100 are projected from")));
  const analysis::Estimate gpus = get_gpu_rate(",c100,2,2x G200");
  EXPECT_DOUBLE_EQ(gpus.value, cpus.value);
  EXPECT_DOUBLE_EQ(gpus.high, cpus.high);
}

TEST_F(Projection, TheLowerRooflineLimitApplies) {
  workload = "like = 'stencil'\nprecision = 'fp32'\n";
  EXPECT_NEAR(get_gpu_rate("host.json,,,G200,1").value, 0.7 * 1000 * 11 / 8, 1e-9);
  EXPECT_THAT(findings.get_notes(), Not(Contains(HasSubstr("FP64"))));
  workload = "like = 'stencil'\n";
  EXPECT_NEAR(get_gpu_rate("host.json,,,G200,1").value, 0.45 * 1000, 1e-9);
  EXPECT_THAT(findings.get_notes(), Contains(HasSubstr("FP64 peak is only 1/64")));
}

TEST_F(Projection, OnlyGemmUsesMatrixUnits) {
  parts += "fp64_matrix_gflops = 2000\n";
  EXPECT_NEAR(get_gpu_rate("host.json,,,G200,1").value, 0.8 * 2000, 1e-9);
  workload = "like = 'stencil'\n";
  EXPECT_NEAR(get_gpu_rate("host.json,,,G200,1").value, 0.45 * 1000, 1e-9);
}

TEST_F(Projection, ALongTransformTakesMorePassesOverMemory) {
  workload = "like = 'fft'\nprecision = 'fp32'\nn = 1048576\n";
  EXPECT_NEAR(get_cpu_rate(",C100,1").value, 0.6 * 100 * (5.0 * 20 / 16) / 2, 1e-9);
  workload = "like = 'fft'\nn = 1000\n";
  get_cpu_rate(",C100,1");
  EXPECT_THAT(findings.get_notes(), Contains(HasSubstr("may be outside its range")));
}

TEST_F(Projection, TransfersCrossTheSlowerOfCardAndSlot) {
  workload = "like = 'reduction'\n";
  EXPECT_NEAR(1 / get_gpu_rate("host.json,,,G200,1", 4).value, (1 / 800.0) + (1 / 24.0 / 4), 1e-12);
  EXPECT_NEAR(1 / get_gpu_rate(",C100,1,G200,1", 4).value, (1 / 800.0) + (1 / 12.0 / 4), 1e-12);
}

TEST_F(Projection, DataThatDoNotFitCrossTheLinkForEveryRun) {
  workload = "like = 'reduction'\nworking_set_gib = 30\n";
  EXPECT_NEAR(1 / get_gpu_rate("host.json,,,G200,1", 100).value, (1 / 800.0) + (1 / 24.0), 1e-12);
  EXPECT_THAT(findings.get_notes(), Contains(HasSubstr("30 GiB does not fit in the 19.0 GiB")));
  EXPECT_NEAR(2 / get_gpu_rate("host.json,,,G200,2", 100).value, (1 / 800.0) + (1 / 2400.0), 1e-12);
  EXPECT_THAT(findings.get_notes(), Not(Contains(HasSubstr("does not fit"))));
}

TEST_F(Projection, AMeasuredCardsMemoryCountsToo) {
  workload += "working_set_gib = 30\n";
  add_gpu(host, "cuda:0", 1000, 250);
  EXPECT_EQ(get_gpu_rate("host.json", 3).value, 0);
  EXPECT_THAT(get_first_gap(), HasSubstr("the size of the GPUs' memory"));
  host.devices.back().memory_bytes = 40ULL << 30;
  EXPECT_NEAR(get_gpu_rate("host.json", 3).value, 500, 1e-9);
  host.devices.back().memory_bytes = 24ULL << 30;
  EXPECT_NEAR(get_gpu_rate("host.json", 3).value, 250, 1e-9);
}

TEST_F(Projection, NeverReplacesAMeasurementEvenAFailedOne) {
  add_gpu(host, "cuda:0", 123, 100);
  host.devices.back().name = "ACME G200";
  EXPECT_NEAR(get_gpu_rate("host.json,,,G200,1").value, 123, 1e-9);
  EXPECT_NEAR(get_cpu_rate("host.json,EPYC 9654,2").value, 100, 1e-9);
  host.rows.back().status = host.rows.front().status = results::Status::crashed;
  EXPECT_EQ(get_gpu_rate("host.json,,,G200,1").value, 0);
  EXPECT_THAT(get_first_gap(), HasSubstr("crashed"));
  EXPECT_EQ(get_cpu_rate("host.json,EPYC 9654,2").value, 0);
  host.rows.pop_back();
  EXPECT_EQ(get_gpu_rate("host.json,,,G200,1").value, 0);
  EXPECT_THAT(get_first_gap(), HasSubstr("not measured"));
}

TEST_F(Projection, IgnoresResultsOfADifferentCardWithASimilarName) {
  add_gpu(host, "cuda:0", 123, 100);
  for (const auto& [measured, quoted] : {std::pair("NVIDIA L40S", "L4"),
                                         {"NVIDIA H100 80GB HBM3", "H100 PCIe"},
                                         {"NVIDIA H100 PCIe 94GB", "H100 SXM"}}) {
    host.devices.back().name = measured;
    EXPECT_EQ(get_gpu_rate(std::string("host.json,,,") + quoted + ",1").basis,
              analysis::Basis::projected);
    EXPECT_THAT(findings.get_notes(), Contains(HasSubstr(measured)));
  }
}

TEST_F(Projection, MissingInputsAreReportedNotAssumed) {
  EXPECT_EQ(get_cpu_rate(",C100").value, 0);
  EXPECT_THAT(get_first_gap(), HasSubstr("column 'sockets'"));
  EXPECT_EQ(get_gpu_rate("host.json,,,G200").value, 0);
  EXPECT_THAT(get_first_gap(), HasSubstr("column 'gpus'"));
  parts = replace_first(parts, "link_gb_per_s = 32\n", "");
  EXPECT_EQ(get_gpu_rate("host.json,,,G200,1", 1).value, 0);
  EXPECT_THAT(get_first_gap(), HasSubstr("no link_gb_per_s for 'Acme G200'"));
  EXPECT_THAT([&] { get_gpu_rate("host.json,,,H100,1"); },
              throws_input_error("line 3, column gpu", "'NVIDIA H100 SXM'", "'NVIDIA H100 PCIe'"));
  EXPECT_THAT([&] { load_node(",2x C100,1"); }, throws_input_error("column cpu", "disagrees"));
}

TEST_F(Projection, ACardWithoutFp64LeavesItToTheCpus) {
  parts = replace_first(parts, "fp64_gflops = 1000\nmemory_gib", "fp64_gflops = 0\nmemory_gib");
  EXPECT_EQ(get_gpu_rate("host.json,,,G200,1").value, 0);
  EXPECT_EQ(get_first_gap(), "");
}

TEST_F(Projection, AnUpgradeTakesTheRestOfItsNodeFromItsHost) {
  EXPECT_EQ(get_cpu_rate(",,,G200,1,base,4").basis, analysis::Basis::measured);
  EXPECT_NEAR(get_gpu_rate(",,,G200,1,base,4").value, 800, 1e-9);
  baseline = "base,100,,C100,2,G200,3";
  EXPECT_NEAR(get_cpu_rate(",,,G200,4,base,4").value, 1600, 1e-9);
  EXPECT_NEAR(get_gpu_rate(",EPYC 9654,,,,base,4").value, 2400, 1e-9);
}

TEST_F(Projection, AStudyNeedsNoResultsFile) {
  baseline = "base,100,,C100,1";
  workload += "offloadable = 0.5\nreuse = 1e15\n";
  load_node(",C100,1,G200,4,,,900");
  const analysis::Decision decision = analysis::make_decision(study, files);
  const analysis::Estimate speedup =
      decision.options[1].performance.speedup.value_or(analysis::Estimate{});
  EXPECT_NEAR(speedup.value, 1 / (0.5 + (0.5 / 4)), 1e-9);
  EXPECT_EQ(speedup.basis, analysis::Basis::projected);
  EXPECT_EQ(decision.confidence, analysis::Confidence::too_close);
  EXPECT_THAT(decision.notes, Contains(HasSubstr("less than the 1200 W")));
}

TEST_F(Projection, ANodeNamesOnlyThePartsThatItProjects) {
  const analysis::NodeModel& other = load_node("host.json,,,G200,2");
  ASSERT_EQ(other.get_projected_parts().size(), 1U);
  EXPECT_EQ(other.get_projected_parts()[0]->name, "Acme G200");
}

std::string find_part_name(const char* name) {
  const analysis::Part* part = analysis::HardwareCatalogue::load()->find(name, std::nullopt);
  return part != nullptr ? part->name
                         : analysis::HardwareCatalogue::load()->describe_lookup_failure(name, {});
}

TEST(HardwareCatalogue, FindsPartsByQuotedAndDriverNames) {
  for (const char* name : {"rtx4090", "4090", "Nvidia GeForce RTX-4090 24 GB"}) {
    EXPECT_EQ(find_part_name(name), "NVIDIA GeForce RTX 4090");
  }
  EXPECT_EQ(find_part_name("NVIDIA H100 80GB HBM3"), "NVIDIA H100 SXM");
  EXPECT_EQ(find_part_name("H100 80GB PCIe"), "NVIDIA H100 PCIe");
  EXPECT_EQ(find_part_name("AMD EPYC 9654 96-Core Processor"), "AMD EPYC 9654");
  EXPECT_EQ(find_part_name("Intel(R) Xeon(R) Platinum 8480+ CPU @ 2.00GHz"),
            "Intel Xeon Platinum 8480+");
  EXPECT_THAT(find_part_name("H100"), HasSubstr("fits several parts"));
  EXPECT_THAT(find_part_name("RTX 4090 48GB"),
              HasSubstr("Did you mean 'NVIDIA GeForce RTX 4090'?"));
  EXPECT_THAT(find_part_name("EPIC9654"), HasSubstr("Did you mean 'AMD EPYC 9654'?"));
}

TEST(HardwareCatalogue, EveryBuiltInPartHasASourceAndIsFoundByItsNames) {
  const auto catalogue = analysis::HardwareCatalogue::load();
  EXPECT_GE(catalogue->get_parts().size(), 25U);
  for (const analysis::Part* part : catalogue->get_parts()) {
    EXPECT_EQ(catalogue->find(part->name, part->kind), part) << part->name;
    for (const std::string& alias : part->aliases) {
      EXPECT_EQ(catalogue->find(alias, part->kind), part) << alias;
    }
    ASSERT_FALSE(part->sources.empty()) << part->name;
    EXPECT_THAT(part->sources[0].access_date, testing::MatchesRegex("20..-..-.."));
  }
}

TEST(HardwareCatalogue, AUserEntryOverridesOnlyTheValuesThatItSets) {
  const auto user_catalogue = analysis::HardwareCatalogue::load(TemporaryDirectory().write_file(
      "c.toml", "[[gpu]]\nname = 'h100 sxm'\nmemory_gb_per_s = 3000\n"));
  const analysis::Part& changed = *user_catalogue->find("H100 SXM", DeviceKind::gpu);
  const analysis::Part& built_in =
      *analysis::HardwareCatalogue::load()->find("H100 SXM", DeviceKind::gpu);
  EXPECT_EQ(changed.memory_gb_per_s, 3000);
  EXPECT_NE(built_in.memory_gb_per_s, 3000);
  EXPECT_EQ(changed.fp64_gflops, built_in.fp64_gflops);
}

TEST(HardwareCatalogue, InvalidInputIsReportedWithItsLine) {
  for (const auto& [from, to, message] : std::vector<std::array<std::string, 3>>{
           {"fp32_gflops = 2000", "fp32_gflop = 2000", "line 3, fp32_gflop: unknown key"},
           {"= 64000", "= 64", "line 11, fp32_gflops: fp32_gflops = 64 is implausible"},
           {"per_s = 1000", "per_s = 1.0", "The units are GFLOP/s and GB/s"},
           {"= 20\n", "= -20\n", "line 13, memory_gib: expected a number from"},
           {"[[cpu]]\nname = \"Acme C100\"", "[[gpu]]\nname = 'acme-g200'", "is defined twice"},
           {"tdp_watts = 300", "aliases = ['L40S']", "already a name of 'NVIDIA L40S'"},
           {"tdp_watts = 300", "aliases = 'G2'", "expected a list"},
           {"Acme G200", "NVIDIA", "contains no model name"},
           {"[[gpu]]", "[gpu]", "[[gpu]] tables"}}) {
    const std::string text = replace_first(synthetic_parts, from, to);
    EXPECT_THAT(
        [&] { analysis::HardwareCatalogue::load(TemporaryDirectory().write_file("c.toml", text)); },
        throws_input_error("c.toml", message));
  }
}

}  // namespace
}  // namespace flopworth
