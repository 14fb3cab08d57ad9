// Decides whether a quote's CPUs and GPUs are taken from its results or from the catalogue.
#include "analysis/purchase/performance/node_model.hpp"

#include <algorithm>
#include <format>
#include <iterator>
#include <ranges>
#include <set>
#include <utility>

#include "analysis/hardware/hardware_catalogue.hpp"
#include "analysis/model/distinct_gpus.hpp"
#include "analysis/model/median_host.hpp"
#include "common/input/input_error.hpp"
#include "results/cluster_summary.hpp"

namespace flopworth::analysis {
namespace {

constexpr std::size_t max_device_count = 512;

// A run with a device selection may omit the other devices from its results.
bool may_hide_devices(const results::Results& results) {
  const auto is_selection_option = [](const std::string& argument) {
    return argument.starts_with("--device") || argument.starts_with("--backend");
  };
  const auto is_visibility_variable = [](const auto& variable) {
    return variable.first.ends_with("_VISIBLE_DEVICES") || variable.first == "ZE_AFFINITY_MASK" ||
           variable.first == "GPU_DEVICE_ORDINAL";
  };
  return std::ranges::any_of(results.command_line, is_selection_option) ||
         std::ranges::any_of(results.environment, is_visibility_variable);
}

// A partition's rate, such as a MIG instance's, must not be combined with a whole card's price.
void require_whole_gpus(const Quote& quote, const std::vector<results::DeviceResults>& devices) {
  const bool quotes_instances = is_partition_name(quote.gpu);
  for (const results::DeviceResults& entry : devices) {
    const bool is_partition =
        !entry.device->part_of.empty() ||
        (entry.device->kind != DeviceKind::cpu && is_partition_name(entry.device->name));
    if (is_partition && !quotes_instances && quote.gpus != 0.0) {
      throw_input_error(
          quote.location,
          std::format(
              "the results were measured on '{}', which is part of a GPU. Measure the whole GPU, "
              "or give that name in the column 'gpu' if the price is for such partitions",
              entry.device->name));
    }
  }
}

std::string format_projection_note(const QuotedParts& quoted, const std::string& user_file,
                                   const std::string& mismatch) {
  return std::format("the rates of {} are projected from {}, not measured{}", quoted.format_label(),
                     user_file.empty() ? "published peaks" : "the peaks in " + user_file,
                     mismatch.empty() ? "" : ": " + mismatch);
}

}  // namespace

NodeModel::NodeModel(const Quote& quote, results::ResultsCache& files)
    : quote_(quote), cpu_source_{{quote, DeviceKind::cpu}}, gpu_source_{{quote, DeviceKind::gpu}} {
  std::vector<results::DeviceResults> devices;
  std::set<std::string> hosts;
  std::set<std::string> job_hosts;
  for (const std::filesystem::path& path : quote.results_paths) {
    const results::Results& results = files.load(path);
    is_complete_ = is_complete_ && results.complete;
    lists_all_devices_ = lists_all_devices_ || !may_hide_devices(results);
    std::ranges::for_each(results.ranks,
                          [&](const RankInfo& rank) { job_hosts.insert(rank.host); });
    if (const std::optional<results::NetworkFit> fit = results::fit_measured_network(results);
        fit && fit->between_hosts) {
      network_ = fit->network;
    }
    for (results::DeviceResults& device : results::group_by_device(results)) {
      hosts.insert(device.device->host);
      devices.push_back(std::move(device));
    }
  }
  const auto median_host = hosts.size() > 1 && std::ranges::includes(job_hosts, hosts)
                               ? find_median_host(devices)
                               : std::nullopt;
  if (median_host) {
    std::erase_if(devices, [&](const results::DeviceResults& entry) {
      return entry.device->host != median_host;
    });
    median_host_note_ = std::format("its rates are those of {}, the median of {} hosts",
                                    *median_host, hosts.size());
  } else if (hosts.size() > 1) {
    throw_input_error(quote.location,
                      std::format("the results cover {} hosts, including '{}' and '{}'. Give the "
                                  "results of one node, or of one cluster job on identical nodes",
                                  hosts.size(), *hosts.begin(), *hosts.rbegin()));
  }
  if (devices.size() > max_device_count) {
    throw_input_error(quote.location,
                      std::format("the results list {} devices, more than the limit of {}",
                                  devices.size(), max_device_count));
  }
  std::erase_if(devices,
                [](const results::DeviceResults& entry) { return is_sub_device(*entry.device); });
  require_whole_gpus(quote, devices);
  // OpenCL on a CPU runs kernels written for GPUs, so it represents neither the CPUs nor a GPU.
  std::ranges::copy_if(devices, std::back_inserter(cpu_), [](const results::DeviceResults& device) {
    return device.device->kind == DeviceKind::cpu && device.device->backend == "cpu";
  });
  gpus_ = find_distinct_gpus(devices);
  if (quote.gpus == 0.0) {
    has_unquoted_gpus_ = !std::exchange(gpus_, {}).empty();
  }
  resolve_cpu_source();
  if (has_gpus()) {
    resolve_gpu_source();
  }
}

bool NodeModel::has_gpus() const {
  return quote_.gpus ? *quote_.gpus > 0 : !gpus_.empty() || !quote_.gpu.empty();
}

bool NodeModel::matches_measured_hardware() const {
  const bool has_all_gpus =
      quote_.gpus
          ? get_quoted_device_count() == static_cast<double>(gpus_.size()) && !has_unquoted_gpus_
          : lists_all_devices_;
  return has_all_gpus && cpu_source_.mismatch.empty() && gpu_source_.mismatch.empty();
}

std::optional<double> NodeModel::get_quoted_device_count() const {
  if (!quote_.gpus || gpus_.empty()) {
    return quote_.gpus;
  }
  // Without a model name, a count that equals the measured one is read as devices, not modules.
  const DeviceInfo& device = *gpus_.front().front().device;
  if (quote_.gpu.empty() && *quote_.gpus == static_cast<double>(gpus_.size())) {
    return quote_.gpus;
  }
  return *quote_.gpus *
         get_devices_per_module(quote_.gpu.empty() ? device.name : quote_.gpu, device);
}

bool NodeModel::has_identical_gpus() const {
  return std::ranges::all_of(gpus_, [&](const Processor& gpu) {
    return gpu.front().device->name == gpus_.front().front().device->name;
  });
}

// The catalogue is used only for hardware that the results do not list, so that a projection never
// masks a failed or skipped measurement.
void NodeModel::resolve_cpu_source() {
  auto& [quoted, mismatch, projection_note, unverified_name] = cpu_source_;
  bool is_absent = quote_.results_paths.empty();
  for (const results::DeviceResults& cpu : cpu_) {
    const HostInfo host = cpu.host != nullptr ? *cpu.host : HostInfo{};
    const ModelMatch match = std::max(
        quoted.match_device(*cpu.device),
        host.cpu.empty() ? ModelMatch::different : quoted.match_device({.name = host.cpu}));
    if (match == ModelMatch::unverified) {
      unverified_name = cpu.device->name;
    }
    if (match == ModelMatch::different) {
      mismatch = std::format("the quote has '{}', but the results were measured on '{}'",
                             quote_.cpu, cpu.device->name);
      is_absent = true;
    } else if (quote_.sockets && host.sockets > 0 && *quote_.sockets != host.sockets) {
      mismatch = std::format("the quote has {} sockets, but the measured host has {}",
                             *quote_.sockets, host.sockets);
    }
  }
  if (const Part* part = quoted.get_part(); is_absent && part != nullptr) {
    projection_note = format_projection_note(quoted, part->user_file, mismatch);
  }
  if (quote_.results_paths.empty()) {
    mismatch = "the quote names no results file, and its 'cpu' is not a catalogue part";
  }
}

void NodeModel::resolve_gpu_source() {
  auto& [quoted, mismatch, projection_note, unverified_name] = gpu_source_;
  ModelMatch match = ModelMatch::different;
  for (const results::DeviceResults& view : gpus_ | std::views::join) {
    match = std::max(match, quoted.match_device(*view.device));
  }
  if (match != ModelMatch::different) {
    if (match == ModelMatch::unverified) {
      unverified_name = gpus_.front().front().device->name;
    }
    if (quote_.gpus && get_quoted_device_count() != static_cast<double>(gpus_.size()) &&
        !has_identical_gpus()) {
      mismatch = std::format("the quote has {} GPUs, but the results list {} of different models",
                             *quote_.gpus, gpus_.size());
    }
    return;
  }
  if (!gpus_.empty()) {
    mismatch = std::format("the quote has '{}', but the results were measured on '{}'", quote_.gpu,
                           gpus_.front().front().device->name);
  }
  if (const Part* part = quoted.get_part()) {
    projection_note = format_projection_note(quoted, part->user_file, mismatch);
    const Part* host = cpu_source_.quoted.get_part();
    if (host == nullptr && !cpu_.empty()) {
      host = quote_.catalogue->find(cpu_.front().device->name, DeviceKind::cpu);
    }
    const bool is_slot_known = quoted.limit_link_to_slot(host);
    if (part->link_gb_per_s) {
      projection_note += std::format(
          ". Transfers use a link of {:g} GB/s{}", *part->link_gb_per_s,
          is_slot_known ? "" : ", assuming that the host's slot is as fast as the card");
    }
    if (quote_.gpus > 1.0) {
      projection_note +=
          ". Rates and transfers are assumed to scale linearly with the number of GPUs";
    }
  }
  if (gpus_.empty()) {
    mismatch = "the quote has a GPU, but no results file lists one";
  }
}

std::vector<const Part*> NodeModel::get_projected_parts() const {
  std::vector<const Part*> parts;
  for (const HardwareSource* source : {&cpu_source_, &gpu_source_}) {
    if (!source->projection_note.empty()) {
      parts.push_back(
          quote_.catalogue->find(source->quoted.get_part()->name, source->quoted.get_part()->kind));
    }
  }
  return parts;
}

}  // namespace flopworth::analysis
