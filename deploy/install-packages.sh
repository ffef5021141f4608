#!/bin/bash
# install-packages PACKAGE... [--libraries-of DEV_PACKAGE...]
# Installs Debian packages into an image, and leaves no lists or archives behind.
set -euo pipefail

packages=()
while (($# > 0)) && [[ $1 != --libraries-of ]]; do
  packages+=("$1")
  shift
done
# A shared library's package is renamed with each release. Its -dev package is not.
for name in "${@:2}"; do
  packages+=("?section(^libs$) ?reverse-depends(?exact-name($name))")
done

export DEBIAN_FRONTEND=noninteractive
apt-get -q -o Acquire::Retries=3 update
apt-get -q -o Acquire::Retries=3 -o Dpkg::Use-Pty=0 -o Dpkg::Options::=--force-unsafe-io \
  install --yes --no-install-recommends "${packages[@]}"
apt-get clean
rm -rf /var/lib/apt/lists/*

# An image's layers drop the fractions of file times. The font cache would then look stale, and
# every session would build one anew.
if command -v fc-cache >/dev/null; then
  find /usr/share/fonts /usr/local/share/fonts -type d -exec touch --date="@$(date +%s)" {} +
  fc-cache --system-only --force
fi
