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

if [[ ${AUDIT_ACTION:-} == edited && ${AUDIT_STATE:-} == closed ]]; then
  echo "The pull request is closed, so there is nothing left to check."
  exit 0
fi

shallow=$(git rev-parse --is-shallow-repository) ||
  stop "git cannot use this folder, for the reason above; is it checked out, and owned by this user or in safe.directory?"
[[ $shallow == false ]] || stop "the clone is shallow; give actions/checkout 'fetch-depth: 0'"
[[ $(git config remote.origin.partialclonefilter) != *tree:* ]] ||
  stop "the clone has no trees, so no commit's files are known; take 'filter' away from actions/checkout"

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

if [[ ${AUDIT_RANGE:-} =~ [^[:space:]] ]]; then
  read -ra range <<<"${AUDIT_RANGE//[[:space:]]/ }"
elif [[ $base == "$tip" ]]; then
  range=("$tip^!")
elif [[ $base =~ ^0+$ ]]; then
  # The first push of the default branch, which a later one may have overtaken by now.
  range=("$tip")
else
  range=("$base..$tip")
fi

status=0

# Runs `git-audit check`, and keeps the worst exit status.
check() {
  local own=0
  git-audit check --config-from "${AUDIT_CONFIG_FROM:-$base}" --fail-on "${AUDIT_FAIL_ON:-error}" "$@" || own=$?
  status=$((own > status ? own : status))
}

# Annotates the findings, and adds the claims to the job's summary. Only the first run gives a cause of failure.
audit() {
  check --format github "$@"
  [[ -z ${GITHUB_STEP_SUMMARY:-} ]] || check --format markdown "$@" >>"$GITHUB_STEP_SUMMARY" 2>/dev/null
}

# The title and the description are a stranger's text, so the program reads them from the event's file itself.
if [[ -n ${AUDIT_BASE_BRANCH:-} && -n ${GITHUB_EVENT_PATH:-} && ${AUDIT_DESCRIPTION:-} != [Ff][Aa][Ll][Ss][Ee] ]] &&
  ! git merge-base --is-ancestor "$tip" "$base" 2>/dev/null; then
  audit --pull-request "$GITHUB_EVENT_PATH" "$base..$tip"
fi
audit "${range[@]}"
[[ -z ${AUDIT_SARIF:-} ]] || check --format sarif --output "$AUDIT_SARIF" "${range[@]}"
exit "$status"
