#!/usr/bin/env bash
# run.sh [COMMAND...]: builds the images, starts a private node, and runs the checks or COMMAND there.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
root=$(readlink -f "$here/../..")
# shellcheck source=scripts/install.sh
source "$root/scripts/install.sh"
# shellcheck source=scripts/build.sh
source "$root/scripts/build.sh"

folder=$build/cluster
# PROGRAM:PACKAGE
tools=(helm:kubernetes-helm kubectl:kubernetes-client=1.34 kube-apiserver:kubernetes-server=1.34
  kubelet:kubernetes-node=1.34 etcd:etcd coredns:coredns prometheus:prometheus
  docker-compose:docker-compose)

skip() {
  local rule='************************************************************************'
  printf '%s\n' "$rule" "SKIPPED: the cluster test did NOT run, so the chart is untested here." \
    "This machine cannot host a Kubernetes node: $1." "$rule"
  exit 0
}

# holds_overlays FOLDER
holds_overlays() {
  mkdir -p "$1"/probe/{lower,upper,work}
  local status=0
  unshare --mount mount -t overlay overlay "$1/probe/lower" \
    -o "lowerdir=$1/probe/lower,upperdir=$1/probe/upper,workdir=$1/probe/work" 2>/dev/null ||
    status=$?
  rm -rf "$1/probe"
  return "$status"
}

skip_unless_possible() {
  local place tool
  ((EUID == 0)) || skip "that needs root"
  grep -qsx ID=debian /etc/os-release || skip "the images are made from a Debian machine's programs"
  unshare --net --mount --pid --uts --ipc --cgroup --fork --mount-proc true 2>/dev/null ||
    skip "it forbids new namespaces"
  [[ -w /sys/fs/cgroup/memory/cgroup.procs ]] || skip "the node needs writable cgroups of version 1"
  [[ -w /proc/sys/net/bridge/bridge-nf-call-iptables ]] || skip "br_netfilter is not loaded"
  for place in "$folder" "$cache"; do
    holds_overlays "$place" || skip "$place cannot hold an overlay file system"
  done
  for place in "$root" "$cache"; do
    [[ $place != /var/lib/* && $place != /run/* ]] || skip "the node would hide $place"
  done
  for tool in "${tools[@]%:*}"; do
    command -v "$tool" micromamba >/dev/null || skip "it has neither $tool nor micromamba"
  done
}

skip_unless_possible
install_packages build test cluster
for tool in "${tools[@]}"; do provide_tool "${tool%:*}" "${tool#*:}"; done
configure ON
compile programs
"$here/images.sh" "$folder" prebuilt
(($# > 0)) || set -- /usr/bin/python3 -B -u "$here/checks.py"
exec "$here/node.sh" "$folder" "$@"
