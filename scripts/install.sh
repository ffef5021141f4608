# shellcheck shell=bash
# Installs Debian packages, Python environments and tools. The caller sets $root.
# Progress goes to standard error, which keeps standard output for the command's own result.

: "${root:?}"
cache=${XDG_CACHE_HOME:-${HOME:-$root/build}/.cache}/steadyhand

say() { printf '==> %s\n' "$*" >&2; }

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

# os_release KEY
os_release() { sed -n "s/^$1=//p" /etc/os-release | tr -d '"'; }

# packages_of GROUP...
packages_of() {
  awk -v groups=" $* " '
    /^\[/ { wanted = index(groups, " " substr($1, 2, length($1) - 2) " "); next }
    wanted && NF && !/^#/ { print $1 }' "$root/scripts/packages.txt" | sort -u
}

# Names, also virtual ones, that an installed package answers to.
installed_packages() {
  dpkg-query --show --showformat='${db:Status-Status} ${Package},${Provides}\n' |
    sed -n 's/^installed //p' | tr ',' '\n' | awk 'NF { print $1 }' | sort -u
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

apt_get() {
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300 \
    -o Acquire::Retries=3 -o Dpkg::Use-Pty=0 "$@" </dev/null >&2
}

# install_packages GROUP...
install_packages() {
  local missing
  [[ ${STEADYHAND_INSTALL:-1} != 0 ]] || return 0
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    fail "This system has no apt. Install its equivalents of these Debian packages:" "" \
      "$(packages_of "$@" | xargs | fold -s -w 100)" "" \
      "Then run the same command with STEADYHAND_INSTALL=0 in the environment."
  fi
  mapfile -t missing < <(comm -23 <(packages_of "$@") <(installed_packages))
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)) && ! command -v sudo >/dev/null; then
    fail "Packages are missing, and there is no sudo. As root, run:" "" \
      "  apt-get install --no-install-recommends ${missing[*]}"
  fi
  say "Installing ${missing[*]}"
  # As the package does, to keep Debian from starting a system-wide database.
  if [[ " ${missing[*]} " == *" postgresql "* ]]; then
    as_root sh "$root/deploy/debian/preinst" install >&2
  fi
  # One broken source need not keep the others from serving.
  apt_get update || say "apt-get update failed; trying with the lists that are here"
  apt_get install --yes --no-install-recommends "${missing[@]}"
}

# make_bare_debian RELEASE ARCHIVE [OPTION]...: the least that has apt. mmdebstrap gets the options.
make_bare_debian() {
  local settings
  # Its apt then reaches Debian in the way that this machine's does.
  settings=$(apt-config dump Acquire | grep -Ei '::(Proxy|Check-Valid-Until|Check-Date) ' || true)
  # Elsewhere, apt's own user might not reach its downloads.
  TMPDIR=/tmp mmdebstrap --quiet --variant=apt --aptopt="$settings" "${@:3}" "$1" "$2"
}

# make_venv FOLDER REQUIREMENTS
make_venv() {
  if cmp -s "$2" "$1/requirements.txt"; then return; fi
  say "Installing the Python packages of ${2#"$root"/}"
  python3 -m venv --clear "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check --requirement "$2" >&2
  cp "$2" "$1/requirements.txt"
}

# make_node_modules FOLDER PACKAGE_JSON
make_node_modules() {
  provide_program npm
  if cmp -s "$2" "$1/installed.json"; then return; fi
  say "Installing the npm packages of ${2#"$root"/}"
  mkdir -p "$1"
  cp "$2" "$1/package.json"
  npm install --prefix "$1" --include=dev --ignore-scripts --no-audit --no-fund --no-package-lock >&2
  cp "$2" "$1/installed.json"
}

# provide_tool PROGRAM [PACKAGE]
# Puts a program that Debian lacks on the PATH, from conda-forge if it is not there yet.
provide_tool() {
  if command -v "$1" >/dev/null; then return; fi
  local prefix=$cache/tools/$1
  if [[ ! -x $prefix/bin/$1 ]]; then
    command -v micromamba >/dev/null ||
      fail "$1 is not on the PATH. Install it, or install micromamba, which can then fetch it."
    say "Installing $1 into $prefix"
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "${2:-$1}" >&2
  fi
  PATH=$PATH:$prefix/bin
}

# provide_program PROGRAM
# Installs the group of that name, unless the PATH has the program from anywhere.
provide_program() {
  command -v "$1" >/dev/null || install_packages "$1"
}

# Debian lacks it. Without micromamba it is built, once.
provide_grpcurl() {
  local folder=$cache/tools/grpcurl/bin
  if ! command -v grpcurl >/dev/null && ! command -v micromamba >/dev/null &&
    [[ ! -x $folder/grpcurl ]]; then
    provide_program go
    say "Building grpcurl into $folder"
    # A version that is old enough for Debian 12's Go.
    GOBIN=$folder go install github.com/fullstorydev/grpcurl/cmd/grpcurl@v1.8.9 >&2
  fi
  provide_tool grpcurl
}
