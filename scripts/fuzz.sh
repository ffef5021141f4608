#!/usr/bin/env bash
# fuzz.sh [SECONDS] [TARGET]...
# Runs each fuzz target, or those that are named, and fails if any finds a fault.
set -euo pipefail

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
# shellcheck source=scripts/install.sh
source "$root/scripts/install.sh"
# shellcheck source=scripts/build.sh
source "$root/scripts/build.sh"
# shellcheck source=scripts/sanitized-build.sh
source "$root/scripts/sanitized-build.sh"

seeds=$root/tests/fuzz/seeds
seconds=600
if [[ ${1:-} =~ ^[1-9][0-9]*$ ]]; then
  seconds=$1
  shift
fi
mapfile -t known < <(ls "$seeds")
(($# > 0)) || set -- "${known[@]}"
for target in "$@"; do
  [[ " ${known[*]} " == *" $target "* ]] ||
    fail "Usage: ./dev fuzz [SECONDS] [TARGET]..." "The targets are: ${known[*]}"
done

# fuzz TARGET: prints a line on how it went.
fuzz() {
  local folder=$build/fuzz/$1 words=$root/tests/fuzz/words/$1.dict outcome="no fault" times
  local flags=(-max_total_time="$seconds" -max_len=4096 -timeout=25 -print_final_stats=1
    -artifact_prefix="$folder/")
  [[ ! -f $words ]] || flags+=(-dict="$words")
  # What earlier runs have learnt stays in the corpus.
  mkdir -p "$folder/corpus"
  times=$(
    TIMEFORMAT='%0R s, %1U s user and %1S s system time'
    { time "$build/test-bin/fuzzer" --target="$1" "${flags[@]}" "$folder/corpus" "$seeds/$1" \
      </dev/null &>"$folder/log"; } 2>&1
  ) || outcome="FAULT, see $folder/log"
  printf '%-10s %9s inputs in %s: %s\n' "$1" \
    "$(sed -n 's/^stat::number_of_executed_units: *//p' "$folder/log")" "$times" "$outcome"
}

configure_sanitized address
compile fuzzer
export ASAN_OPTIONS=log_path=stderr:handle_abort=1 UBSAN_OPTIONS=log_path=stderr:halt_on_error=1
export build root seeds seconds
export -f fuzz
say "Fuzzing for $seconds seconds each: $*"
mkdir -p "$build/fuzz"
# shellcheck disable=SC2016
printf '%s\n' "$@" | xargs --max-procs="$(job_count)" -I {} bash -c 'fuzz "$1"' - {} |
  tee "$build/fuzz/summary"
! grep -q FAULT "$build/fuzz/summary"
