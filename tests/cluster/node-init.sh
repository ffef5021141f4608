#!/usr/bin/env bash
# node-init.sh FOLDER SECONDS COMMAND...: the first process in the namespaces that node.sh makes.
set -euo pipefail

if (($$ != 1)) || [[ -n $(ip -oneline address) ]]; then
  echo "This cluster must have namespaces of its own. Start it with node.sh." >&2
  exit 2
fi

folder=$1 lifetime=$2
state=$folder/state logs=$folder/logs
address=10.200.0.1 services=10.96.0.0/24 pods=10.244.0.0/24
export KUBECONFIG=$state/kubeconfig

# start PROGRAM ARGUMENT...
start() { "$@" &>"$logs/$1.log" </dev/null & }

await() {
  local deadline=$((SECONDS + 180))
  until "$@" &>/dev/null; do
    if ((SECONDS > deadline)); then
      echo "Timed out on: $*. See $logs." >&2
      exit 1
    fi
    sleep 0.3
  done
}

make_private_folders() {
  mkdir lib cni "$logs/node"
  mount -t tmpfs tmpfs /run
  mount --bind lib /var/lib
  mount --bind "$logs/node" /var/log
  mount --make-rshared /run
  mount --make-rshared /var/lib

  # From here, the cgroups that node.sh made look like the roots.
  mount -t sysfs -o ro sysfs /sys
  mount -t tmpfs tmpfs /sys/fs/cgroup
  local controllers hierarchy
  while IFS=: read -r _ controllers _; do
    hierarchy=/sys/fs/cgroup/${controllers#name=}
    case $controllers in
      '') mount --mkdir -t cgroup2 none "${hierarchy}unified" ;;
      name=*) mount --mkdir -t cgroup -o "none,$controllers" none "$hierarchy" ;;
      *) mount --mkdir -t cgroup -o "$controllers" none "$hierarchy" ;;
    esac
  done </proc/self/cgroup
}

# A kubelet wants these machine-wide settings. It is shown files that already hold them.
shield_kernel_settings() {
  local setting copy
  for setting in kernel/panic=10 kernel/panic_on_oops=1 kernel/keys/root_maxkeys=1000000 \
    kernel/keys/root_maxbytes=25000000 vm/overcommit_memory=1 vm/panic_on_oom=0; do
    copy=$(mktemp --tmpdir=/run)
    echo "${setting#*=}" >"$copy"
    mount --bind "$copy" "/proc/sys/${setting%=*}"
  done
}

make_network() {
  hostname node
  ip link set lo up
  ip link add node0 up type bridge
  ip address add "$address/24" dev node0
  ip route add "$services" dev node0
  sysctl --quiet --write net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1
  if [[ -e /etc/resolv.conf ]]; then
    echo 'nameserver 127.0.0.1' >resolv.conf
    mount --bind resolv.conf /etc/resolv.conf
  fi
  cat >cni/pods.conflist <<JSON
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{
  "type": "bridge", "isDefaultGateway": true, "hairpinMode": true,
  "ipam": {"type": "host-local", "subnet": "$pods"}}]}
JSON
}

start_runtime() {
  # Root may lack CAP_SYS_RESOURCE, so nothing here lowers an OOM score or raises a hard limit.
  cat >containerd.toml <<TOML
version = 2
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:test"
restrict_oom_score_adj = true
disable_apparmor = true
cni = { bin_dir = "/usr/lib/cni", conf_dir = "$state/cni" }
TOML
  start containerd --config containerd.toml
  await ctr version
}

import_images() {
  local archive
  for archive in "$folder"/images/*.tar; do
    ctr --namespace k8s.io images import "$archive" >>"$logs/import.log"
  done
}

start_control_plane() {
  local token
  token=$(openssl rand -hex 24)
  echo "$token,admin,admin,system:masters" >tokens.csv
  openssl genrsa -out accounts.key 2048
  openssl req -x509 -newkey rsa:2048 -noenc -keyout api.key -out api.crt -subj /CN=kubernetes \
    -addext "subjectAltName=IP:$address,IP:${services%0/*}1,DNS:kubernetes.default.svc" 2>/dev/null
  install -m 0600 /dev/stdin "$KUBECONFIG" <<YAML
apiVersion: v1
kind: Config
current-context: test
clusters: [{name: test, cluster: {server: "https://$address:6443", certificate-authority: api.crt}}]
users: [{name: admin, user: {token: "$token"}}]
contexts: [{name: test, context: {cluster: test, user: admin}}]
YAML
  start etcd --data-dir /run/etcd
  start kube-apiserver --etcd-servers=http://127.0.0.1:2379 --advertise-address="$address" \
    --tls-cert-file=api.crt --tls-private-key-file=api.key --token-auth-file=tokens.csv \
    --authorization-mode=RBAC --service-cluster-ip-range="$services" \
    --service-account-issuer=test --service-account-key-file=accounts.key \
    --service-account-signing-key-file=accounts.key --kubelet-preferred-address-types=InternalIP
  await kubectl get --raw /readyz
  local alone=(--kubeconfig="$KUBECONFIG" --leader-elect=false --secure-port=0)
  start kube-scheduler "${alone[@]}"
  start kube-controller-manager "${alone[@]}" --root-ca-file=api.crt \
    --service-account-private-key-file=accounts.key
}

start_node() {
  cat >kubelet.yaml <<YAML
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
clusterDNS: [$address]
clusterDomain: cluster.local
resolvConf: ""
failCgroupV1: false
failSwapOn: false
protectKernelDefaults: true
oomScoreAdj: 0
maxOpenFiles: $(ulimit -Hn)
volumePluginDir: /var/lib/kubelet/volume-plugins
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 100Mi}
YAML
  cat >Corefile <<TEXT
cluster.local {
  bind $address
  kubernetes cluster.local {
    kubeconfig $KUBECONFIG test
  }
}
TEXT
  start kubelet --kubeconfig="$KUBECONFIG" --config=kubelet.yaml --node-ip="$address"
  start coredns
  await kubectl get node node
  # The size of the connection table is machine-wide too; 0 leaves it alone.
  start kube-proxy --kubeconfig="$KUBECONFIG" --proxy-mode=iptables --cluster-cidr="$pods" \
    --conntrack-max-per-core=0 --oom-score-adj=0
  await kubectl wait --for=condition=Ready node/node --timeout=5s
  await kubectl get serviceaccount default
}

cd "$state"
make_private_folders
shield_kernel_settings
make_network
start_runtime
import_images &
import=$!
start_control_plane
wait "$import"
start_node
echo "==> The node is ready after $SECONDS s" >&2
cd "$folder"
timeout --foreground --verbose --kill-after=10 "$lifetime" "${@:3}"
