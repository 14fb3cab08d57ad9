#include "analysis/purchase/input/study.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>
#include <set>

#include "analysis/purchase/input/plausibility.hpp"
#include "analysis/purchase/input/presets.hpp"
#include "analysis/purchase/input/quoted_hardware.hpp"
#include "common/input/input_error.hpp"
#include "common/input/number_parser.hpp"
#include "common/input/toml_section.hpp"
#include "common/join.hpp"
#include "results/network_model.hpp"
#include "results/results.hpp"

namespace flopworth::analysis {
namespace {

constexpr std::size_t max_workload_count = 100;
// Accepts three shares of 0.333, but not three of 0.33.
constexpr double share_tolerance = 0.005;

// Records the defaults applied to one table, so that the verdict can list them.
class DefaultTracker {
 public:
  explicit DefaultTracker(const TomlSection& section) : section_(section) {}

  void read_number(std::string_view key, ValueRange range, double& value) {
    value = section_.get_number(key, range).value_or(value);
    record_if_absent(key, value);
  }

  void record_if_absent(std::string_view key, const auto& value) {
    if (!section_.contains(key)) {
      applied_defaults_.push_back(std::format("{} = {}", key, value));
    }
  }

  void append_note(std::string_view subject, Study& study) const {
    if (!applied_defaults_.empty()) {
      study.notes.push_back(
          std::format("{} uses the defaults {}.", subject, join(applied_defaults_, ", ")));
    }
  }

 private:
  const TomlSection& section_;
  std::vector<std::string> applied_defaults_;
};

void read_site(const TomlSection& section, Study& study) {
  section.require_known_keys(
      {"currency", "electricity_per_kwh", "pue", "utilisation", "lifetime_years"});
  Site& site = study.site;
  const std::string& quoted_currency = study.quotes.currency;
  site.currency = section.get_string("currency").value_or(quoted_currency);
  if (!quoted_currency.empty() && !is_same_currency(site.currency, quoted_currency)) {
    throw_input_error(section.format_location("currency"),
                      std::format("the study is in {}, but {} is in {}. Use one currency",
                                  site.currency, study.quotes.path.string(), quoted_currency));
  }
  DefaultTracker defaults(section);
  defaults.read_number("electricity_per_kwh", {0, 1e6}, site.electricity_per_kwh);
  check_electricity_price(site.electricity_per_kwh, site.currency, study.quotes,
                          section.format_location("electricity_per_kwh"));
  defaults.read_number("pue", {1, 10}, site.pue);
  defaults.read_number("utilisation", {0.001, 1}, site.utilisation);
  defaults.read_number("lifetime_years", plausible_lifetime_years, site.lifetime_years);
  defaults.append_note("The site", study);
}

Limits read_limits(const TomlSection& section) {
  section.require_known_keys({"budget", "power_kw", "rack_units"});
  return {.budget = section.get_number("budget", {0.01, 1e18}),
          .power_kw = section.get_number("power_kw", {0.001, 1e6}),
          .rack_units = section.get_number("rack_units", {0.01, 1e9})};
}

std::vector<std::string> list_benchmark_names(std::span<const ProxyBenchmark> proxy_benchmarks) {
  return {std::from_range, proxy_benchmarks | std::views::transform(&ProxyBenchmark::benchmark)};
}

std::optional<std::uint64_t> read_count(const TomlSection& section, std::string_view key,
                                        double max_count) {
  const std::optional<double> count = section.get_number(key, {1, max_count});
  if (count && *count != std::floor(*count)) {
    throw_input_error(section.format_location(key),
                      std::format("expected a whole number, found {}", *count));
  }
  return count.transform([](double value) { return static_cast<std::uint64_t>(value); });
}

KernelProblem read_kernel(const TomlSection& section,
                          std::span<const ProxyBenchmark> proxy_benchmarks) {
  const auto read_choice = [&](std::string_view key, std::string_view category,
                               const std::vector<std::string>& known_names) {
    return resolve_input_name(section.format_location(key), category,
                              section.get_string(key).value_or(known_names.at(0)), known_names);
  };
  const ProxyBenchmark& proxy_benchmark = *std::ranges::find(
      proxy_benchmarks, read_choice("like", "benchmark", list_benchmark_names(proxy_benchmarks)),
      &ProxyBenchmark::benchmark);
  std::vector<std::string> precisions = {"fp64", "fp32"};
  precisions.append_range(proxy_benchmark.reduced_precisions);
  const std::string precision = read_choice("precision", "precision", precisions);
  // Reduced precisions default to the last case, nt, which is the layout that matrix units need.
  const bool is_reduced_precision =
      std::ranges::contains(proxy_benchmark.reduced_precisions, precision);
  const std::string requested_name = section.get_string("case").value_or(
      is_reduced_precision ? proxy_benchmark.cases.back() : proxy_benchmark.cases.at(0));
  const std::string stem = resolve_input_name(section.format_location("case"), "case",
                                              get_base_case(requested_name), proxy_benchmark.cases);
  const std::string case_name = stem + requested_name.substr(get_base_case(requested_name).size());
  const std::uint64_t n = read_count(section, "n", 1e15).value_or(proxy_benchmark.default_n);
  try {
    return make_kernel_problem(proxy_benchmark, case_name, precision, n);
  } catch (const BadInput& error) {
    throw_input_error(section.format_location("n"), error.what());
  }
}

std::vector<KernelProblem> read_host_code(const TomlSection& section, const KernelProblem& kernel,
                                          std::span<const ProxyBenchmark> proxy_benchmarks) {
  const std::string peak(results::benchmark_name::peak_flops);
  const std::optional<std::string> requested_name = section.get_string("rest_like");
  if (!requested_name) {
    return {{std::string(results::benchmark_name::memory_bandwidth), "triad"}, {peak, "", "fp64"}};
  }
  std::vector<std::string> names = list_benchmark_names(proxy_benchmarks);
  names.push_back(peak);
  const std::string name =
      resolve_input_name(section.format_location("rest_like"), "benchmark", *requested_name, names);
  if (name == kernel.benchmark) {
    return {kernel};
  }
  const auto proxy_benchmark =
      std::ranges::find(proxy_benchmarks, name, &ProxyBenchmark::benchmark);
  const std::string precision = kernel.has_reduced_precision() ? "fp32" : kernel.precision;
  if (proxy_benchmark == proxy_benchmarks.end()) {
    return {{peak, "", precision}};
  }
  return {make_kernel_problem(*proxy_benchmark, proxy_benchmark->cases.at(0), precision,
                              proxy_benchmark->default_n)};
}

WorkloadProxy read_proxy(const TomlSection& section, const std::string& name,
                         std::span<const ProxyBenchmark> proxy_benchmarks, Study& study) {
  WorkloadProxy proxy{.kernel = read_kernel(section, proxy_benchmarks)};
  proxy.host_code = read_host_code(section, proxy.kernel, proxy_benchmarks);
  proxy.kernel.working_set_gib = section.get_number("working_set_gib", {1e-6, 1e9});
  const std::uint64_t job_node_count = read_count(section, "nodes", 1e6).value_or(1);
  if (job_node_count > 1 && (!results::DistributedProblem::is_modelled(proxy.kernel.benchmark) ||
                             proxy.kernel.has_reduced_precision())) {
    throw_input_error(section.format_location("nodes"),
                      "only a workload like stencil, reduction, gemm or fft, in fp32 or fp64, can "
                      "span nodes. Remove 'nodes' or change 'like'");
  }
  proxy.kernel.job_node_count = static_cast<unsigned>(job_node_count);
  proxy.kernel_runs = section.get_number("kernel_runs", {1, 1e15});
  DefaultTracker defaults(section);
  if (!proxy.kernel.precision.empty()) {
    defaults.record_if_absent("precision", proxy.kernel.precision);
  }
  defaults.read_number("offloadable", {proxy.kernel_runs ? 1e-6 : 0, 1}, proxy.offloadable);
  defaults.read_number("reuse", {1e-3, 1e15}, proxy.reuse);
  defaults.append_note(std::format("Workload '{}'", name), study);
  return proxy;
}

std::map<std::size_t, double> read_seconds(const TomlSection& section, const Quotes& quotes) {
  std::map<std::size_t, double> seconds;
  for (const std::string& option : section.list_keys()) {
    const std::size_t option_index =
        quotes.find_option_index(option, section.format_location(option));
    if (!seconds.emplace(option_index, section.get_number(option, {1e-12, 1e12}).value_or(0))
             .second) {
      throw_input_error(section.format_location(option),
                        "this option has two timings; option names ignore letter case");
    }
  }
  return seconds;
}

// Supplied timings are divided by the baseline's, which comes from exactly one source.
void check_timings(const TomlSection& section, const Workload& workload, const Study& study) {
  const bool has_baseline_timing = workload.seconds.contains(study.baseline_index);
  if (!workload.proxy && workload.seconds.empty()) {
    throw_input_error(section.format_location(), "a workload needs 'seconds' or 'like'");
  }
  if (section.contains("kernel_runs") && (has_baseline_timing || workload.seconds.empty())) {
    throw_input_error(section.format_location("kernel_runs"),
                      "kernel_runs is valid only with 'seconds' that omit the baseline. Remove it");
  }
  if (workload.proxy && !workload.seconds.empty() && !has_baseline_timing &&
      !section.contains("kernel_runs")) {
    throw_input_error(section.format_location("seconds"),
                      std::format("give the baseline '{}' a timing too, or give 'kernel_runs'",
                                  study.quotes.rows[study.baseline_index].option));
  }
}

Workload read_workload(const TomlSection& explicit_section,
                       std::span<const ProxyBenchmark> proxy_benchmarks, Study& study) {
  const std::vector<std::string> proxy_keys{
      "precision", "offloadable", "reuse",           "case", "n",
      "rest_like", "kernel_runs", "working_set_gib", "nodes"};
  std::vector<std::string> keys{"name", "share", "seconds", "uncertainty", "like", "preset"};
  keys.append_range(proxy_keys);
  explicit_section.require_known_keys(keys);
  const std::optional<Preset> preset = find_preset(explicit_section);
  const TomlSection section =
      preset ? explicit_section.with_defaults(preset->values) : explicit_section;

  Workload workload{.name = section.get_required_string("name"),
                    .share = section.get_number("share", {1e-9, 1}).value_or(1),
                    .uncertainty = section.get_number("uncertainty", {0, 0.99}),
                    .seconds = read_seconds(section.get_section("seconds"), study.quotes)};
  if (workload.name.size() > max_name_bytes) {
    throw_input_error(section.format_location("name"),
                      std::format("longer than the limit of {} bytes", max_name_bytes));
  }
  if (const std::string preset_text = preset ? format_preset_note(*preset, explicit_section) : "";
      !preset_text.empty()) {
    study.notes.push_back(std::format("Workload '{}' {}", workload.name, preset_text));
  }
  if (section.contains("like")) {
    workload.proxy = read_proxy(section, workload.name, proxy_benchmarks, study);
  }
  for (const std::string& key : proxy_keys) {
    if (section.contains(key) && !workload.proxy) {
      throw_input_error(section.format_location(key), "this key requires 'like' or 'preset'");
    }
  }
  check_timings(section, workload, study);
  return workload;
}

void read_workloads(const TomlSection& root, std::span<const ProxyBenchmark> proxy_benchmarks,
                    Study& study) {
  const std::vector<TomlSection> sections = root.get_sections("workload");
  if (sections.size() > max_workload_count) {
    throw_input_error(
        root.format_location("workload"),
        std::format("{} workloads exceed the limit of {}", sections.size(), max_workload_count));
  }
  std::set<std::string> names;
  double total = 0;
  for (const TomlSection& section : sections) {
    study.workloads.push_back(read_workload(section, proxy_benchmarks, study));
    if (!names.insert(study.workloads.back().name).second) {
      throw_input_error(
          section.format_location("name"),
          std::format("another workload is also named '{}'", study.workloads.back().name));
    }
    if (sections.size() > 1 && !section.contains("share")) {
      throw_input_error(section.format_location(),
                        "a workload needs a 'share' if the study has several");
    }
    total += study.workloads.back().share;
  }
  if (std::abs(total - 1) > share_tolerance) {
    throw_input_error(sections.back().format_location("share"),
                      std::format("the shares add up to {:g}, not 1", total));
  }
  for (Workload& workload : study.workloads) {
    workload.share /= total;
  }
}

// The baseline, and the options that have a timing.
std::vector<std::string> list_named_options(const TomlSection& root) {
  std::vector<std::string> names{root.get_required_string("baseline")};
  for (const TomlSection& workload : root.get_sections("workload")) {
    names.append_range(workload.get_section("seconds").list_keys());
  }
  return names;
}

}  // namespace

unsigned get_max_job_node_count(const Study& study) {
  return std::ranges::fold_left(study.workloads | std::views::transform(get_job_node_count), 1U,
                                std::ranges::max);
}

bool has_proxy_workload(const Study& study) {
  return std::ranges::any_of(study.workloads,
                             [](const Workload& workload) { return workload.proxy.has_value(); });
}

Study load_study(const std::filesystem::path& path,
                 std::span<const ProxyBenchmark> proxy_benchmarks) {
  const TomlSection root = TomlSection::load(path);
  root.require_known_keys(
      {"title", "note", "quotes", "catalogue", "baseline", "site", "limits", "workload"});
  Study study{.title = root.get_string("title").value_or(""),
              .note = root.get_string("note").value_or(""),
              .limits = read_limits(root.get_section("limits")),
              .quotes = load_quotes(path.parent_path() / root.get_required_string("quotes"),
                                    list_named_options(root))};
  study.baseline_index = study.quotes.find_option_index(root.get_required_string("baseline"),
                                                        root.format_location("baseline"));
  if (root.contains("catalogue")) {
    study.catalogue_path = path.parent_path() / root.get_required_string("catalogue");
  }
  read_site(root.get_section("site"), study);
  read_workloads(root, proxy_benchmarks, study);
  if (has_proxy_workload(study)) {
    resolve_quoted_hardware(study);
  } else if (!study.catalogue_path.empty()) {
    study.notes.emplace_back(
        "The study's 'catalogue' is ignored, because no workload sets 'like' or 'preset'.");
  }
  return study;
}

}  // namespace flopworth::analysis
