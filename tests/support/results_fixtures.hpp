// Synthetic results and proxy benchmarks for tests that measure nothing.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>
#include <vector>

#include "common/errors.hpp"
#include "results/results.hpp"
#include "tests/support/temporary_directory.hpp"

namespace flopworth {

// Matches a function that throws BadInput with all `substrings` in its message.
template <class... Substrings>
auto throws_input_error(const Substrings&... substrings) {
  return testing::ThrowsMessage<BadInput>(testing::AllOf(testing::HasSubstr(substrings)...));
}

std::vector<ProxyBenchmark> make_test_proxies();

// On host "n1". The backend is the part of `id` before the colon.
DeviceInfo make_test_device(const std::string& id, DeviceKind kind,
                            const std::string& name = "Model 100");

// A row of the default size in FP64, with intervals of 1%. If `with_transfers` is 0, it has only a
// resident timing.
results::MeasurementResult make_test_row(const std::string& device, const std::string& benchmark,
                                         double rate, double with_transfers = 0);

// A host whose cpu:0 has these rates.
results::Results make_cpu_node(double gemm, double triad = 100, double peak = 1000);

// Adds a GPU with these gemm rates.
void add_gpu(results::Results& node, const std::string& id, double resident, double with_transfers);

// `count` copies of `node` as the hosts n0, n1, ... of one cluster job.
results::Results make_cluster_job(const results::Results& node, int count);

// A message between two hosts, which takes `seconds` one way.
results::MeasurementResult make_message_row(const std::string& benchmark,
                                            const std::string& case_name, const std::string& host,
                                            const std::string& peer, std::uint64_t bytes,
                                            double seconds);

// Makes a row `factor` times as fast.
void scale_speed(results::MeasurementResult& row, double factor);

// The first row of that host, device and benchmark.
results::MeasurementResult& find_test_row(results::Results& results, const std::string& host,
                                          const std::string& device, const std::string& benchmark);

std::string replace_first(std::string text, const std::string& from, const std::string& to);

}  // namespace flopworth
