#!/usr/bin/env bash
# sanitize.sh [address|thread] [ARGUMENTS OF CTEST]
# Runs tests under sanitizers, and fails if any program that they start reports a fault.
set -euo pipefail

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
# shellcheck source=scripts/install.sh
source "$root/scripts/install.sh"
# shellcheck source=scripts/build.sh
source "$root/scripts/build.sh"
# shellcheck source=scripts/sanitized-build.sh
source "$root/scripts/sanitized-build.sh"

sanitizer=address
if [[ ${1:--} != -* ]]; then
  sanitizer=$1
  shift
fi
case $sanitizer in
  address)
    configure_sanitized address
    provide_test_tools
    compile all
    ;;
  thread)
    configure_sanitized thread
    compile threaded_tests
    set -- --label-regex threads "$@"
    ;;
  *) fail "Usage: ./dev sanitize [address|thread] [ARGUMENTS OF CTEST]" ;;
esac

# Each program knows this folder. Some run as other users.
reports=$build/reports
rm -rf "$reports"
mkdir -m 1777 "$reports"
status=0
STEADYHAND_SANITIZED=1 ctest --test-dir "$build" -j2 --output-on-failure --no-tests=error "$@" ||
  status=$?
# gtk-vnc switches stacks, of which ASan gives notice. That alone is no fault.
find "$reports" -type f -size +0 ! -exec grep -qv "support makecontext/swapcontext" {} \; -delete
if [[ -n $(ls "$reports") ]]; then
  tail --verbose --lines=+1 "$reports"/* >&2 || true
  fail "" "The sanitizers reported faults, which are kept in $reports"
fi
say "The sanitizers reported nothing"
exit "$status"
