#!/usr/bin/env bash
# Builds a small web application's history in DIR. docs/report.png is the top of its report for v1.1.0.
set -euo pipefail
[[ $# -eq 1 && ! -e $1 ]] || { echo "usage: application.sh DIR (which must not exist)" >&2 && exit 2; }
# shellcheck disable=SC2046
unset $(git rev-parse --local-env-vars)
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_NAME="Sample Author" GIT_AUTHOR_EMAIL=author@example.com
export GIT_COMMITTER_NAME=$GIT_AUTHOR_NAME GIT_COMMITTER_EMAIL=$GIT_AUTHOR_EMAIL
git init -q -b main --object-format=sha1 "$1"
cd "$1"

commit() {
  export GIT_AUTHOR_DATE="2026-03-$1T10:00:00Z" GIT_COMMITTER_DATE="2026-03-$1T10:00:00Z"
  git add --all
  git commit -q -m "$2" -m "${3:-}"
}
write() { mkdir -p "$(dirname "$1")" && printf '%s\n' "${@:2}" >"$1"; }
manifest() { write package.json '{' '  "dependencies": {' "    \"axios\": \"$1\"" '  }' '}'; }

manifest 1.7.2
write src/orders.ts 'export function listOrders() {}' 'export function listOrdersByDay() {}'
write src/orders.test.ts "test('lists orders', () => {});"
commit 01 'feat: list orders'
git tag v1.0.0

manifest 1.7.4
commit 02 'Bump axios to 1.7.9 (#21)' 'Closes #11'
write migrations/0002_order_notes.sql 'ALTER TABLE orders ADD COLUMN note text;'
commit 03 'feat: keep a note with each order (#22)' 'Closes #12'
write src/orders.ts 'export function listOrders() {}'
commit 04 'feat!: drop the daily list of orders (#23)' 'Closes #13'
write src/orders.ts 'export function listOrders(limit = 50) {}'
write src/orders.test.ts "test.skip('lists orders', () => {});"
commit 05 'fix: limit the size of a page (#24)' 'Closes #14'
git tag v1.1.0
