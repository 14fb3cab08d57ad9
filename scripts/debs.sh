# shellcheck shell=bash
# Debian's packages unpacked into a directory, which needs no root.

# unpack_debs DIRECTORY ARCHITECTURE APT_COMMAND NAME...: `download` takes just those packages, and
# `install` what they depend on too.
unpack_debs() (
  local directory=$1 architecture=$2 command=$3 work deb
  shift 3
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  mkdir -p "$directory" "$work"/{lists,cache,debs}/partial
  cd "$work/debs" || exit
  if [[ ${DEBIAN_MIRROR:-} && $command == download ]]; then
    curl -fsSL "$DEBIAN_MIRROR/dists/bookworm/main/binary-$architecture/Packages.xz" | xz -d |
      awk -v names=" $* " '$1 == "Package:" { wanted = index(names, " " $2 " ") }
        wanted && $1 == "Filename:" { file = $2 } wanted && $1 == "SHA256:" { print $2, file }' |
      while read -r sum file; do
        curl -fsSLO "$DEBIAN_MIRROR/$file"
        sha256sum --check --quiet <<<"$sum  ${file##*/}"
      done
  elif command -v apt-get >/dev/null; then
    touch "$work/status"
    local apt=(apt-get -qq -o "Dir::State::Lists=$work/lists" -o "Dir::State::status=$work/status"
      -o "Dir::Cache=$work/cache" -o "Dir::Cache::archives=$work/debs" -o "APT::Sandbox::User=$(id -un)"
      -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture" -o Debug::NoLocking=1)
    "${apt[@]}" update || true
    "${apt[@]}" --download-only --no-install-recommends "$command" "$@"
  else
    log_message "Set DEBIAN_MIRROR to the address of a Debian mirror, for these packages: $*"
    exit 1
  fi
  for deb in *.deb; do
    cmake -E tar xf "$deb"
    tar xf data.tar.* -C "$directory"
    rm data.tar.*
  done
)
