#!/bin/bash
# Runs PostgreSQL on /data, with a database and an ordinary role that are both named steadyhand.
# The role's password is read from PASSWORD_FILE at each start. Arguments go to the server.
set -euo pipefail

programs=(/usr/lib/postgresql/*/bin)
PATH=${programs[0]}:$PATH
export PGDATA=/data/postgres
password=$(<"${PASSWORD_FILE:?}")

# run_sql FOLDER: one statement a line. A failed one is not logged, since it may hold the password.
run_sql() {
  postgres --single -D "$1" -c exit_on_error=on -c log_min_error_statement=panic postgres >/dev/null
}

if [[ ! -d $PGDATA ]]; then
  # Made aside, so that an interrupted first start leaves nothing half-done.
  draft=$PGDATA.new
  rm -rf "$draft"
  initdb --pgdata="$draft" --encoding=UTF8 --locale=C.UTF-8 --data-checksums --auth-local=peer \
    --auth-host=reject --no-instructions
  printf '%s\n' 'local all all peer' 'host steadyhand steadyhand all scram-sha-256' \
    >"$draft/pg_hba.conf"
  printf '%s\n' 'CREATE ROLE steadyhand LOGIN' 'CREATE DATABASE steadyhand OWNER steadyhand' |
    run_sql "$draft"
  mv "$draft" "$PGDATA"
fi
# Kubernetes may have opened the folder to the pod's group, which PostgreSQL refuses.
chmod 0700 "$PGDATA"
run_sql "$PGDATA" <<<"ALTER ROLE steadyhand PASSWORD '${password//\'/\'\'}'"
exec postgres -c 'listen_addresses=*' -c unix_socket_directories=/tmp "$@"
