# shellcheck shell=bash disable=SC2034
# What the scripts share: installing packages, and building. They source it, from the project's root.

build_packages=(
  libc6-dev ninja-build pkg-config coinor-libcbc-dev libbenchmark-dev libboost-dev libcli11-dev
  libcsv-dev libhwloc-dev libhwy-dev libjs-chart.js libkainjow-mustache-dev
  librandom123-dev libtomlplusplus-dev nlohmann-json3-dev
)

# Without one of these, only a backend, a variant or MPI is lost.
module_packages=(
  ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd libclblast-dev libvkfft-dev
  libopenblas-openmp-dev libfftw3-dev libdnnl-dev libeigen3-dev libopenmpi-dev openmpi-bin
  g++-12 # the host compiler of nvcc, which refuses GCC 16
)

test_packages=(
  libboost-context-dev libgtest-dev libgmock-dev librapidcheck-dev libvalijson-dev
  groff-base iproute2 locales oclgrind
)

build_directory=build

log_message() { echo "$*" >&2; }

# install_packages NAME...: installs those that are missing. Fails if it cannot.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    log_message "This is not Debian or Ubuntu, so nothing is installed. Needed, by Debian's names: $*"
    return 0
  fi
  local name missing=() as_root=()
  for name in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$name" 2>/dev/null) == *[ih]i* ]] ||
      missing+=("$name")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      log_message "There is no sudo. As root, run: apt-get install ${missing[*]}"
      return 1
    fi
    as_root=(sudo)
  fi
  log_message "Installing ${as_root:+with sudo: }${missing[*]}"
  # One unreachable source among many fails the update, and need not fail the install.
  "${as_root[@]}" apt-get -qq update >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
}

# create_environment PREFIX ARGUMENT...: a conda environment of conda-forge's packages. The arguments
# are package names, or --file and an environment file.
create_environment() {
  local conda command=(create --override-channels --channel conda-forge)
  if ! conda=$(command -v micromamba || command -v mamba || command -v conda); then
    log_message "micromamba, mamba or conda is needed to install: ${*:2}"
    return 1
  fi
  [[ $2 != --file ]] || command=(env create)
  log_message "Installing in ${1#"$PWD"/}: ${*:2}"
  rm -rf "$1"
  CONDA_ALWAYS_YES=true "$conda" "${command[@]}" --quiet --prefix "$1" "${@:2}" >&2 </dev/null
}

# install_tools NAME PACKAGE...: build-tools/NAME, with those conda packages.
install_tools() {
  local prefix=$PWD/build-tools/$1
  [[ $(cat "$prefix/packages" 2>/dev/null) != "${*:2}" ]] || return 0
  create_environment "$prefix" "${@:2}" && echo "${*:2}" >"$prefix/packages"
}

# is_version_at_least MINIMUM VERSION
is_version_at_least() { printf '%s\n' "$1" "$2" | sort --check=quiet --version-sort; }

# Puts CMake 4.4 on the PATH, and GCC 16 in CC and CXX: the host's own, or else conda-forge's.
select_toolchain() {
  local name compiler
  if ! is_version_at_least 4.4 "$(cmake --version 2>/dev/null | grep -om 1 '[0-9][0-9.]*')"; then
    install_tools cmake 'cmake>=4.4'
    mkdir -p build-tools/bin
    ln -sf "$PWD"/build-tools/cmake/bin/{cmake,cpack,ctest} build-tools/bin
    PATH=$PWD/build-tools/bin:$PATH
  fi
  for name in "${CXX:-g++}" g++-16; do
    if "$name" -dM -E -x c++ /dev/null 2>/dev/null | grep -E '__GNUC__ (1[6-9]|[2-9].)$' >/dev/null; then
      export CXX=$name CC=${CC:-${name/g++/gcc}}
      return
    fi
  done
  install_tools gcc gcc=16 gxx=16
  # With the host's root as sysroot, the compiler finds the host's libraries.
  mkdir -p build-tools/bin
  for compiler in gcc g++; do
    printf '#!/usr/bin/env bash\nexec %q --sysroot=/ -B/usr/lib/%s-linux-gnu -idirafter /usr/include/%s-linux-gnu "$@"\n' \
      "$PWD/build-tools/gcc/bin/$compiler" "$(uname -m)" "$(uname -m)" >"build-tools/bin/$compiler-16"
    chmod +x "build-tools/bin/$compiler-16"
  done
  export CC=$PWD/build-tools/bin/gcc-16 CXX=$PWD/build-tools/bin/g++-16
}

# The option with which Clang uses GCC 16's standard library.
get_clang_library_option() {
  echo "--gcc-install-dir=$(dirname "$(realpath "$("$CXX" -print-libgcc-file-name)")")"
}

# build PRESET TARGET [CMAKE OPTION...]: the presets are those of CMakePresets.json.
build() {
  log_message "Building in $build_directory/"
  cmake --preset "$1" -B "$build_directory" --log-level=NOTICE "${@:3}" >/dev/null
  cmake --build "$build_directory" --parallel "$(env -u OMP_NUM_THREADS nproc)" --target "$2" >&2
}
