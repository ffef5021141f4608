#!/usr/bin/env bash
# node.sh FOLDER COMMAND...: runs COMMAND beside a one-node Kubernetes cluster that has the images of
# FOLDER/images. Only FOLDER/logs is left afterwards.
#
# Parts of that cluster authenticate nobody, so it gets namespaces of its own, with no route in or
# out. It also gets children of the caller's cgroups, so that the caller's limits still hold.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
folder=$(readlink -f "$1")
lifetime=${STEADYHAND_NODE_SECONDS:-1800}
cgroups=()

cgroups_are_removed() {
  local cgroup
  for cgroup in "${cgroups[@]}"; do
    [[ ! -d $cgroup ]] || find "$cgroup" -depth -type d -delete 2>/dev/null || return 1
  done
}

clean_up() {
  # The end of unshare ends its child, and the kernel then ends the whole process namespace.
  local node
  for node in $(jobs -pr); do
    disown "$node"
    kill -KILL "$node" || true
  done
  local deadline=$((SECONDS + 60))
  until cgroups_are_removed; do
    if ((SECONDS > deadline)); then
      echo "Could not remove ${cgroups[*]}" >&2
      break
    fi
    sleep 0.2
  done
  rm -rf --one-file-system "$folder/state"
}
trap clean_up EXIT

rm -rf --one-file-system "$folder/state" "$folder/logs"
mkdir -p "$folder/state" "$folder/logs"
chmod 0700 "$folder/state"

while IFS=: read -r _ controllers path; do
  hierarchy=${controllers#name=}
  parent=/sys/fs/cgroup/${hierarchy:-unified}${path%/}
  [[ -f $parent/cgroup.procs ]] || continue
  cgroup=$parent/steadyhand-node-$$
  mkdir "$cgroup"
  cgroups+=("$cgroup")
  if [[ $hierarchy == cpuset ]]; then
    cat "$parent/cpuset.cpus" >"$cgroup/cpuset.cpus"
    cat "$parent/cpuset.mems" >"$cgroup/cpuset.mems"
  fi
done </proc/self/cgroup

(
  for cgroup in "${cgroups[@]}"; do echo "$BASHPID" >"$cgroup/cgroup.procs"; done
  # The empty environment keeps the caller's kubeconfig, proxies and keys out.
  exec env -i HOME="$folder/state" PATH="$PATH:/usr/sbin:/sbin" LANG=C.UTF-8 \
    setpriv --pdeathsig KILL \
    unshare --net --mount --pid --uts --ipc --cgroup --fork --kill-child --mount-proc \
    "$here/node-init.sh" "$folder" "$lifetime" "${@:2}"
) <&0 &
wait $!
