// Declares the benchmarks of `flopworth cluster` for the registry.
#pragma once

#include "benchmarks/cluster/cluster_benchmark.hpp"

namespace flopworth::benchmarks {

ClusterBenchmark declare_mpi_latency();
ClusterBenchmark declare_mpi_bandwidth();
ClusterBenchmark declare_mpi_allreduce();
ClusterBenchmark declare_mpi_alltoall();
ClusterBenchmark declare_mpi_contention();

ClusterBenchmark declare_mpi_stencil();
ClusterBenchmark declare_mpi_reduction();
ClusterBenchmark declare_mpi_scan();
ClusterBenchmark declare_mpi_gemm();
ClusterBenchmark declare_mpi_fft();

}  // namespace flopworth::benchmarks
