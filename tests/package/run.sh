#!/usr/bin/env bash
# Installs the product as a stranger would, in bare roots of Debian, and runs sessions there.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
root=$(readlink -f "$here/../..")
# shellcheck source=scripts/install.sh
source "$root/scripts/install.sh"

usage() {
  fail "Usage: ./dev package-test [12|13|--quick]" "" \
    "One bare root clones HEAD, follows the README and builds the .deb, and a second installs that." \
    "The release is this machine's unless one is named. --quick builds the .deb here, and only" \
    "installs it."
}

(($# <= 1)) || usage
case ${1:-} in
  12 | 13) release=$1 ;;
  '' | --quick) release=$(os_release VERSION_ID) ;;
  *) usage ;;
esac
declare -A codenames=([12]=bookworm [13]=trixie)

obstacle() {
  if [[ $(os_release ID) != debian || -z ${codenames[${release:-none}]:-} ]]; then
    echo "it needs Debian 12 or 13"
  elif ((EUID != 0)); then
    echo "it needs root"
  elif ! unshare --mount --pid --net --ipc --fork --mount-proc true 2>/dev/null; then
    echo "this machine forbids new namespaces"
  fi
}

if [[ -n $(obstacle) ]]; then
  [[ ${1:-} == --quick ]] || fail "The package test cannot run: $(obstacle)."
  "$root/dev" package
  say "SKIPPED: the package was built, but NOT installed or tested: $(obstacle)."
  exit
fi

install_packages package-test
store=$cache/package-test/$release
mkdir -p "$store"/{archives,ccache}
exec {lock}>"$store/lock"
flock --timeout 3600 "$lock"
# Both stay after a failure, to be looked at. The roots see the second as /mnt/given.
system=$store/system given=$store/given

# inside [OPTION]... COMMAND...: see enter.sh.
inside() {
  timeout --foreground 3h "$here/enter.sh" "$system" --bind "$given" /mnt/given \
    --bind "$store/archives" /var/cache/apt/archives "$@"
}

renew_system() {
  if [[ ! -e $store/bare.tar ]]; then
    say "Making a bare Debian $release"
    make_bare_debian "${codenames[$release]}" "$store/draft.tar" --dpkgopt=force-unsafe-io
    mv "$store/draft.tar" "$store/bare.tar"
  fi
  rm -rf "$system"
  mkdir "$system"
  tar --extract --numeric-owner --file "$store/bare.tar" --directory "$system"
  cp /etc/hosts /etc/resolv.conf "$system/etc/"
}

# publish_head FOLDER: HEAD's files as a new repository. A clone of this one might be shallow, and
# pip's partial clone of a shallow repository hangs.
publish_head() {
  git init --quiet --initial-branch=main "$1"
  git -C "$root" archive HEAD | tar --extract --directory "$1"
  git -C "$1" add --all --force
  git -C "$1" -c user.name=test -c user.email=test@example.com commit --quiet --no-gpg-sign \
    --message "Publish HEAD"
}

test_clone() {
  local objects=$store/ccache settings=()
  # The same release has the same compiler and headers, so nearly all of the build is there already.
  if [[ $release == "$(os_release VERSION_ID)" ]] && command -v ccache >/dev/null; then
    objects=$(ccache --get-config cache_dir)
    settings=(CCACHE_MAXSIZE="$(ccache --get-config max_size)"
      STEADYHAND_WERROR="${STEADYHAND_WERROR:-OFF}")
    mkdir -p "$objects"
  fi
  publish_head "$given/steadyhand.git"
  # pip trusts what this machine does.
  cp /etc/ssl/certs/ca-certificates.crt "$given/"
  renew_system
  inside --bind "$objects" /mnt/ccache env CCACHE_DIR=/mnt/ccache "${settings[@]}" \
    PIP_CERT=/mnt/given/ca-certificates.crt /mnt/given/from_clone.sh
}

test_package() {
  renew_system
  inside /mnt/given/from_package.sh install
  inside --offline /mnt/given/from_package.sh use
}

rm -rf "$given"
cp -r "$here" "$given"
if [[ ${1:-} == --quick ]]; then
  package=$("$root/dev" package)
  cp "$package" "$given/"
else
  test_clone
fi
chmod -R a+rX "$given"
test_package
rm -rf "$system" "$given"
say "The package works on Debian $release, after $SECONDS s"
