#include "cli/commands/manual.hpp"

#include <format>
#include <map>
#include <set>
#include <sstream>

#include "backends/modules.hpp"
#include "benchmarks/registry.hpp"
#include "common/files.hpp"
#include "common/join.hpp"

namespace flopworth::cli {
namespace {

std::string escape_roff(std::string_view line) {
  static const std::map<char, std::string> escapes = {
      {'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}, {'`', "\\(ga"}};
  std::string text = line.starts_with('.') ? "\\&" : "";
  for (const char character : line) {
    text += escapes.contains(character) ? escapes.at(character) : std::string(1, character);
  }
  return text;
}

std::string format_roff_footer(const std::string& footer) {
  std::istringstream lines(footer);
  std::string text = footer.empty() ? "" : ".PP\n";
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(' ')) {
      text += std::format(".EX\n{}\n.EE\n", escape_roff(line));
    } else {
      text += line.empty() ? ".PP\n" : escape_roff(line) + "\n";
    }
  }
  return text;
}

// The valid values of each option that takes names.
std::map<std::string, std::set<std::string>> list_option_values() {
  std::map<std::string, std::set<std::string>> values = {
      {"--backend", {backends::get_backend_names().begin(), backends::get_backend_names().end()}},
      {"--precision",
       {benchmarks::get_precision_names().begin(), benchmarks::get_precision_names().end()}},
      {"--variant", {std::string(benchmarks::portable_variant)}},
      {"--format", {"text", "json", "html", "markdown", "csv"}}};
  for (const benchmarks::Benchmark* benchmark : benchmarks::list_all_benchmarks()) {
    values["--benchmark"].insert(benchmark->name);
    values["--case"].insert(benchmark->cases.begin(), benchmark->cases.end());
  }
  for (const backends::LibraryModule& library : backends::get_library_modules()) {
    values["--variant"].insert(library.variant);
  }
  return values;
}

}  // namespace

ExitCode run_manual_command(const CommandHelp& program) {
  std::string page = std::format(
      ".TH FLOPWORTH 1 \"\" \"flopworth {}\"\n.SH NAME\nflopworth \\- {}\n"
      ".SH SYNOPSIS\n.B flopworth\n.I COMMAND\n.RI [ OPTIONS ]\n.SH DESCRIPTION\n{}.SH COMMANDS\n",
      FLOPWORTH_VERSION, escape_roff(program.summary),
      format_roff_footer(program.footer).substr(4));
  for (const CommandHelp& command : program.commands) {
    page += std::format(".SS {}\n{}.\n", command.name, escape_roff(command.summary));
    for (const auto& [names, value, text] : command.options) {
      page += std::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}\n", escape_roff(join(names, ", ")),
                          names.empty() ? "" : " ", value, escape_roff(text));
    }
    page += format_roff_footer(command.footer);
  }
  write_file("-", page +
                      ".SH FILES\n.TP\n.I ~/.cache/flopworth\nTuning results. It can be deleted.\n"
                      ".SH SEE ALSO\nThe manual is in the installation\\(aqs\n"
                      ".IR share/doc/flopworth .\n");
  return ExitCode::success;
}

ExitCode run_completion_command(const CommandHelp& program) {
  std::vector<std::string> commands;
  std::string cases;
  for (const auto& [option, values] : list_option_values()) {
    cases += std::format("    *\\ {}\\ *) words='{}' ;;\n", option, join(values, " "));
  }
  for (const CommandHelp& command : program.commands) {
    commands.push_back(command.name);
    std::vector<std::string> names = {"--help"};
    for (const OptionHelp& option : command.options) {
      names.append_range(option.names);
    }
    cases += std::format("    {}\\ *\\ -*) words='{}' ;;\n", command.name, join(names, " "));
  }
  // If the function returns no completion, the shell completes file names.
  write_file("-", std::format(R"script(# Completion for bash, and for zsh after its bashcompinit.
_flopworth() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words= list=
  case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}} $word" in
{}  esac
  ((COMP_CWORD > 1)) || words='{} --help --version'
  [[ $word != *,* ]] || list=${{word%,*}},
  COMPREPLY=($(compgen -P "$list" -W "$words" -- "${{word##*,}}"))
}}
complete -o default -F _flopworth flopworth
)script",
                              cases, join(commands, " ")));
  return ExitCode::success;
}

}  // namespace flopworth::cli
