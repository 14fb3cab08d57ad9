// Parses the command line, and turns what a command returns or throws into the exit code.
#include <CLI/CLI.hpp>

#include "backends/host/affinity.hpp"
#include "benchmarks/registry.hpp"
#include "cli/commands/cluster.hpp"
#include "cli/commands/init.hpp"
#include "cli/commands/list.hpp"
#include "cli/commands/manual.hpp"
#include "cli/commands/run.hpp"
#include "cli/options.hpp"
#include "common/cache.hpp"
#include "common/names.hpp"
#include "harness/common/logging.hpp"
#include "harness/worker/server.hpp"

namespace flopworth::cli {
namespace {

constexpr const char* examples = R"(Examples:
  flopworth devices                      what can be measured here
  flopworth run --quick -o node.json     a short measurement of every device
  flopworth report node.json other.json  results side by side
  flopworth decide --init                a study and a quotes table to start from
  flopworth decide study.toml            GPUs or faster CPUs?
  mpirun flopworth cluster -o all.json   measure a cluster
  flopworth accept --reference node.json all.json

`flopworth COMMAND --help` gives a command's options.

Exit codes: 0 success, 1 a check failed, 2 bad usage or input, 3 nothing could be measured,
4 a comparison is inconclusive.)";

CommandHelp extract_help(const CLI::App& command) {
  CommandHelp help{command.get_name(), command.get_description(), command.get_footer()};
  for (const CLI::Option* option : command.get_options()) {
    if (option == command.get_help_ptr()) {
      continue;
    }
    OptionHelp& entry = help.options.emplace_back();
    for (const std::string& name : option->get_snames()) {
      entry.names.push_back("-" + name);
    }
    for (const std::string& name : option->get_lnames()) {
      entry.names.push_back("--" + name);
    }
    entry.value = option->nonpositional() ? option->get_type_name() : option->get_name();
    entry.value.resize(option->get_items_expected_max() > 0 ? entry.value.size() : 0);
    entry.text = option->get_description();
  }
  std::ranges::transform(command.get_subcommands(nullptr), std::back_inserter(help.commands),
                         [](const CLI::App* child) { return extract_help(*child); });
  return help;
}

// Reports an unknown command or option, with the nearest valid name.
[[noreturn]] void throw_unknown_argument(const CLI::App& app, const std::string& argument) {
  const std::vector<CLI::App*> selected = app.get_subcommands();
  std::vector<std::string> names;
  if (selected.empty() && !argument.starts_with('-')) {
    for (const CLI::App* command : app.get_subcommands(nullptr)) {
      names.push_back(command->get_name());
    }
    resolve_name("command", argument, names);
  } else if (argument.starts_with('-')) {
    for (const CLI::Option* option : (selected.empty() ? app : *selected.front()).get_options()) {
      if (option->nonpositional()) {
        names.push_back(option->get_name());
      }
    }
    resolve_name("option", argument.substr(0, argument.find('=')), names);
  }
  throw BadInput("unexpected argument '" + argument + "'; see --help");
}

ExitCode dispatch_command(int argument_count, char** arguments) {
  if (argument_count == 3 && std::string_view(arguments[1]) == "worker") {
    harness::run_worker_server(arguments[2]);
    return ExitCode::success;
  }
  CLI::App app("Measures CPUs and GPUs, and finds which give more work for the money.",
               "flopworth");
  app.set_version_flag("--version", "flopworth " FLOPWORTH_VERSION);
  app.require_subcommand(0, 1);

  std::function<ExitCode()> selected;
  const auto add_command = [&](const char* name, const char* summary,
                               std::function<ExitCode()> action) -> CLI::App& {
    return *app.add_subcommand(name, summary)->callback([&selected, action = std::move(action)] {
      selected = action;
    });
  };

  const auto add_measuring_command = [&](const char* name, const char* summary, auto action,
                                         const auto& options) -> CLI::App& {
    return add_command(name, summary, [action, &options] {
      ensure_writable_cache();
      return action(options);
    });
  };

  DevicesOptions devices;
  add_devices_options(add_measuring_command("devices", "Devices, their limits, and what is missing",
                                            run_devices_command, devices),
                      devices);

  add_command("list", "Benchmarks, and how their work is counted", run_list_command);

  harness::RunOptions run{.command_line = {arguments, arguments + argument_count}};
  const auto measure = [](const harness::RunOptions& options) {
    return run_measure_command(options, parse_run_options);
  };
  add_run_options(add_measuring_command("run", "Measure this host", measure, run), run);
  add_cluster_options(
      add_measuring_command("cluster", "Measure the hosts and the network of an MPI job",
                            run_cluster_command, run),
      run);

  harness::BurnOptions burn{run};
  add_burn_options(add_measuring_command("burn", "A validated load on all devices concurrently",
                                         run_burn_command, burn),
                   burn);

  DecideOptions decide;
  bool init = false;
  add_decide_options(add_command("decide", "The purchase verdict for a study",
                                 [&] {
                                   return init ? run_init_command(decide.study)
                                               : run_decide_command(
                                                     decide, benchmarks::list_proxy_benchmarks());
                                 }),
                     decide, init);

  ReportOptions report;
  add_report_options(
      add_command("report", "Results side by side, and work for the money",
                  [&] { return run_report_command(report, benchmarks::list_proxy_benchmarks()); }),
      report);

  AcceptOptions accept;
  add_accept_options(
      add_command("accept", "Whether the delivered nodes pass",
                  [&] { return run_accept_command(accept, benchmarks::list_proxy_benchmarks()); }),
      accept);

  CompareOptions compare;
  add_compare_options(
      add_command(
          "compare", "What changed by more than noise",
          [&] { return run_compare_command(compare, benchmarks::list_proxy_benchmarks()); }),
      compare);

  HardwareOptions hardware;
  add_hardware_options(
      add_command(
          "hardware", "The GPUs and CPUs that can be projected",
          [&] { return run_hardware_command(hardware, benchmarks::list_proxy_benchmarks()); }),
      hardware);

  ImportOptions imported;
  add_import_options(add_command("import", "Convert another suite's output to results files",
                                 [&] { return run_import_command(imported); }),
                     imported);

  add_command("manual", "The manual page, for `man -l -`",
              [&] { return run_manual_command(extract_help(app)); });
  add_command("completion", "Completion for bash and zsh, to source",
              [&] { return run_completion_command(extract_help(app)); });
  app.footer(examples);  // last, or the commands would inherit it

  try {
    app.parse(argument_count, arguments);
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return ExitCode::success;
  } catch (const CLI::ParseError& error) {
    if (const auto unknown = app.remaining(true); !unknown.empty()) {
      throw_unknown_argument(app, unknown.front());
    }
    throw BadInput(std::string(error.what()) + "; see --help");
  }

  if (selected) {
    return selected();
  }
  std::fputs(app.help().c_str(), stderr);
  return ExitCode::bad_input;
}

// The dynamic loader calls this before the constructors of shared libraries.
[[gnu::used, gnu::section(".preinit_array")]] void (*const preinit_function)() =
    backends::save_starting_affinity;

}  // namespace
}  // namespace flopworth::cli

int main(int argument_count, char** arguments) {
  using flopworth::ExitCode;
  flopworth::backends::restore_starting_affinity();
  ExitCode code = ExitCode::check_failed;
  try {
    code = flopworth::cli::dispatch_command(argument_count, arguments);
  } catch (const flopworth::BadInput& error) {
    flopworth::harness::log_message(error.what());
    code = ExitCode::bad_input;
  } catch (const std::exception& error) {
    flopworth::harness::log_message(error.what());
  }
  return static_cast<int>(code);
}
