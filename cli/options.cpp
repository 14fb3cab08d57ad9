#include "cli/options.hpp"

#include <CLI/CLI.hpp>

#include "backends/modules.hpp"
#include "cli/arguments.hpp"
#include "common/join.hpp"
#include "common/names.hpp"
#include "harness/common/environment.hpp"
#include "results/importers/registry.hpp"

namespace flopworth::cli {
namespace {

constexpr const char* run_examples = R"(Lists take commas. Examples:
  flopworth run --quick
  flopworth run --resume node.json
  flopworth run --sweep --benchmark gemm,sort
  flopworth run --backend cuda --benchmark gemm,fft --precision fp64 -o gpu.json
  flopworth run --device cpu:0 --benchmark gemm --n 3001 --variant portable,openblas
  flopworth run --benchmark memory-bandwidth --case triad -o - | jq '.results[].median')";

constexpr const char* cluster_examples =
    R"(Start it with mpirun or srun. Lists take commas. Examples:
  mpirun --map-by ppr:1:node --bind-to none flopworth cluster --quick -o cluster.json
  srun --ntasks-per-node 4 flopworth cluster --backend cuda
  mpirun -np 2 flopworth cluster --benchmark mpi-latency,mpi-bandwidth)";

void add_time_option(CLI::App& command, const std::string& name, double& seconds,
                     const std::string& help) {
  command
      .add_option_function<std::string>(
          name, [&seconds, name](const std::string& text) { seconds = parse_seconds(name, text); },
          help)
      ->type_name("TIME");
}

void add_fraction_option(CLI::App& command, const std::string& name, double& fraction,
                         const std::string& help) {
  command
      .add_option_function<std::string>(
          name,
          [&fraction, name](const std::string& text) { fraction = parse_fraction(name, text); },
          help)
      ->type_name("PERCENT");
}

void add_timeout_option(CLI::App& command, double& seconds, const std::string& subject) {
  add_time_option(command, "--timeout", seconds, "Timeout for " + subject + " (default: 120s)");
}

CLI::Option* add_filter_option(CLI::App& command, const char* name, auto& values,
                               const std::string& help) {
  return command.add_option(name, values, help)->delimiter(',')->type_name("LIST");
}

// The options that `run`, `cluster` and `burn` share.
void add_device_options(CLI::App& command, harness::RunOptions& options, const char* n_help) {
  harness::Selection& selection = options.selection;
  add_filter_option(command, "--backend", selection.backends,
                    join(backends::get_backend_names(), ", ") + " (default: every device found)");
  add_filter_option(command, "--device", selection.devices,
                    "Such as opencl:0; see `flopworth devices`");
  add_filter_option(command, "--precision", selection.precisions,
                    "fp32, fp64; for gemm also tf32, fp16, bf16, int8, fp8, fp4");
  command
      .add_option("-s,--size", selection.size_class,
                  "Size class, as in SHOC (default: sized to the device)")
      ->check(CLI::Range(1, 4).description(""))
      ->type_name("1..4");
  command
      .add_option_function<std::string>(
          "--n", [&selection](const std::string& text) { selection.n = parse_n(text); }, n_help)
      ->type_name("N");
  add_timeout_option(command, options.timeout_seconds, "one measurement or one probe of a driver");
  command
      .add_option("-o,--output", options.output,
                  "- is standard output (default: a new file named by host and time)")
      ->type_name("FILE");
}

void add_measurement_options(CLI::App& command, harness::RunOptions& options) {
  harness::Selection& selection = options.selection;
  add_filter_option(command, "--benchmark", selection.benchmarks, "See `flopworth list`");
  add_filter_option(command, "--level", selection.levels,
                    "0: the device's limits; 1: basic algorithms; 2: applications")
      ->check(CLI::Range(0, 2).description(""));
  add_filter_option(command, "--case", selection.cases, "Such as triad or nt");
  add_filter_option(command, "--variant", selection.variants,
                    "portable, or a library such as cublas");
  command.add_option("--matrix", selection.input_file, "A Matrix Market file for spmv")
      ->check([](const std::string& path) { return path.empty() ? "the path is empty" : ""; })
      ->type_name("FILE");
  command.add_flag("--quick", selection.quick, "Fewer samples and cases");
  add_device_options(
      command, options,
      "Exact size: the side for gemm and stencil, the length for fft; see `flopworth list`");
}

void add_json_output_option(CLI::App& command, std::string& output) {
  command.add_option("-o,--output", output, "Also write JSON; - is standard output")
      ->type_name("FILE");
}

}  // namespace

void add_devices_options(CLI::App& command, DevicesOptions& options) {
  command.add_flag("--json", options.json, "Print JSON");
  add_timeout_option(command, options.timeout_seconds, "one probe of a driver");
}

void add_run_options(CLI::App& command, harness::RunOptions& options) {
  add_measurement_options(command, options);
  command
      .add_option("--resume", options.resume, "Measure only what this file of an earlier run lacks")
      ->check([](const std::string& path) { return path.empty() ? "the path is empty" : ""; })
      ->type_name("FILE");
  command
      .add_flag("--sweep", options.selection.sweep,
                "Over sizes, to find where a GPU overtakes the CPU")
      ->excludes("--n")
      ->excludes("--matrix");
  command.footer(run_examples);
}

void add_cluster_options(CLI::App& command, harness::RunOptions& options) {
  add_measurement_options(command, options);
  command
      .add_option_function<std::string>(
          "--mpi-buffers",
          [&options](const std::string& text) {
            const std::vector<std::string> names{"staged", "direct"};
            options.mpi_buffers = resolve_name("--mpi-buffers value", text, names) == "staged"
                                      ? harness::MpiBuffers::staged
                                      : harness::MpiBuffers::direct;
          },
          "staged: through host memory; direct: CUDA addresses (default: direct if MPI is "
          "CUDA-aware)")
      ->type_name("MODE");
  command.footer(cluster_examples);
}

void add_burn_options(CLI::App& command, harness::BurnOptions& options) {
  add_time_option(command, "--duration", options.duration_seconds,
                  "Such as 30s, 10m or 24h (default: 10m)");
  add_fraction_option(command, "--memory", options.memory_fraction,
                      "Of each device's free memory (default: 80%)");
  add_device_options(command, options, "The side of the matrices");
  command.footer(R"(Examples:
  flopworth burn --duration 1h -o burn.json
  mpirun --map-by ppr:1:node --bind-to none flopworth burn --duration 24h)");
}

void add_accept_options(CLI::App& command, AcceptOptions& options) {
  command
      .add_option("results", options.results, "Of the delivered nodes, from cluster, run or burn")
      ->required()
      ->type_name("JSON");
  command.add_option("--reference", options.reference, "The results file of the winning bid")
      ->required()
      ->type_name("JSON");
  add_fraction_option(command, "--tolerance", options.tolerance,
                      "How much slower than the reference a result may be (default: 10%)");
  command
      .add_option_function<std::string>(
          "--expect-hosts", [&options](const std::string& text) { options.expected_hosts = text; },
          "Their number, names such as n[001-064],gpu1, or a host file")
      ->type_name("HOSTS");
  add_json_output_option(command, options.output);
  command.add_option("--junit", options.junit, "Also write JUnit XML")->type_name("FILE");
  command.add_option("--html", options.html, "Also write one HTML page")->type_name("FILE");
  command.footer(
      "Example:\n  flopworth accept --reference bid.json cluster.json burn.json --expect-hosts 64");
}

void add_compare_options(CLI::App& command, CompareOptions& options) {
  command.add_option("before", options.before, "A results file")->required()->type_name("JSON");
  command.add_option("after", options.after, "Another, of the same hardware")
      ->required()
      ->type_name("JSON");
  command
      .add_option("--also-before", options.repeats_before,
                  "Repeats of the earlier run; each row's best counts")
      ->type_name("JSON");
  command.add_option("--also-after", options.repeats_after, "Repeats of the later run")
      ->type_name("JSON");
  add_fraction_option(command, "--threshold", options.threshold,
                      "The smallest slowdown that fails (default: derived from the noise)");
  add_json_output_option(command, options.output);
  command.footer("Example:\n  flopworth compare old-driver.json new-driver.json");
}

void add_decide_options(CLI::App& command, DecideOptions& options, bool& init) {
  command.add_option("study", options.study, "The study; with --init, a directory or a new study")
      ->type_name("TOML");
  CLI::Option* init_flag =
      command.add_flag("--init", init, "Write a commented study and a quotes table to start from");
  command.add_option("-o,--output", options.output, "Also write JSON; - is standard output")
      ->type_name("FILE")
      ->excludes(init_flag);
  command.add_option("--html", options.html, "Also write the report, as one HTML page")
      ->type_name("FILE")
      ->excludes(init_flag);
  command.footer(R"(Examples:
  flopworth decide --init purchase
  flopworth decide purchase/study.toml --output verdict.json --html verdict.html)");
}

void add_report_options(CLI::App& command, ReportOptions& options) {
  command.add_option("results", options.results, "Results files")->required()->type_name("JSON");
  command.add_option("--quotes", options.quotes, "Prices, tied to files by a results column")
      ->type_name("CSV");
  command
      .add_option(
          "--format", options.format,
          "text, json, html, markdown or csv (default: by the output's extension, else text)")
      ->type_name("NAME");
  command.add_option("-o,--output", options.output, "Default: standard output")->type_name("FILE");
  command.footer("Example:\n  flopworth report cpu-node.json gpu-node.json --quotes quotes.csv");
}

void add_hardware_options(CLI::App& command, HardwareOptions& options) {
  command.add_option("name", options.words, "A part, or some words of its name (default: all)");
  command.add_option("--catalogue", options.catalogue, "Your own parts, beside the built-in ones")
      ->type_name("TOML");
  command.add_flag("--json", options.json, "Print JSON");
  command.footer("Examples:\n  flopworth hardware epyc\n  flopworth hardware H100 SXM");
}

void add_import_options(CLI::App& command, ImportOptions& options) {
  command
      .add_option("suite", options.suite, "The suite: " + join(results::get_importer_names(), ", "))
      ->required()
      ->type_name("NAME");
  command.add_option("file", options.file, "The results.csv of one run, or the published table")
      ->required()
      ->type_name("CSV");
  command
      .add_option("--output-dir", options.output_directory,
                  "The directory for the results files, one per run")
      ->required()
      ->type_name("DIR");
  command
      .add_option("--name", options.name, "The device of a single run (default: the file's name)")
      ->type_name("TEXT");
  command.footer(
      "Example:\n  flopworth import shoc results.csv --name 'Tesla K40' --output-dir old");
}

harness::RunOptions parse_run_options(const std::vector<std::string>& command_line) {
  if (command_line.empty()) {
    throw BadInput("the command line is empty");
  }
  harness::RunOptions options;
  CLI::App app;
  add_run_options(*app.add_subcommand("run"), options);
  try {
    app.parse(static_cast<int>(command_line.size()), harness::to_c_strings(command_line).data());
  } catch (const CLI::Error& error) {
    throw BadInput(error.what());
  }
  return options;
}

}  // namespace flopworth::cli
