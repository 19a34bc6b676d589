#!/usr/bin/env bash
# Fuzzes one parser: fuzz/run.sh message|address|plan|trailer|changelog|source|terraform [SECONDS]. Needs stable Rust and a C++ compiler.
# An input that fails is written to fuzz/found/TARGET, where `cargo test` runs it from then on.
set -euo pipefail
cd "$(dirname "$0")"
export FUZZ_TARGET=${1:?name a target: message, address, plan, trailer, changelog, source or terraform}
out=${CARGO_TARGET_DIR:-target}

cargo rustc --release -- -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-{level=4,inline-8bit-counters,pc-table,trace-compares}
mkdir -p "$out/corpus/$FUZZ_TARGET" "found/$FUZZ_TARGET"
if [[ $FUZZ_TARGET == message ]]; then
  # The examples of the grammar are seeds too, each under a subject.
  awk -v to="$out/corpus/message/example-" '
    /^== / { close(file); file = to NR; print "Subject\n" > file; next }
    file && !/^=> / { print > file }' ../grammar/accepted.txt ../grammar/rejected.txt
fi
exec "$out/release/git-audit-fuzz" -max_total_time="${2:-900}" -max_len=2048 -timeout=20 -print_final_stats=1 \
  -dict=words.dict -artifact_prefix="found/$FUZZ_TARGET/" "$out/corpus/$FUZZ_TARGET" "seeds/$FUZZ_TARGET"
