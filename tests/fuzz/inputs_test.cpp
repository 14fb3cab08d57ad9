// Replays the fuzzer's seeds, which are valid files, and the regression inputs.
#include <gtest/gtest.h>

#include "tests/fuzz/readers.hpp"

namespace flopworth {
namespace {

TEST(FuzzedInputs, AreAcceptedOrRejectedAsBadInput) {
  int file_count = 0;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(FLOPWORTH_SOURCE_DIR "/tests/fuzz/inputs")) {
    if (const std::filesystem::path& file = entry.path(); entry.is_regular_file()) {
      SCOPED_TRACE(file);
      const bool is_accepted = exercise_reader(file.parent_path().filename(), file);
      EXPECT_TRUE(is_accepted || !file.filename().string().starts_with("seed"));
      ++file_count;
    }
  }
  EXPECT_GE(file_count, 3);
}

}  // namespace
}  // namespace flopworth
