#!/usr/bin/env bash
# images.sh FOLDER prebuilt|compiled: builds the images with no registry, and leaves them in
# FOLDER/images as archives. "prebuilt" puts build/bin on this machine's own release of Debian,
# and "compiled" compiles on Debian 13. Bases, layers and objects stay in the user's cache folder.
set -euo pipefail

root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck source=scripts/install.sh
source "$root/scripts/install.sh"
# shellcheck source=scripts/build.sh
source "$root/scripts/build.sh"

output=$1 programs=$2 release=trixie
if [[ $programs == prebuilt ]]; then
  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
fi
store=$cache/images/$release
export TMPDIR=$store/tmp
mkdir -p "$output/images" "$TMPDIR"
exec {lock}>"$store/lock"
flock --timeout 3600 "$lock"
rm -f "$output/images.log"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# In a mount namespace of its own, so that no mount outlives it.
builder() {
  unshare --mount buildah --root "$store/layers" --runroot "$store/run" --storage-driver overlay "$@"
}

# build_image NAME ARGUMENT...
build_image() {
  say "Building the image $1"
  builder bud --isolation chroot --pull-never --format docker \
    --tag "localhost/$1:test" "${@:2}" >>"$output/images.log" 2>&1 ||
    fail "$(tail -n 60 "$output/images.log")" "The image $1 did not build."
}

export_image() {
  local archive=$output/images/$1
  build_image "$1" --layers --iidfile "$scratch/id" "${@:2}"
  if cmp --silent "$scratch/id" "$archive.id"; then return; fi
  rm -f "$archive.id" "$archive.tar"
  builder push --quiet "localhost/$1:test" "docker-archive:$archive.tar:localhost/$1:test"
  mv "$scratch/id" "$archive.id"
}

if ! builder inspect --type image localhost/base:test &>/dev/null; then
  say "Making a base of Debian $release"
  # The images' apt then reaches Debian in the way that this machine's does.
  settings=$(apt-config dump Acquire | grep -Ei '::(Proxy|Check-Valid-Until|Check-Date) ' || true)
  mkdir "$scratch/base"
  # Elsewhere, apt's own user might not reach its downloads.
  TMPDIR=/tmp unshare --mount mmdebstrap --quiet --variant=apt --aptopt="$settings" \
    --dpkgopt='path-exclude=/usr/share/doc/*' "$release" "$scratch/base/base.tar"
  printf 'FROM scratch\nADD base.tar /\n' >"$scratch/base/Dockerfile"
  build_image base "$scratch/base"
  rm -r "$scratch/base"
fi

for target in services desktop postgres; do
  export_image "steadyhand-$target" --file "$root/deploy/Dockerfile" --target "$target" \
    --build-arg BASE_IMAGE=localhost/base:test --build-arg PROGRAMS="$programs" \
    --build-arg JOBS="$(job_count)" "$root"
done

# The test's own programs are this machine's, and run only on its release.
targets=(pause)
g++ -static -Os -s -o "$scratch/pause" "$root/tests/cluster/pause.cc"
if [[ $programs == prebuilt ]]; then
  targets+=(logging-desktop caller)
  cp "$build"/bin/{input-logger,access-check} "$scratch"
fi
for target in "${targets[@]}"; do
  export_image "$target" --file "$root/tests/cluster/Dockerfile" --target "$target" "$scratch"
done
builder rm --all >/dev/null
builder rmi --prune >/dev/null
