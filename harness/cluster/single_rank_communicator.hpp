// The communicator of a single process that runs without MPI.
#pragma once

#include <algorithm>
#include <stdexcept>

#include "backends/communicator.hpp"

namespace flopworth::harness {

class SingleRankCommunicator : public backends::Communicator, public backends::CollectiveBackend {
 public:
  int get_rank() const override { return 0; }
  int get_rank_count() const override { return 1; }
  std::unique_ptr<backends::Communicator> split(int group) override {
    return group == no_group ? nullptr : std::make_unique<SingleRankCommunicator>();
  }

  backends::CollectiveBackend& get_collectives() override { return *this; }

  void send(backends::ByteSpan /*message*/, int /*to*/) override { throw_no_peer(); }
  void receive(backends::ByteSpan /*message*/, int /*from*/) override { throw_no_peer(); }
  void start_send(backends::ByteSpan /*message*/, int /*to*/) override { throw_no_peer(); }
  void start_receive(backends::ByteSpan /*message*/, int /*from*/) override { throw_no_peer(); }
  void broadcast(backends::ByteSpan /*message*/, int /*root*/) override {}
  void all_reduce_sum(backends::ByteSpan terms, backends::ByteSpan sums) override {
    std::ranges::copy(terms, sums.begin());
  }
  double compute_exclusive_sum(double /*term*/) override { return 0; }
  void all_to_all(backends::ByteSpan /*outgoing*/, backends::ByteSpan /*incoming*/) override {}
  void progress_requests() override {}
  void wait_for_requests() override {}

  void all_reduce_max(std::span<double> /*values*/, backends::WaitPolicy /*wait_policy*/) override {
  }
  std::vector<std::string> gather(const std::string& text) override { return {text}; }
  std::vector<std::string> all_gather(const std::string& text) override { return {text}; }
  std::string broadcast_text(std::string text) override { return text; }

 private:
  static void throw_no_peer() {
    throw std::logic_error("point-to-point communication needs more than one rank");
  }
};

}  // namespace flopworth::harness
