#!/usr/bin/env bash
# make-secrets.sh [DNS_NAME]...: makes the keys, passwords and certificates that Compose and the
# plain manifests use, in the folder "secrets" beside this script. Callers may then reach the public
# APIs under the given names too.
set -euo pipefail

secrets=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/secrets
if [[ -e $secrets ]]; then
  echo "$secrets exists. Remove it first to replace every key." >&2
  exit 2
fi
for name in "$@"; do
  if [[ ! $name =~ ^[a-z0-9][-a-z0-9.]*$ || $name == *steadyhand.internal ]]; then
    echo "$name is no DNS name that callers can use." >&2
    exit 2
  fi
done

# new_key KEY CERTIFICATE SUBJECT ARGUMENT...
new_key() {
  openssl ecparam -genkey -noout -name prime256v1 -out "$1"
  openssl req -x509 -config /dev/null -days 3650 -key "$1" -out "$2" -subj "/CN=$3" "${@:4}"
}

# issue SUBJECT DNS_NAME...
issue() {
  local folder=tls-$1 names
  names=$(printf ',DNS:%s' "${@:2}")
  mkdir "$folder"
  new_key "$folder/tls.key" "$folder/tls.crt" "steadyhand-$1" -CA ca.crt -CAkey ca.key \
    -addext "subjectAltName=${names#,}" -addext extendedKeyUsage=serverAuth,clientAuth
  cp ca.crt "$folder"
}

draft=$(mktemp -d "$secrets.XXXXXX")
trap 'rm -rf "$draft"' EXIT
cd "$draft"
new_key ca.key ca.crt steadyhand -addext basicConstraints=critical,CA:TRUE \
  -addext keyUsage=critical,keyCertSign
for service in planner recorder executor; do issue "$service" "$service.steadyhand.internal"; done
issue public localhost steadyhand-{planner,recorder,gateway}{,.steadyhand{,.svc{,.cluster.local}}} "$@"

mkdir admin database model planner signing
openssl genpkey -algorithm ed25519 -out signing/key
openssl pkey -in signing/key -pubout -out signing.pub
openssl rand -hex 32 >planner/sealing
echo "whsec_$(openssl rand -base64 32)" >planner/webhook
printf %s "$(openssl rand -hex 24)" >admin/key
password=$(openssl rand -hex 16)
printf %s "$password" >database/password
printf 'postgresql://steadyhand:%s@steadyhand-database/steadyhand' "$password" >database/url
touch model/key
# The containers' users read the folders that they mount. The top one keeps everybody else out.
chmod -R a+rX ./*/
mv "$draft" "$secrets"
echo "Made $secrets. Put the model's key in model/key there, and give signing.pub to auditors."
