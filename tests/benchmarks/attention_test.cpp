// The check of `attention` rejects an output that is nearly correct.
#include <gtest/gtest.h>

#include "common/float_formats.hpp"
#include "tests/support/devices.hpp"

namespace flopworth {
namespace {

// oneDNN's attention, with hooks that modify its arguments and its output.
class AlteredAttention final : public backends::OperationLibrary<backends::Attention> {
 public:
  explicit AlteredAttention(backends::Device& device)
      : real_(backends::open_library(device, "onednn", "attention")) {}

  std::function<void(backends::Attention&)> alter_job = [](backends::Attention&) {};
  std::function<void(std::uint16_t*)> alter_output = [](std::uint16_t*) {};

  std::string get_version() const override { return {}; }
  backends::LaunchFunction bind(const backends::Attention& job) override {
    backends::Attention altered = job;
    alter_job(altered);
    return benchmarks::chain_launches({backends::bind_library(*real_, altered), [=, this] {
                                         alter_output(job.output.as<std::uint16_t>());
                                       }});
  }

 private:
  std::unique_ptr<backends::Library> real_;
};

class AttentionCheck : public testing::Test {
 protected:
  void run_and_check() {
    benchmarks::Workspace workspace(*device);
    const benchmarks::Experiment experiment =
        benchmarks::find_benchmark("attention")
            .prepare(workspace, {.case_name = "prefill", .n = 1024});
    workspace.generate_inputs();
    workspace.poison_outputs();
    experiment.bind_library(library)();
    experiment.check();
  }

  std::unique_ptr<backends::Device> device = open_first_device("cpu");
  AlteredAttention library{*device};
};

TEST_F(AttentionCheck, AcceptsTheLibrary) { EXPECT_NO_THROW(run_and_check()); }

TEST_F(AttentionCheck, CatchesADroppedBlockOfKeys) {
  library.alter_job = [](backends::Attention& job) { job.key_count -= 16; };
  EXPECT_THROW(run_and_check(), WrongResult);
}

TEST_F(AttentionCheck, CatchesADroppedLastQuery) {
  library.alter_job = [](backends::Attention& job) { --job.query_count; };
  EXPECT_THROW(run_and_check(), WrongResult);
}

TEST_F(AttentionCheck, CatchesAFlippedBitInAnyRow) {
  library.alter_output = [](std::uint16_t* output) { output[777 * 128 + 5] ^= 1 << 4; };
  EXPECT_THROW(run_and_check(), WrongResult);
}

TEST(AttentionWork, IsTheDocumentedCount) {
  EXPECT_EQ(benchmarks::find_benchmark("attention")
                .get_requirements({.case_name = "prefill", .n = 1000, .batch = 3})
                .work.items,
            3 * 512 * 1000 * 1000);
  EXPECT_EQ(benchmarks::find_declaration("attention-decode")
                .get_requirements({.case_name = "decode", .n = 1000, .batch = 3})
                .work.bytes,
            3 * 2 * (1000 + 8) * 256);
}

// The values are those of the OCP specifications for 8-bit floating point and microscaling.
TEST(FloatFormats, DecodeTheirSmallestAndLargestValues) {
  EXPECT_EQ(fp8_e4m3.decode(0x01), 0x1p-9F);
  EXPECT_EQ(fp8_e4m3.decode(0x38), 1);
  EXPECT_EQ(fp8_e4m3.decode(0xFE), -448);
  EXPECT_EQ(fp4_e2m1.decode(0x1), 0.5F);
  EXPECT_EQ(fp4_e2m1.decode(0xF), -6);
  EXPECT_EQ(decode_bf16(encode_bf16(1 + 0x1p-8F)), 1);
  EXPECT_EQ(decode_bf16(encode_bf16(1 + 0x3p-8F)), 1 + 0x1p-6F);
}

}  // namespace
}  // namespace flopworth
