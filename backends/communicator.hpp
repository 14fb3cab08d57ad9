// The interfaces of the MPI module. They contain no MPI type, so only that module depends on the
// MPI implementation. Sites compile this header as C++20.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace flopworth::backends {

// Host memory, or device memory where the implementation accepts device addresses.
using ByteSpan = std::span<std::byte>;

// The data transfers that the cluster benchmarks measure. Sizes are multiples of 4 bytes.
//
// MPI's implementation blocks, as an application's calls do. One for NCCL or RCCL would be created
// for a device's stream, and only enqueue its operations there. So a caller may rely on a result
// only in work that it enqueues on that device afterwards, or once it has synchronized the device.
class CollectiveBackend {
 public:
  virtual ~CollectiveBackend() = default;

  virtual void broadcast(ByteSpan message, int root) = 0;
  // Both hold doubles.
  virtual void all_reduce_sum(ByteSpan terms, ByteSpan sums) = 0;
  // Both hold one block for each rank. A rank's block for itself is not copied.
  virtual void all_to_all(ByteSpan outgoing, ByteSpan incoming) = 0;

  virtual void send(ByteSpan message, int destination) = 0;
  virtual void receive(ByteSpan message, int source) = 0;

  // Concurrent messages. Those started before one wait_for_requests() form an NCCL group.
  virtual void start_send(ByteSpan message, int destination) = 0;
  virtual void start_receive(ByteSpan message, int source) = 0;
  // Most MPI implementations advance a started message only inside an MPI call.
  virtual void progress_requests() = 0;
  virtual void wait_for_requests() = 0;
};

// Whether a waiting rank spins, or sleeps so that it does not disturb other ranks' measurements.
enum class WaitPolicy { spin, sleep };

// A group of ranks and its control messages, which are in host memory. An error inside MPI aborts
// the job with MPI's own message.
class Communicator {
 public:
  static constexpr int no_group = -1;

  virtual ~Communicator() = default;

  virtual int get_rank() const = 0;
  virtual int get_rank_count() const = 0;

  // The ranks that pass the same `group`, in their current order; null for no_group.
  virtual std::unique_ptr<Communicator> split(int group) = 0;

  // The blocking transfers among these ranks. It lives as long as the communicator.
  virtual CollectiveBackend& get_collectives() = 0;

  // The sum of `term` over the lower ranks. It blocks.
  virtual double compute_exclusive_sum(double term) = 0;

  // These poll, so that a rank that waits in them still sends heartbeats.
  virtual void all_reduce_max(std::span<double> values, WaitPolicy wait_policy) = 0;
  virtual std::vector<std::string> gather(const std::string& text) = 0;  // empty except on rank 0
  virtual std::vector<std::string> all_gather(const std::string& text) = 0;
  virtual std::string broadcast_text(std::string text) = 0;  // from rank 0
};

// Owns MPI from initialisation to finalisation. Only the thread that opened it may use it, except
// for get_awaited_rank().
class Mpi {
 public:
  // The values of get_awaited_rank() that are not ranks.
  static constexpr int not_waiting = -1;
  static constexpr int polling = -2;
  static constexpr int multiple_ranks = -3;

  virtual ~Mpi() = default;

  virtual Communicator& get_world() = 0;
  virtual std::string get_version() const = 0;
  virtual bool is_cuda_aware() const = 0;

  // The world rank on which a blocking call is waiting.
  virtual int get_awaited_rank() const = 0;

  // `poll` is called repeatedly during a long wait, and may send and receive heartbeats.
  virtual void set_poll_callback(std::function<void()> poll) = 0;
  virtual void send_heartbeat() = 0;
  virtual std::vector<int> receive_heartbeats() = 0;  // on rank 0
};

extern "C" Mpi* flopworth_open_mpi();

}  // namespace flopworth::backends
