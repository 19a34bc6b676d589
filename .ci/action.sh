#!/usr/bin/env bash
# The body of action.yml: picks the range and the trusted configuration for the event, and audits.
set -euo pipefail

stop() {
  echo "::error title=git-audit::$1"
  exit 2
}

has_commit() {
  git cat-file -e "$1^{commit}" 2>/dev/null
}

[[ $(git rev-parse --is-shallow-repository) == false ]] ||
  stop "the clone is shallow; give actions/checkout 'fetch-depth: 0'"

branch=${AUDIT_BASE_BRANCH:-${AUDIT_DEFAULT_BRANCH:-}}
tip=${AUDIT_TIP:-HEAD}
if [[ -n ${AUDIT_QUEUE_BASE:-} ]]; then
  base=$AUDIT_QUEUE_BASE
elif [[ -z $branch ]]; then
  # A scheduled run has no event to speak of, and runs on the default branch.
  base=$tip
elif [[ -z ${AUDIT_BASE_BRANCH:-} && ${GITHUB_REF:-} == "refs/heads/$branch" ]]; then
  base=${AUDIT_BEFORE:-$tip}
  # A forced push leaves the earlier tip on no branch, but the forge still serves it.
  [[ $base =~ ^0+$ ]] || has_commit "$base" || git fetch --quiet origin "$base" ||
    stop "the earlier tip $base is gone; name the commits in the 'range' input"
else
  base=refs/remotes/origin/$branch
fi

if [[ -n ${AUDIT_RANGE:-} ]]; then
  read -ra range <<<"$AUDIT_RANGE"
elif [[ $base == "$tip" ]]; then
  range=("$tip^!")
else
  range=("$base..$tip")
fi

audit() {
  git-audit check --config-from "${AUDIT_CONFIG_FROM:-$base}" "$@" "${range[@]}"
}

# The second run gives the exit status, and any cause of failure again.
[[ -z ${AUDIT_SARIF:-} ]] || audit --format sarif --output "$AUDIT_SARIF" 2>/dev/null || true
audit --format github --fail-on "${AUDIT_FAIL_ON:-error}"
