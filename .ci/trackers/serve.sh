#!/usr/bin/env bash
# Runs a command beside a real Gitea and a database for the real bd, both on loopback and thrown
# away afterwards. It needs the programs of install.d/trackers.sh on the PATH.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
PATH=$PATH:/usr/sbin

# await WHAT COMMAND…: waits up to a minute for the command to succeed.
await() {
  for _ in {1..300}; do
    "${@:2}" >/dev/null 2>&1 && return
    sleep 0.2
  done
  tail -n 20 "$state/log" >&2
  echo "$1 did not start" >&2
  return 1
}

start_gitea() {
  local home=$state/gitea port
  port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
  export TEST_GITEA_URL=http://127.0.0.1:$port
  mkdir "$home"
  sed -e "s|@HOME@|$home|" -e "s|@PORT@|$port|" -e "s|@USER@|$(id -un)|" "$here/gitea.ini" >"$home/app.ini"
  local gitea=(env -i PATH="$PATH" HOME="$home" USER="$(id -un)" gitea --work-path "$home" --config "$home/app.ini")
  "${gitea[@]}" migrate >>"$state/log"
  "${gitea[@]}" admin user create --admin --username tester --email tester@example.com \
    --random-password --must-change-password=false >>"$state/log"
  TEST_GITEA_TOKEN=$("${gitea[@]}" admin user generate-access-token --username tester --scopes all --raw | tail -n 1)
  export TEST_GITEA_TOKEN
  "${gitea[@]}" web >>"$state/log" 2>&1 &
  servers+=($!)
  await Gitea curl --fail --noproxy '*' "$TEST_GITEA_URL/api/healthz"
}

# bd keeps its issues in Dolt, which neither Debian nor conda-forge packages. MariaDB speaks the same protocol.
start_database() {
  local options=(--no-defaults --datadir="$state/sql" --user="$(id -un)" --innodb-log-file-size=8M)
  mariadb-install-db "${options[@]}" --auth-root-authentication-method=normal --skip-test-db >>"$state/log" 2>&1
  export TEST_SQL_SOCKET=$state/socket
  mariadbd "${options[@]}" --skip-networking --socket="$TEST_SQL_SOCKET" --default-time-zone=+00:00 \
    --character-set-server=utf8mb4 --collation-server=utf8mb4_nopad_bin --innodb-flush-log-at-trx-commit=0 \
    >>"$state/log" 2>&1 &
  servers+=($!)
  await MariaDB mariadb --no-defaults --socket="$TEST_SQL_SOCKET" --user=root --execute='DO 0'
  python3 "$here/dolt_relay.py" "$TEST_SQL_SOCKET" >"$state/port" 2>>"$state/log" &
  servers+=($!)
  await "The relay" test -s "$state/port"
  TEST_SQL_PORT=$(<"$state/port")
  export TEST_SQL_PORT
}

stop() {
  ((${#servers[@]} == 0)) || kill "${servers[@]}" 2>/dev/null || true
  wait
  rm -rf "$state"
}

servers=()
state=$(mktemp -d)
trap stop EXIT
start_gitea
start_database
"$@"
