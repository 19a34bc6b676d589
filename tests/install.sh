#!/usr/bin/env bash
# Installs the last commit in each way that docs/install.md gives, and runs it on a repository outside the checkout.
# Usage: tests/install.sh [git | crate | wheel | pre-commit]...    (default: all four)
#        tests/install.sh --built FOLDER                           (the wheel and the archive that .ci/dist.py made)
# Each way is a release build. BUILD_CONFIG names a file of Cargo settings for them, such as a warm build directory.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=$scratch/target
config=(${BUILD_CONFIG:+--config "$BUILD_CONFIG"})

# expect STATUS TEXT COMMAND...
expect() {
  local output status=0
  output=$("${@:3}" 2>&1) || status=$?
  [[ $status == "$1" && $output == *"$2"* ]] && return
  printf '%s\nexpected status %s and "%s", and got %s, from: %s\n' "$output" "$1" "$2" "$status" "${*:3}" >&2
  exit 1
}

# Enters a new repository with one true commit, and stages a change that $false_claim does not describe.
false_claim=$'Tidy up\n\nFiles removed:\n- a.tf'
enter_repository() {
  cd "$(mktemp -d "$scratch/repository.XXXXXX")"
  export GIT_CONFIG_GLOBAL=$scratch/gitconfig GIT_CONFIG_NOSYSTEM=1
  git init -q -b main
  git config user.name 'Test Author'
  git config user.email author@example.com
  echo '# a' >a.tf && git add . && git commit -qm 'Add a.tf'
  echo '# b' >b.tf && git add .
}

# audits BIN: the program in that folder passes a true commit, and fails a false one.
audits() (
  PATH=$1:$PATH expect 0 "$1/" command -v git-audit
  enter_repository
  PATH=$1:$PATH expect 0 '1 commit' git audit check
  git commit -qm "$false_claim"
  PATH=$1:$PATH expect 1 'error[files/listed]' git audit check
)

# has_manual BIN: git finds the man page that belongs to the program in that folder.
has_manual() {
  [[ $OSTYPE == msys || $OSTYPE == cygwin ]] ||
    PATH=$1:$PATH expect 0 'git audit check' env -u MANPATH git audit --help
}

# is_complete BIN: the same two, for an install that brings its own share folder.
is_complete() {
  audits "$1"
  has_manual "$1"
  expect 0 'fail-on' cat "$1/../share/bash-completion/completions/git-audit"
  expect 0 'MPL-2.0' cat "$1/../share/doc/git-audit/THIRD-PARTY-NOTICES"
}

# environment NAME ARGUMENT...: makes a Python environment with `pip install ARGUMENT...`, and prints its programs' folder.
environment() {
  local bin=$scratch/$1/bin
  "${PYTHON:-python3}" -m venv "$scratch/$1"
  [[ -d $bin ]] || bin=$scratch/$1/Scripts
  "$bin/python" -m pip install -q --disable-pip-version-check "${@:2}" >&2 && echo "$bin"
}

install_git() {
  cargo install --locked --git "file://$scratch/source" --root "$scratch/git" "${config[@]}" git-audit
  audits "$scratch/git/bin"
  PATH=$scratch/git/bin:$PATH expect 0 "$scratch/git/share" git audit man --install
  has_manual "$scratch/git/bin"
}

install_crate() {
  (cd source && cargo package --locked --no-verify --config "build.build-dir='$CARGO_TARGET_DIR'")
  # The files get today's date, so that Cargo cannot take an earlier build for theirs.
  tar -xmzf "$CARGO_TARGET_DIR"/package/git-audit-*.crate
  cargo install --locked --path git-audit-*/ --root "$scratch/crate" "${config[@]}"
  audits "$scratch/crate/bin"
}

install_wheel() {
  local tools
  tools=$(environment maturin maturin)
  PATH=$tools:$PATH python source/.ci/dist.py dist "${config[@]}"
  install_built "$scratch/dist"
}

install_built() {
  local bin
  bin=$(environment wheel --no-index "$1"/*.whl)
  is_complete "$bin"
  # Python unpacks both kinds of archive, on any system.
  "$bin/python" -c 'import shutil, sys; shutil.unpack_archive(sys.argv[1], "archive")' "$1"/git-audit-*
  is_complete "$scratch"/archive/*/bin
}

install_pre-commit() (
  tools=$(environment pre-commit pre-commit)
  export PRE_COMMIT_HOME=$scratch/pre-commit-home MATURIN_PEP517_ARGS=${config[*]}
  rev=$(git -C source rev-parse HEAD)
  enter_repository
  echo "repos: [{repo: 'file://$scratch/source', rev: '$rev', hooks: [{id: git-audit}]}]" >.pre-commit-config.yaml
  git add .
  "$tools/pre-commit" install --hook-type commit-msg --install-hooks
  expect 1 'error[files/listed]' git commit -m "$false_claim"
  expect 0 Passed git commit -m 'Add b.tf'
)

if [[ ${1:-} == --built ]]; then
  built=$(cd "${2:?the folder is missing}" && pwd)
  cd "$scratch"
  install_built "$built"
  echo "ok: $built"
  exit
fi

[[ $# -gt 0 ]] || set -- git crate wheel pre-commit
git clone -q "$checkout" "$scratch/source"
cd "$scratch"
for way; do
  declare -F "install_$way" >/dev/null || { echo "'$way' is not git, crate, wheel or pre-commit" >&2 && exit 2; }
  "install_$way"
  echo "ok: $way"
done
