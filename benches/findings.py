#!/usr/bin/env python3
"""Replay clones through two builds of git-audit, and list the findings gained and lost.

benches/findings.py [-n COUNT] OLD_BINARY NEW_BINARY CLONE...
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple


class Finding(NamedTuple):
    commit: str
    severity: str
    rule: str
    line: int


def audit(binary: Path, clone: Path, count: int | None) -> dict[Finding, str]:
    """The errors and warnings on the history of HEAD, each with its text."""
    command = [str(binary), "-C", str(clone), "check", "--format", "json", "--fail-on", "never"]
    command += ["-n", str(count)] if count else []
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{binary} on {clone}: {done.stderr.decode(errors='replace').strip()}")
    return {
        Finding(commit["id"], found["severity"], found["rule"], found["line"] or 0): found["message"]
        for commit in json.loads(done.stdout)["commits"]
        for found in commit["findings"]
        if found["severity"] != "note"
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("-n", type=int, metavar="COUNT", help="audit only the newest COUNT commits")
    args = parser.parse_args()
    totals: Counter[tuple[str, str]] = Counter()
    for clone in args.clones:
        old, new = audit(args.old.resolve(), clone, args.n), audit(args.new.resolve(), clone, args.n)
        print(f"{clone}: {len(old)} findings before, {len(new)} after")
        for sign, these, those in ("+", new, old), ("-", old, new):
            for found in sorted(these.keys() - those.keys()):
                totals[found.rule, sign] += 1
                print(f"  {sign} {found.commit[:10]} {found.severity} {found.rule}: {json.dumps(these[found])}")
    for rule in sorted({rule for rule, _ in totals}):
        print(f"{rule}: {totals[rule, '+']} gained, {totals[rule, '-']} lost")
    return 1 if totals else 0


if __name__ == "__main__":
    sys.exit(main())
