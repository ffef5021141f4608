# shellcheck shell=bash
# What every way of installing must allow. It is sourced in a bare root.

given=/mnt/given

step() { printf '\n==> %s\n' "$*"; }

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect WHAT ACTUAL EXPECTED
expect() { [[ $2 == "$3" ]] || fail "$1: expected \"$3\", but got \"$2\""; }

# await WHAT COMMAND...
await() {
  local deadline=$((SECONDS + 180))
  until "${@:2}"; do
    ((SECONDS < deadline)) || fail "gave up waiting for $1"
    sleep 0.1
  done
}

apt_install() {
  DEBIAN_FRONTEND=noninteractive apt-get install --yes -qq --no-install-recommends \
    -o Acquire::Retries=3 -o Dpkg::Use-Pty=0 "$@" >/dev/null
}

expect_no_system_database() {
  local clusters
  clusters=$(pg_lsclusters --no-header)
  expect "system-wide databases" "$clusters" ""
}

# start_stand_in PROGRAM: it ends with the root's other processes.
start_stand_in() {
  local url
  read -r -t 60 url < <(exec "$1" --script "$given/script.yaml") || fail "$1 did not start"
  export ANTHROPIC_BASE_URL=$url ANTHROPIC_API_KEY=stand-in-key no_proxy=127.0.0.1
}

# expect_a_session SPEC COMMAND...: COMMAND is a way to say `steadyhand run --local`.
expect_a_session() {
  local saved number=$RANDOM
  saved=$(mktemp -d)
  "${@:2}" -f "$1" "Double $number in the terminal" --output doubled --save-outputs "$saved"
  expect "what the terminal wrote" "$(<"$saved/doubled")" $((number * 2))
}
