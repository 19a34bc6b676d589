#!/usr/bin/env bash
# Type-checks the program and its tests for Windows and macOS, on Linux. Nothing is linked or run, and the C code
# of ring and mimalloc is left out, since it needs each system's own headers.
# Usage: .ci/targets.sh [CARGO OPTION]...
set -euo pipefail
cd "$(dirname "$0")/.."

TOOLS=${GIT_AUDIT_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/git-audit-tools}
# shellcheck source=/dev/null
source .ci/install.sh

# A standard library fits only the compiler of its own version, so both come from one place.
version=1.96.0
targets=(x86_64-pc-windows-msvc aarch64-apple-darwin)
packages=(rust rust-std-x86_64-unknown-linux-gnu "${targets[@]/#/rust-std-}")
from_conda rust --no-deps "${packages[@]/%/=$version}"
PATH=$TOOLS/rust/bin:$PATH

# Cargo does not run the build script of a native library that the configuration describes.
options=()
for target in "${targets[@]}"; do
  options+=(--target "$target")
  for library in $(cargo metadata --locked --format-version 1 | grep -o '"links":"[^"]*"' | cut -d '"' -f 4); do
    options+=(--config "target.$target.$library.rustc-link-lib=[]")
  done
done
# clippy is here only to deny the compiler's warnings in this crate alone.
cargo clippy --locked --all-targets "${options[@]}" "$@" -- -A clippy::all -D warnings
