#!/usr/bin/env bash
# In a bare root: clones the project, follows the README, and leaves the .deb in /mnt/given.
set -euo pipefail
# shellcheck source=tests/package/checks.sh
source /mnt/given/checks.sh

step "git clone"
apt-get update -qq
apt_install git
git clone --quiet "file://$given/steadyhand.git" ~/steadyhand
cd ~/steadyhand

step "./dev demo"
./dev demo
expect_no_system_database

step "./dev run"
start_stand_in build/bin/steadyhand-stand-in-model
expect_a_session examples/session.yaml ./dev run

step "./dev package"
package=$(./dev package)
cp "$package" "$given/"
changes=$(git status --porcelain)
expect "changes to the clone" "$changes" ""

step "steadyhand up, and the Python client from the git URL and from the package's files"
apt_install python3-venv
dpkg-deb --extract "$package" ~/unpacked
build/bin/steadyhand up --dir ~/stack &
await "the stack" test -e ~/stack/env
mapfile -t variables <~/stack/env
for source in "git+file://$given/steadyhand.git#subdirectory=clients/python" \
  ~/unpacked/usr/share/steadyhand/clients/python; do
  python3 -m venv --clear ~/venv
  ~/venv/bin/pip install --quiet --disable-pip-version-check "$source"
  expect "the client's version" "$(~/venv/bin/python -m steadyhand --version)" "$(./dev --version)"
  answer=$(env "${variables[@]}" ~/venv/bin/python clients/examples/run.py "Say hello")
  expect "the client's answer" "$answer" "MODEL_VERIFIED: hello"
done
