#!/usr/bin/env bash
# images.sh FOLDER prebuilt|compiled: builds the images with no registry, and leaves them in
# FOLDER/images as archives. "prebuilt" puts build/bin on this machine's own release of Debian,
# and "compiled" compiles on Debian 13. Bases, layers and objects stay in the user's cache folder.
set -euo pipefail

# In namespaces of its own, so that no mount and no builder outlives it.
(($$ == 1)) || exec unshare --mount --pid --fork --kill-child --mount-proc "$0" "$@"

root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck source=scripts/install.sh
source "$root/scripts/install.sh"
# shellcheck source=scripts/build.sh
source "$root/scripts/build.sh"

output=$1 programs=$2 release=trixie
if [[ $programs == prebuilt ]]; then
  release=$(os_release VERSION_CODENAME)
fi
store=$cache/images/$release
export TMPDIR=$store/tmp
mkdir -p "$output/images" "$TMPDIR"
exec {lock}>"$store/lock"
flock --timeout 3600 "$lock"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

builder() {
  buildah --root "$store/layers" --runroot "$store/run" --storage-driver overlay "$@"
}

# build_image NAME ARGUMENT...
build_image() {
  local log=$output/images/$1.log start=$SECONDS
  builder bud --isolation chroot --pull-never --format docker \
    --tag "localhost/$1:test" "${@:2}" &>"$log" ||
    fail "$(tail -n 60 "$log")" "The image $1 did not build."
  say "Built the image $1 in $((SECONDS - start)) s"
}

product=(--layers --file "$root/deploy/Dockerfile" --build-arg BASE_IMAGE=localhost/base:test
  --build-arg PROGRAMS="$programs" --build-arg JOBS="$(job_count)")

# export_image NAME [PARENT]
export_image() {
  local archive=$output/images/$1 id
  id=$(builder inspect --type image --format '{{.FromImageID}}' "localhost/$1:test")
  if grep -qsx "$id" "$archive.id"; then return; fi
  rm -f "$archive.id" "$archive.tar"
  builder push --quiet "localhost/$1:test" "docker-archive:$archive.tar:localhost/$1:test"
  if (($# > 1)); then
    rm -f "$output/images/$2".{id,tar}
    builder inspect --type image --format '{{.Config}}' "localhost/$2:test" |
      /usr/bin/python3 "$root/tests/cluster/add_parent.py" "$archive.tar" "localhost/$2:test"
  fi
  echo "$id" >"$archive.id"
}

# test_image TARGET PROGRAM
test_image() {
  install -D --target-directory="$scratch/$1" "$2"
  build_image "$1" --layers --file "$root/tests/cluster/Dockerfile" --target "$1" "$scratch/$1"
}

# product_image TARGET [TEST_TARGET PROGRAM]: the test's program runs only on this machine's release.
product_image() {
  build_image "steadyhand-$1" "${product[@]}" --target "$1" "$root"
  if [[ $# -gt 1 && $programs == prebuilt ]]; then
    test_image "$2" "$build/bin/$3"
    export_image "$2" "steadyhand-$1"
  else
    export_image "steadyhand-$1"
  fi
}

if ! builder inspect --type image localhost/base:test &>/dev/null; then
  say "Making a base of Debian $release"
  mkdir "$scratch/base"
  make_bare_debian "$release" "$scratch/base/base.tar" --dpkgopt='path-exclude=/usr/share/doc/*'
  printf 'FROM scratch\nADD base.tar /\n' >"$scratch/base/Dockerfile"
  build_image base "$scratch/base"
  rm -r "$scratch/base"
fi

# Shared stages come first, or the two lines of work below would each make their own.
build_image steadyhand-base "${product[@]}" --target base "$root"
if [[ $programs == compiled ]]; then
  build_image steadyhand-programs "${product[@]}" --target programs "$root"
fi

product_image desktop logging-desktop input-logger &
desktops=$!
product_image services caller access-check
product_image postgres
mkdir "$scratch/bin"
g++ -static -Os -s -o "$scratch/bin/pause" "$root/tests/cluster/pause.cc"
test_image pause "$scratch/bin/pause"
export_image pause
wait "$desktops"

builder rm --all >/dev/null
builder rmi --prune >/dev/null
say "The images are ready after $SECONDS s"
