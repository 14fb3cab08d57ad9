// Implements communicator.hpp on MPI 3.0. Sites compile this file for their own MPI, so it is C++20
// and links no other part of flopworth.
#include <dlfcn.h>
#include <mpi.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <string>
#include <thread>
#include <tuple>
#include <utility>

#include "backends/communicator.hpp"
#include "common/errors.hpp"

namespace flopworth::backends {
namespace {

int to_mpi_count(std::size_t size) {
  if (size > std::numeric_limits<int>::max()) {
    throw Unsupported("a message of " + std::to_string(size) +
                      " elements does not fit MPI's 32-bit interface; use a smaller --n");
  }
  return static_cast<int>(size);
}

// Counting in 4-byte words lets an int describe a message of up to 8 GiB.
int get_word_count(ByteSpan message) { return to_mpi_count(message.size() / 4); }

// Shared by all communicators of a process, and read by the watchdog.
struct WaitState {
  std::atomic<int> awaited_rank = Mpi::not_waiting;
  std::function<void()> poll = [] {};
};

class ScopedWait {
 public:
  ScopedWait(WaitState& wait_state, int awaited) : wait_state_(wait_state) {
    wait_state_.awaited_rank.store(awaited, std::memory_order_relaxed);
  }
  ScopedWait(const ScopedWait&) = delete;
  ScopedWait& operator=(const ScopedWait&) = delete;
  ~ScopedWait() { wait_state_.awaited_rank.store(Mpi::not_waiting, std::memory_order_relaxed); }

 private:
  WaitState& wait_state_;
};

bool test_requests(std::span<MPI_Request> requests) {
  int done = 0;
  if (requests.size() == 1) {
    MPI_Test(requests.data(), &done, MPI_STATUS_IGNORE);
  } else {
    MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
  }
  return done != 0;
}

// Owns an MPI communicator, and records the waits on it in `wait_state`.
struct MpiGroup {
  MpiGroup(MPI_Comm owned_handle, WaitState& state) : handle(owned_handle), wait_state(state) {
    MPI_Comm_rank(handle, &rank);
    MPI_Comm_size(handle, &rank_count);
    MPI_Group local = MPI_GROUP_NULL;
    MPI_Group world = MPI_GROUP_NULL;
    MPI_Comm_group(handle, &local);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    std::vector<int> local_ranks(rank_count);
    std::iota(local_ranks.begin(), local_ranks.end(), 0);
    world_ranks.resize(rank_count);
    MPI_Group_translate_ranks(local, rank_count, local_ranks.data(), world, world_ranks.data());
    MPI_Group_free(&local);
    MPI_Group_free(&world);
  }
  MpiGroup(const MpiGroup&) = delete;
  MpiGroup& operator=(const MpiGroup&) = delete;
  ~MpiGroup() { MPI_Comm_free(&handle); }

  int get_awaited_peer() const {
    return rank_count == 2 ? world_ranks[1 - rank] : Mpi::multiple_ranks;
  }

  // A spinning rank also yields periodically, in case the awaited rank shares its core.
  void poll_until_complete(std::span<MPI_Request> requests, WaitPolicy wait_policy) const {
    constexpr unsigned spin_count = 2048;
    const ScopedWait waiting(wait_state, Mpi::polling);
    for (unsigned attempt = 1; !test_requests(requests); ++attempt) {
      if (attempt % (wait_policy == WaitPolicy::sleep ? 16 : spin_count) != 0) {
        continue;
      }
      wait_state.poll();
      if (wait_policy == WaitPolicy::sleep) {
        std::this_thread::sleep_for(std::chrono::microseconds(100));
      } else {
        std::this_thread::yield();
      }
    }
  }

  MPI_Comm handle;
  WaitState& wait_state;
  int rank = 0;
  int rank_count = 1;
  std::vector<int> world_ranks;
};

class MpiCollectives final : public CollectiveBackend {
 public:
  explicit MpiCollectives(const MpiGroup& group) : group_(group) {}
  MpiCollectives(const MpiCollectives&) = delete;
  MpiCollectives& operator=(const MpiCollectives&) = delete;
  ~MpiCollectives() override { free_persistent_request(); }

  void send(ByteSpan message, int destination) override {
    const ScopedWait waiting(group_.wait_state, group_.world_ranks[destination]);
    MPI_Send(message.data(), get_word_count(message), MPI_UINT32_T, destination, 0, group_.handle);
  }
  // In a multithreaded process, Open MPI's blocking receive takes locks that add 40 ns to a
  // message. Polling a persistent request avoids them.
  void receive(ByteSpan message, int source) override {
    const auto arguments = std::tuple(message.data(), message.size(), source);
    if (std::exchange(persistent_arguments_, arguments) != arguments ||
        persistent_request_ == MPI_REQUEST_NULL) {
      free_persistent_request();
      MPI_Recv_init(message.data(), get_word_count(message), MPI_UINT32_T, source, 0, group_.handle,
                    &persistent_request_);
    }
    MPI_Start(&persistent_request_);
    group_.poll_until_complete({&persistent_request_, 1}, WaitPolicy::spin);
  }
  void broadcast(ByteSpan message, int root) override {
    const ScopedWait waiting(group_.wait_state, group_.get_awaited_peer());
    MPI_Bcast(message.data(), get_word_count(message), MPI_UINT32_T, root, group_.handle);
  }
  void all_reduce_sum(ByteSpan terms, ByteSpan sums) override {
    const ScopedWait waiting(group_.wait_state, group_.get_awaited_peer());
    MPI_Allreduce(terms.data(), sums.data(), get_word_count(terms) / 2, MPI_DOUBLE, MPI_SUM,
                  group_.handle);
  }

  // A block is one element of a contiguous datatype, so that no displacement overflows an int.
  void all_to_all(ByteSpan outgoing, ByteSpan incoming) override {
    if (counts_.empty()) {
      counts_.assign(group_.rank_count, 1);
      counts_[group_.rank] = 0;
      displacements_.resize(group_.rank_count);
      std::iota(displacements_.begin(), displacements_.end(), 0);
    }
    MPI_Datatype block = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(get_word_count(outgoing.first(outgoing.size() / group_.rank_count)),
                        MPI_UINT32_T, &block);
    MPI_Type_commit(&block);
    const ScopedWait waiting(group_.wait_state, group_.get_awaited_peer());
    MPI_Alltoallv(outgoing.data(), counts_.data(), displacements_.data(), block, incoming.data(),
                  counts_.data(), displacements_.data(), block, group_.handle);
    MPI_Type_free(&block);
  }

  void start_send(ByteSpan message, int destination) override {
    MPI_Isend(message.data(), get_word_count(message), MPI_UINT32_T, destination, 0, group_.handle,
              &pending_requests_.emplace_back());
  }
  void start_receive(ByteSpan message, int source) override {
    MPI_Irecv(message.data(), get_word_count(message), MPI_UINT32_T, source, 0, group_.handle,
              &pending_requests_.emplace_back());
  }
  void progress_requests() override { test_requests(pending_requests_); }
  void wait_for_requests() override {
    group_.poll_until_complete(pending_requests_, WaitPolicy::spin);
    pending_requests_.clear();
  }

 private:
  void free_persistent_request() {
    if (persistent_request_ != MPI_REQUEST_NULL) {
      MPI_Request_free(&persistent_request_);
    }
  }

  const MpiGroup& group_;
  std::vector<MPI_Request> pending_requests_;
  MPI_Request persistent_request_ = MPI_REQUEST_NULL;
  std::tuple<std::byte*, std::size_t, int> persistent_arguments_;
  std::vector<int> counts_, displacements_;
};

class MpiCommunicator final : public Communicator {
 public:
  // Takes ownership of `handle`.
  MpiCommunicator(MPI_Comm handle, WaitState& wait_state) : group_(handle, wait_state) {}

  int get_rank() const override { return group_.rank; }
  int get_rank_count() const override { return group_.rank_count; }
  CollectiveBackend& get_collectives() override { return collectives_; }

  std::unique_ptr<Communicator> split(int group) override {
    const ScopedWait waiting(group_.wait_state, group_.get_awaited_peer());
    MPI_Comm part = MPI_COMM_NULL;
    MPI_Comm_split(group_.handle, group == no_group ? MPI_UNDEFINED : group, group_.rank, &part);
    return part == MPI_COMM_NULL ? nullptr
                                 : std::make_unique<MpiCommunicator>(part, group_.wait_state);
  }

  double compute_exclusive_sum(double term) override {
    const ScopedWait waiting(group_.wait_state, group_.get_awaited_peer());
    double sum = 0;
    MPI_Exscan(&term, &sum, 1, MPI_DOUBLE, MPI_SUM, group_.handle);
    return group_.rank > 0 ? sum : 0;  // MPI leaves rank 0's result undefined
  }

  void all_reduce_max(std::span<double> values, WaitPolicy wait_policy) override {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, values.data(), to_mpi_count(values.size()), MPI_DOUBLE, MPI_MAX,
                   group_.handle, &request);
    group_.poll_until_complete({&request, 1}, wait_policy);
  }

  std::vector<std::string> gather(const std::string& text) override {
    return gather_strings(text, false);
  }
  std::vector<std::string> all_gather(const std::string& text) override {
    return gather_strings(text, true);
  }

  std::string broadcast_text(std::string text) override {
    std::array length{group_.rank == 0 ? static_cast<double>(text.size()) : 0};
    all_reduce_max(length, WaitPolicy::sleep);
    text.resize(static_cast<std::size_t>(length[0]));
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibcast(text.data(), to_mpi_count(text.size()), MPI_CHAR, 0, group_.handle, &request);
    group_.poll_until_complete({&request, 1}, WaitPolicy::spin);
    return text;
  }

 private:
  std::vector<std::string> gather_strings(const std::string& text, bool is_all_gather) const {
    const int length = to_mpi_count(text.size());
    std::vector<int> lengths(group_.rank_count);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, group_.handle, &request);
    group_.poll_until_complete({&request, 1}, WaitPolicy::sleep);

    const bool is_receiver = is_all_gather || group_.rank == 0;
    const int total = to_mpi_count(std::accumulate(lengths.begin(), lengths.end(), std::size_t{0}));
    std::vector<int> offsets(group_.rank_count);
    std::exclusive_scan(lengths.begin(), lengths.end(), offsets.begin(), 0);
    std::string all(is_receiver ? total : 0, '\0');
    if (is_all_gather) {
      MPI_Iallgatherv(text.data(), length, MPI_CHAR, all.data(), lengths.data(), offsets.data(),
                      MPI_CHAR, group_.handle, &request);
    } else {
      MPI_Igatherv(text.data(), length, MPI_CHAR, all.data(), lengths.data(), offsets.data(),
                   MPI_CHAR, 0, group_.handle, &request);
    }
    group_.poll_until_complete({&request, 1}, WaitPolicy::spin);
    std::vector<std::string> texts;
    for (int from = 0; is_receiver && from < group_.rank_count; ++from) {
      texts.push_back(all.substr(offsets[from], lengths[from]));
    }
    return texts;
  }

  MpiGroup group_;
  MpiCollectives collectives_{group_};
};

// Open MPI 4's MPIX_Query_cuda_support tells only how the library was built. Its control variable
// opal_cuda_support can turn the support off, as conda-forge's build does by default.
bool is_cuda_support_disabled() {
  int provided = 0;
  if (MPI_T_init_thread(MPI_THREAD_FUNNELED, &provided) != MPI_SUCCESS) {
    return false;
  }
  int index = 0;
  int count = 0;
  MPI_T_cvar_handle handle{};
  std::uint64_t value = 0;  // its type is bool or int, by the version
  bool is_disabled = false;
  if (MPI_T_cvar_get_index("opal_cuda_support", &index) == MPI_SUCCESS &&
      MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count) == MPI_SUCCESS) {
    is_disabled = count != 1 || MPI_T_cvar_read(handle, &value) != MPI_SUCCESS || value == 0;
    MPI_T_cvar_handle_free(&handle);
  }
  MPI_T_finalize();
  return is_disabled;
}

class MpiSession final : public Mpi {
 public:
  MpiSession() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm duplicate = MPI_COMM_NULL;  // MPI_COMM_WORLD itself carries only heartbeats
    MPI_Comm_dup(MPI_COMM_WORLD, &duplicate);
    world_ = std::make_unique<MpiCommunicator>(duplicate, wait_state_);
  }
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
  ~MpiSession() override {
    receive_heartbeats();
    world_.reset();
    MPI_Finalize();
  }

  Communicator& get_world() override { return *world_; }

  std::string get_version() const override {
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
    int length = 0;
    MPI_Get_library_version(text.data(), &length);
    const std::string all = text.data();
    return all.substr(
        0, all.find_first_of(",\n"));  // the rest may name the builder and the build host
  }

  // MPI has no standard query. Open MPI and MPICH export a function, and Cray MPICH reads a
  // variable.
  bool is_cuda_aware() const override {
    Dl_info library{};
    ::dladdr(reinterpret_cast<void*>(&PMPI_Init), &library);
    auto* const query = reinterpret_cast<int (*)()>(
        ::dlsym(::dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD), "MPIX_Query_cuda_support"));
    const char* cray = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
    return (query != nullptr && query() != 0 && !is_cuda_support_disabled()) ||
           (cray != nullptr && *cray == '1' && get_version().find("CRAY") != std::string::npos);
  }

  int get_awaited_rank() const override { return wait_state_.awaited_rank; }
  void set_poll_callback(std::function<void()> poll) override {
    wait_state_.poll = std::move(poll);
  }

  void send_heartbeat() override {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(nullptr, 0, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request);
  }

  std::vector<int> receive_heartbeats() final {
    std::vector<int> ranks;
    int found = 0;
    MPI_Status status{};
    while (MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, &status), found != 0) {
      MPI_Recv(nullptr, 0, MPI_CHAR, status.MPI_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      ranks.push_back(status.MPI_SOURCE);
    }
    return ranks;
  }

 private:
  WaitState wait_state_;
  std::unique_ptr<MpiCommunicator> world_;
};

}  // namespace

Mpi* flopworth_open_mpi() { return new MpiSession; }

}  // namespace flopworth::backends
