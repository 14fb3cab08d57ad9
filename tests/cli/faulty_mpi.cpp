// A preloaded library that injects the fault named by FAULT into the last rank, through MPI's
// profiling interface. It affects only benchmark messages, and no control messages.
#include <mpi.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <string_view>
#include <thread>
#include <vector>

namespace {

bool has_fault(std::string_view name) {
  int rank = 0;
  int size = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  PMPI_Comm_size(MPI_COMM_WORLD, &size);
  const char* fault = std::getenv("FAULT");
  return rank == size - 1 && fault != nullptr && fault == name;
}

// Flips the sign of the last number, in a copy that outlives any pending send.
const void* corrupt_copy(const void* message, std::size_t bytes) {
  static std::vector<std::vector<char>> copies(256);
  static std::size_t next = 0;
  if (!has_fault("flip") || bytes == 0) {
    return message;
  }
  std::vector<char>& copy = copies[next++ % copies.size()];
  copy.assign(static_cast<const char*>(message), static_cast<const char*>(message) + bytes);
  copy.back() ^= '\x80';
  return copy.data();
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

int MPI_Send(const void* message, int count, MPI_Datatype type, int to, int tag,
             MPI_Comm communicator) {
  return PMPI_Send(corrupt_copy(message, 4UL * count), count, type, to, tag, communicator);
}

int MPI_Isend(const void* message, int count, MPI_Datatype type, int to, int tag,
              MPI_Comm communicator, MPI_Request* request) {
  return PMPI_Isend(corrupt_copy(message, 4UL * count), count, type, to, tag, communicator,
                    request);
}

int MPI_Bcast(void* message, int count, MPI_Datatype type, int root, MPI_Comm communicator) {
  int rank = 0;
  PMPI_Comm_rank(communicator, &rank);
  const int status = PMPI_Bcast(message, count, type, root, communicator);
  if (has_fault("flip") && rank != root) {
    static_cast<char*>(message)[4L * count - 1] ^= '\x80';
  }
  return status;
}

int MPI_Allreduce(const void* terms, void* sums, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm communicator) {
  if (has_fault("slow")) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return PMPI_Allreduce(count == 1 ? corrupt_copy(terms, 8) : terms, sums, count, type, operation,
                        communicator);
}

int MPI_Exscan(const void* term, void* sum, int count, MPI_Datatype type, MPI_Op operation,
               MPI_Comm communicator) {
  const int status = PMPI_Exscan(term, sum, count, type, operation, communicator);
  *static_cast<double*>(sum) += has_fault("flip") ? 1 : 0;
  return status;
}

int MPI_Alltoallv(const void* from, const int* counts, const int* displacements, MPI_Datatype type,
                  void* to, const int* to_counts, const int* to_displacements, MPI_Datatype to_type,
                  MPI_Comm communicator) {
  const int status = PMPI_Alltoallv(from, counts, displacements, type, to, to_counts,
                                    to_displacements, to_type, communicator);
  if (has_fault("flip")) {
    static_cast<char*>(to)[7] ^= '\x80';
  }
  return status;
}

// Only mpi-alltoall and mpi-fft call this, before any blocking call.
int MPI_Type_commit(MPI_Datatype* type) {
  for (const auto& [name, signal_number] :
       {std::pair{"crash", SIGSEGV}, {"kill", SIGKILL}, {"stop", SIGSTOP}}) {
    if (has_fault(name)) {
      std::raise(signal_number);
    }
  }
  while (has_fault("hang")) {
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
  return PMPI_Type_commit(type);
}

// Only a message benchmark calls this. The rank hangs while its own watchdog considers it waiting.
int MPI_Testall(int count, MPI_Request* requests, int* done, MPI_Status* statuses) {
  while (count > 1 && has_fault("deaf")) {
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
  return PMPI_Testall(count, requests, done, statuses);
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
