#!/usr/bin/env bash
# enter.sh ROOT [--bind FOLDER PLACE]... [--offline] COMMAND...
# Runs a command as root in ROOT. No mount and no process outlives it, and of the environment it
# gets only what a build or a download needs. --offline leaves it a loopback of its own.
set -euo pipefail

if (($$ != 1)); then
  namespaces=(--mount --pid --ipc)
  [[ " $* " != *" --offline "* ]] || namespaces+=(--net)
  exec unshare "${namespaces[@]}" --fork --kill-child "$0" "$@"
fi

system=$1
shift
# A desktop that makes mounts of its own needs its root to be one.
mount --bind "$system" "$system"
mount -t proc proc "$system/proc"
mount --rbind /dev "$system/dev"
mount -t tmpfs tmpfs "$system/dev/shm"
while [[ $1 == --bind ]]; do
  mount --mkdir --bind "$2" "$system$3"
  shift 3
done
if [[ $1 == --offline ]]; then
  ip link set lo up
  shift
fi

mapfile -t kept < <(env | grep -Ei '^(STEADYHAND_(JOBS|WERROR)|PIP_INDEX_URL|(https?|no)_proxy)=')
# No exec: this shell reaps the orphans.
chroot "$system" env --ignore-environment HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin \
  "${kept[@]}" "$@"
exit
