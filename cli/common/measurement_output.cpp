#include "cli/common/measurement_output.hpp"

#include "cli/common/output_path.hpp"
#include "reports/text/results_text.hpp"

namespace flopworth::cli {

harness::OutputCallbacks make_output_callbacks(const harness::RunOptions& options) {
  return {.validate_path =
              [input_file = options.selection.input_file](const std::string& path) {
                require_distinct_output(path, input_file);
                require_not_user_input(path);
              },
          .print_results =
              [](const results::Results& results, std::FILE* stream) {
                std::fputs(reports::render_results_text(results).c_str(), stream);
              }};
}

}  // namespace flopworth::cli
