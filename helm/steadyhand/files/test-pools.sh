#!/bin/bash
# test-pools.sh POOL...: runs a session in each pool against the stand-in, and reads its history.
set -euo pipefail

steadyhand-stand-in-model --script /test/test-script.yaml --listen 0.0.0.0:8089 >/dev/null &

for pool in "$@"; do
  token=$SRANDOM
  sed "s/POOL/$pool/" /test/test-session.yaml |
    steadyhand run -f - --label "helm-test=$token" "Write down $token."
  [[ $(steadyhand sessions --json --label "helm-test=$token") =~ sessions/[^\"]+ ]]
  session=${BASH_REMATCH[0]}
  steadyhand history "$session" | grep -F "The desktop has $token." >/dev/null
  echo "The pool $pool works, and the recorder has the history of $session."
done
