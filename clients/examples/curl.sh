#!/usr/bin/env bash
# Hands a task over through the gateway: curl.sh TASK
set -euo pipefail

# call METHOD JSON [CURL_ARGUMENTS]
call() {
  # The key is read from a pipe, since other users can see a command's arguments.
  curl --silent --show-error --fail --retry 5 --retry-connrefused \
    --header @<(echo "Authorization: Bearer $STEADYHAND_API_KEY") \
    --json "$2" "${@:3}" "$STEADYHAND_GATEWAY/v1/Planner/$1"
}

# With an idempotency key, a retry makes no second session.
name=$(call CreateSession "$(jq -n --arg task "$1" '{spec: {goals: [{task: $task}]}}')" \
  --header "Idempotency-Key: $(cat /proc/sys/kernel/random/uuid)" | jq -r .name)
session=$(call WaitSession "{\"name\": \"$name\"}")

# A session that failed is an answer, not an error of the call.
jq -r 'if .state == "SESSION_STATE_SUCCEEDED" then "\(.result.verification): \(.result.message)"
       else "\(.state): \(.result.message)\n" | halt_error(1) end' <<<"$session"
