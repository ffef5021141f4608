#!/usr/bin/env bash
# from_package.sh install|use: in a bare root, which has the .deb in /mnt/given and no checkout.
set -euo pipefail
# shellcheck source=tests/package/checks.sh
source /mnt/given/checks.sh

shared=/usr/share/steadyhand

check_files() {
  local version program
  version=$(dpkg-query --show --showformat='${Version}' steadyhand)
  for program in steadyhand{,-planner,-recorder,-executor,-desktop-host,-gateway,-stand-in-model}; do
    expect "--version" "$("$program" --version)" "$program ${version%-*}"
    if grep -qF .symtab "/usr/bin/$program"; then fail "$program is not stripped"; fi
  done
  ls "$shared"/{LICENSE,proto/steadyhand/v1/planner.proto} \
    /usr/share/doc/steadyhand/{copyright,docs/installing.md} >/dev/null
  expect "files that differ from the package's" "$(dpkg --verify steadyhand 2>&1)" ""
}

check_sessions() {
  cd
  steadyhand doctor --local
  steadyhand demo
  start_stand_in steadyhand-stand-in-model
  # Through a link, the program must still find the others.
  ln -s /usr/bin/steadyhand link
  expect_a_session "$shared/examples/session.yaml" ./link run --local
  expect "sessions on record" "$(steadyhand sessions --local --json | grep -c _SUCCEEDED)" 2
}

case $1 in
  install)
    step "apt install, without what is only recommended"
    apt-get update -qq
    apt_install "$given"/steadyhand_*.deb
    expect_no_system_database
    check_files
    ;;
  use)
    step "Sessions as root"
    check_sessions
    step "Sessions as an ordinary user"
    useradd --create-home ordinary
    setpriv --reuid=ordinary --regid=ordinary --init-groups --reset-env "$0" sessions
    step "Removal"
    dpkg --purge steadyhand
    expect "what is left" "$(find /etc /usr -name '*steadyhand*')" ""
    ;;
  sessions) check_sessions ;;
esac
