#!/usr/bin/env bash
# make-guest.sh FOLDER: makes a kernel and an initramfs beside vm-guest. Debian's kernel is unpacked
# into the user's cache folder once, and is not installed.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
root=$(readlink -f "$here/../..")
# shellcheck source=scripts/install.sh
source "$root/scripts/install.sh"

output=$1 kernel=$cache/guest-kernel
# A kernel may have some of them built in.
modules=(evdev virtio virtio_ring virtio_pci_legacy_dev virtio_pci_modern_dev virtio_pci virtio_input)
mkdir -p "$cache"
scratch=$(mktemp -d "$cache/guest.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

download_kernel() {
  local package
  package=$(apt-cache depends linux-image-amd64 | awk '/Depends: linux-image/ { print $2; exit }')
  [[ -n $package ]] && (cd "$scratch" && apt-get -qq download "$package")
}

if [[ ! -d $kernel ]]; then
  say "Fetching Debian's kernel into $kernel"
  # Old lists name a kernel that the archive no longer has.
  download_kernel || { apt_get update && download_kernel; } || fail "Cannot download linux-image-amd64."
  mkdir -p "$scratch/package" "$scratch/kernel/modules"
  dpkg-deb --fsys-tarfile "$scratch"/*.deb |
    tar --extract --directory="$scratch/package" --wildcards './boot/vmlinuz-*' '*/evdev.ko*' '*/virtio*.ko*'
  cp "$scratch"/package/boot/vmlinuz-* "$scratch/kernel/vmlinuz"
  for index in "${!modules[@]}"; do
    module=$(find "$scratch/package" -name "${modules[index]}.ko*")
    [[ -z $module ]] || xz --decompress --force --stdout "$module" >"$scratch/kernel/modules/$index.ko"
  done
  mv --no-target-directory "$scratch/kernel" "$kernel"
fi

mkdir -p "$scratch"/files/{bin,dev,sys}
cp -r "$kernel/modules" "$scratch/files/"
cp /bin/busybox "$scratch/files/bin/"
install "$here/guest/init.sh" "$scratch/files/init"
cp "$output/vm-guest" "$scratch/files/guest"
(cd "$scratch/files" && find . | cpio --quiet --create --format=newc --owner=0:0) >"$output/initramfs"
cp "$kernel/vmlinuz" "$output/"
