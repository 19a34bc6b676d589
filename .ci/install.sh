# shellcheck shell=bash
# Installers for the scripts in install.d. Each does nothing if its work is already done.

# from_debian PACKAGE...
from_debian() {
  dpkg -s "$@" >/dev/null 2>&1 && return
  local root=()
  [[ $EUID -eq 0 ]] || root=(sudo)
  "${root[@]}" apt-get -qq update
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "$@"
}

# from_conda NAME SPEC...: installs into $TOOLS/NAME, and puts its programs at the end of PATH.
from_conda() {
  local prefix=$TOOLS/$1
  shift
  if [[ $(cat "$prefix/.specs" 2>/dev/null) != "$*" ]]; then
    command -v micromamba >/dev/null || { echo "micromamba is needed to install $*" >&2 && return 1; }
    micromamba create -y -q -p "$prefix" -c conda-forge "$@"
    echo "$*" >"$prefix/.specs"
  fi
  PATH=$PATH:$prefix/bin
}

# from_pypi NAME SPEC...: the same, with a virtual environment.
from_pypi() {
  local prefix=$TOOLS/$1
  shift
  if [[ $(cat "$prefix/.specs" 2>/dev/null) != "$*" ]]; then
    python3 -m venv --clear "$prefix"
    "$prefix/bin/pip" install -q --disable-pip-version-check "$@"
    echo "$*" >"$prefix/.specs"
  fi
  PATH=$PATH:$prefix/bin
}
