#include <gmock/gmock.h>

#include "common/arithmetic.hpp"
#include "common/cache.hpp"
#include "common/files.hpp"
#include "common/names.hpp"
#include "tests/support/temporary_directory.hpp"

namespace flopworth {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

const std::vector<std::string> names = {"gemm", "fft", "memory-bandwidth", "stencil"};

TEST(Names, IgnoreLetterCase) { EXPECT_EQ(resolve_name("benchmark", "GEMM", names), "gemm"); }

TEST(Names, SuggestTheNearest) {
  EXPECT_EQ(find_nearest_name("stensil", names), "stencil");
  EXPECT_EQ(find_nearest_name("bandwidth", names), "memory-bandwidth");
  EXPECT_EQ(find_nearest_name("linpack", names), "");
  EXPECT_THAT([] { resolve_name("benchmark", "gem", names); },
              ThrowsMessage<BadInput>(HasSubstr("Did you mean 'gemm'?")));
}

TEST(Names, RecognizeVirtualGpuTypes) {
  for (const char* name :
       {"GRID A100D-40C", "NVIDIA L40S-24Q", "NVIDIA H100XM-80C", "NVIDIA B200X-180C",
        "NVIDIA RTX6000-Ada-2Q", "GRID A100D-3-40C", "GRID A100D-1-10CME", "NVIDIA DC-1-24CGFX",
        "A100-1-5CNOME", "A100-1-5CMEALL", "AMD Radeon Pro V710 MxGPU",
        "AMD Instinct MI300X VF CPX"}) {
    EXPECT_TRUE(is_partition_name(name)) << name;
  }
  for (const char* name : {"AMD Instinct MI300X VF", "NVIDIA A100-PCIE-40GB", "A100-1-5CAB",
                           "A16-8E", "24Q", "H100-80", "H100-"}) {
    EXPECT_FALSE(is_partition_name(name)) << name;
  }
}

TEST(Arithmetic, RejectsOverflow) {
  EXPECT_EQ(multiply_checked({(1ULL << 32) + 1, 8}), (1ULL << 35) + 8);
  EXPECT_THROW(multiply_checked({1ULL << 32, 1ULL << 32}), BadInput);
  EXPECT_THROW(round_up(~0ULL, 16), BadInput);
}

TEST(Files, ReplacingFollowsLinksAndKeepsPermissions) {
  const TemporaryDirectory directory;
  directory.write_file("real", "old");
  fs::permissions(directory.get_path("real"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("real", directory.get_path("link"));
  write_file(directory.get_path("link"), "new");
  EXPECT_EQ(read_file(directory.get_path("real"), 10), "new");
  EXPECT_TRUE(fs::is_symlink(directory.get_path("link")));
  EXPECT_EQ(fs::status(directory.get_path("real")).permissions() & fs::perms::others_read,
            fs::perms::none);
  EXPECT_EQ(std::distance(fs::directory_iterator(directory.get_path()), {}), 2);
}

TEST(Files, RequireWritableCreatesNoFile) {
  const TemporaryDirectory directory;
  require_writable(directory.get_path("new.json"));
  EXPECT_TRUE(fs::is_empty(directory.get_path()));
  EXPECT_THROW(require_writable(directory.get_path("absent/new.json")), BadInput);
  EXPECT_THROW(require_writable(directory.get_path()), BadInput);
}

TEST(Files, ADeviceIsWrittenToAndNotReplaced) {
  EXPECT_TRUE(is_stream("/dev/null"));
  EXPECT_FALSE(is_stream(FLOPWORTH_SOURCE_DIR "/LICENSE"));
}

TEST(Files, ReadingNamesTheFileAndHasALimit) {
  const TemporaryDirectory directory;
  directory.write_file("long", "123456");
  EXPECT_THROW(read_file(directory.get_path("long"), 5), BadInput);
  EXPECT_THAT([&] { read_file(directory.get_path("absent"), 5); },
              ThrowsMessage<BadInput>(HasSubstr("absent")));
}

TEST(Files, UnwritableCacheReadsAsEmpty) {
  const TemporaryDirectory directory;
  ::setenv("XDG_CACHE_HOME", directory.get_path().c_str(), 1);
  write_cache("key", "value");
  EXPECT_EQ(read_cache("key"), "value");
  EXPECT_EQ(read_cache("other"), "");
  directory.write_file("file", "");
  ::setenv("XDG_CACHE_HOME", directory.get_path("file").c_str(), 1);
  write_cache("key", "value");
  EXPECT_EQ(read_cache("key"), "");
}

}  // namespace
}  // namespace flopworth
