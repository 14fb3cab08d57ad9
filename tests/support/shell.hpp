// A fixture that runs the built program through a shell, as a user would.
#pragma once

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <format>

#include "common/files.hpp"
#include "results/results_json.hpp"
#include "tests/support/schema_check.hpp"
#include "tests/support/temporary_directory.hpp"

namespace flopworth {

class ShellTest : public testing::Test {
 protected:
  // Runs `script` in the test's directory, with flopworth on PATH, and returns its exit status.
  int run_shell(const std::string& script) {
    const std::filesystem::path program_directory =
        std::filesystem::read_symlink("/proc/self/exe").parent_path();
    const std::string command =
        std::format("cd '{}' && PATH='{}':$PATH && {{ {}\n}} >out 2>err",
                    directory.get_path().string(), program_directory.string(), script);
    // NOLINTNEXTLINE(bugprone-command-processor): a fixed command line
    const int status = std::system(command.c_str());
    out = read_if_present(directory.get_path("out"));
    err = read_if_present(directory.get_path("err"));
    return WEXITSTATUS(status);
  }

  // Tests run in parallel, so their rows often carry a contention note, which fails a reference.
  void remove_notes(const std::string& name = "r.json") const {
    results::Results results = results::load_results(directory.get_path(name));
    for (results::MeasurementResult& row : results.rows) {
      row.notes.clear();
    }
    directory.write_file(name, results);
  }

  results::Results load_valid_results(const std::string& name = "r.json") const {
    EXPECT_EQ(find_schema_errors(read_if_present(directory.get_path(name))), "");
    return results::load_results(directory.get_path(name));
  }

  TemporaryDirectory directory;
  std::string out;
  std::string err;
};

}  // namespace flopworth
