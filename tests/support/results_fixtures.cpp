#include "tests/support/results_fixtures.hpp"

#include <algorithm>
#include <bit>

namespace flopworth {
namespace {

template <class Count>
ProxyBenchmark make_test_proxy(const char* name, std::vector<std::string> cases, std::uint64_t n,
                               Count count) {
  return {
      name, std::move(cases), n, std::string(name) == "fft",
      [count](const std::string& /*case_name*/, const std::string& precision, std::uint64_t size) {
        Work work = count(size);
        work.bytes *= precision == "fp64" ? 8 : 4;
        return work;
      }};
}

}  // namespace

std::vector<ProxyBenchmark> make_test_proxies() {
  using N = std::uint64_t;
  return {
      make_test_proxy("gemm", {"nn", "nt"}, 4096,
                      [](N n) { return Work{2 * n * n * n, 3 * n * n}; }),
      make_test_proxy("reduction", {"sum"}, 1 << 26, [](N n) { return Work{n, n}; }),
      make_test_proxy("fft", {"forward", "inverse"}, 4096,
                      [](N n) { return Work{5 * n * std::countr_zero(n), 4 * n}; }),
      make_test_proxy("stencil", {"nine-point"}, 8192,
                      [](N n) { return Work{11 * n * n, 2 * n * n}; }),
      make_test_proxy("spmv", {"csr", "sliced"}, 1 << 19, [](N n) { return Work{2 * n, 2 * n}; }),
      make_test_proxy("memory-bandwidth", {"triad", "read", "write", "copy"}, 1 << 26,
                      [](N n) { return Work{2 * n, 3 * n}; })};
}

DeviceInfo make_test_device(const std::string& id, DeviceKind kind, const std::string& name) {
  return {
      .host = "n1", .id = id, .backend = id.substr(0, id.find(':')), .kind = kind, .name = name};
}

results::MeasurementResult make_test_row(const std::string& device, const std::string& benchmark,
                                         double rate, double with_transfers) {
  const bool counts_bytes =
      benchmark == "reduction" || benchmark == "memory-bandwidth" || benchmark == "transfer";
  results::MeasurementResult row{.host = "n1",
                                 .device = device,
                                 .benchmark = benchmark,
                                 .precision = "fp64",
                                 .variant = "portable",
                                 .n = 1000,
                                 .unit = counts_bytes ? "GB/s" : "GFLOP/s",
                                 .work = {1'000'000'000, 1'000'000'000}};
  for (const ProxyBenchmark& proxy : make_test_proxies()) {
    if (proxy.benchmark == benchmark) {
      row.case_name = proxy.cases.front();
      row.n = proxy.default_n;
      row.work = proxy.count_work(row.case_name, row.precision, row.n);
    }
  }
  const auto make_timing = [&](double median) {
    const auto work = static_cast<double>(counts_bytes ? row.work.bytes : row.work.flops);
    return results::Timing{std::vector(6, work / 1e9 / median),
                           {median, 0.99 * median, 1.01 * median}};
  };
  row.resident = make_timing(rate);
  if (with_transfers > 0) {
    row.with_transfers = make_timing(with_transfers);
  }
  return row;
}

results::Results make_cpu_node(double gemm, double triad, double peak) {
  return {.complete = true,
          .hosts = {{.name = "n1", .sockets = 2, .cores = 64, .usable_cores = 64}},
          .devices = {make_test_device("cpu:0", DeviceKind::cpu, "EPYC 9654")},
          .rows = {make_test_row("cpu:0", "gemm", gemm, gemm),
                   make_test_row("cpu:0", "memory-bandwidth", triad),
                   make_test_row("cpu:0", "peak-flops", peak)}};
}

void add_gpu(results::Results& node, const std::string& id, double resident,
             double with_transfers) {
  node.devices.push_back(make_test_device(id, DeviceKind::gpu, "NVIDIA A100"));
  node.rows.push_back(make_test_row(id, "gemm", resident, with_transfers));
}

results::Results make_cluster_job(const results::Results& node, int count) {
  results::Results job{.complete = true};
  for (int i = 0; i < count; ++i) {
    const std::string host = "n" + std::to_string(i);
    job.hosts.emplace_back(node.hosts.at(0)).name = host;
    job.ranks.push_back({.rank = static_cast<unsigned>(i), .host = host});
    for (const DeviceInfo& device : node.devices) {
      job.devices.emplace_back(device).host = host;
    }
    for (const results::MeasurementResult& row : node.rows) {
      job.rows.emplace_back(row).host = host;
    }
  }
  return job;
}

results::MeasurementResult make_message_row(const std::string& benchmark,
                                            const std::string& case_name, const std::string& host,
                                            const std::string& peer, std::uint64_t bytes,
                                            double seconds) {
  const bool is_latency = benchmark == "mpi-latency";
  const double median = is_latency ? seconds * 1e6 : static_cast<double>(bytes) / seconds / 1e9;
  return {
      .host = host,
      .device = "cpu:0",
      .benchmark = benchmark,
      .case_name = case_name,
      .precision = "fp64",
      .variant = "portable",
      .n = bytes / 8,
      .unit = is_latency ? "us" : "GB/s",
      .work = {.bytes = bytes},
      .rank_count = 2,
      .host_count = 2,
      .peer = peer,
      .message_bytes = bytes,
      .resident = results::Timing{std::vector(6, seconds), {median, 0.99 * median, 1.01 * median}}};
}

void scale_speed(results::MeasurementResult& row, double factor) {
  results::Timing make_timing = row.resident.value_or(results::Timing{});
  for (double* bound :
       {&make_timing.metric.median, &make_timing.metric.low, &make_timing.metric.high}) {
    *bound *= results::is_time(row) ? 1 / factor : factor;
  }
  std::ranges::for_each(make_timing.seconds, [&](double& seconds) { seconds /= factor; });
  row.resident = make_timing;
}

results::MeasurementResult& find_test_row(results::Results& results, const std::string& host,
                                          const std::string& device, const std::string& benchmark) {
  return results.rows.at(std::ranges::find_if(results.rows,
                                              [&](const results::MeasurementResult& row) {
                                                return row.host == host && row.device == device &&
                                                       row.benchmark == benchmark;
                                              }) -
                         results.rows.begin());
}

std::string replace_first(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);  // throws if `from` is not there
}

}  // namespace flopworth
