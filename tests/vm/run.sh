#!/usr/bin/env bash
# run.sh [NAME]: runs the tests on QEMU, or those whose name holds NAME. It needs no KVM.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
root=$(readlink -f "$here/../..")
# shellcheck source=scripts/install.sh
source "$root/scripts/install.sh"
# shellcheck source=scripts/build.sh
source "$root/scripts/build.sh"

if [[ $(uname -m) != x86_64 ]]; then
  echo "SKIPPED: the tests on QEMU did NOT run. Their guest is made of an x86-64 machine's programs."
  exit 0
fi
install_packages build test vm
configure ON
compile vm_tests vm-guest
"$here/make-guest.sh" "$build/guest"
exec "$build/test-bin/vm_tests" --gtest_filter="*${1:-}*"
