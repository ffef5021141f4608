#!/usr/bin/env bash
# Hands a task over through gRPC, whose reflection describes the API: grpcurl.sh TASK
set -euo pipefail

transport=(-plaintext)
[[ -z ${STEADYHAND_CA:-} ]] || transport=(-cacert "$STEADYHAND_CA")

# call METHOD JSON
call() {
  # grpcurl fills the key in, since other users can see a command's arguments.
  grpcurl "${transport[@]}" -expand-headers -H "authorization: Bearer \${STEADYHAND_API_KEY}" \
    -d "$2" "${STEADYHAND_PLANNER%%,*}" "steadyhand.v1.Planner/$1"
}

# With a request id, a repeat of the call makes no second session.
request=$(jq -n --arg task "$1" --arg id "$(cat /proc/sys/kernel/random/uuid)" \
  '{request_id: $id, spec: {goals: [{task: $task}]}}')
name=$(call CreateSession "$request" | jq -r .name)
session=$(call WaitSession "{\"name\": \"$name\"}")

# A session that failed is an answer, not an error of the call.
jq -r 'if .state == "SESSION_STATE_SUCCEEDED" then "\(.result.verification): \(.result.message)"
       else "\(.state): \(.result.message)\n" | halt_error(1) end' <<<"$session"
