# The compiler and the libraries, from conda-forge, for a host without root or without Debian's
# packages. See docs/installing.md.
name: flopworth
channels:
  - conda-forge
  - nodefaults
dependencies:
  # What is built with these runs wherever glibc is 2.28 or newer.
  - binutils
  - gcc=16
  - gxx=16
  - sysroot_linux-64=2.28
  - _openmp_mutex=*=*gnu
  - cmake>=4.4
  - ninja
  - pkg-config
  - patchelf
  - curl
  - xz

  - benchmark
  - cli11
  - coin-or-cbc
  - libboost-headers
  - libhwloc
  - libhwy
  - libxml2-devel  # hwloc's pkg-config file names it
  - nlohmann_json
  - tomlplusplus
  # CBC needs a LAPACK, and the reference one is small enough for the portable archive.
  - libblas=*=*netlib
  - liblapack=*=*netlib

  # Without one of these, only a backend, a variant or MPI is lost.
  - clblast
  - clhpp
  - eigen
  - fftw
  - ocl-icd
  - ocl-icd-system
  - openblas=*=pthreads*
  - openmpi=4.1  # the archive must load both Open MPI 4 and 5
