#!/usr/bin/env bash
# monitor.sh PORT COMMAND: gives QEMU's monitor on that loopback port a command, and waits for it.
set -euo pipefail

exec {monitor}<>"/dev/tcp/127.0.0.1/$1"
# The monitor takes lines in turn, so the sum comes once the command is done.
printf '%s\nprint /d 40000+2\n' "$2" >&"$monitor"
while read -r -t 120 line <&"$monitor"; do
  case $line in
    40002*) exit 0 ;;
    Error*) break ;;
  esac
done
echo "QEMU did not carry out $2: ${line:-}" >&2
exit 1
