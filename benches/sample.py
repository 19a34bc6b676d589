#!/usr/bin/env python3
"""Audits whole histories once, and prints a seeded sample of each rule's findings for someone to judge.

    benches/sample.py BINARY CLONE... >sample.jsonl

Each line has the clone, the commit and one finding or claim. The totals by rule go to standard error.
"""

import argparse
import json
import random
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Item = dict[str, Any]

# More findings from one repository would measure its habits, and not the rule.
MOST_FROM_A_CLONE = 3


def run(binary: Path, clone: Path, command: str) -> Item:
    """The JSON report of a command, or nothing if it gives none, as `changelog` does where there is no log."""
    arguments = [str(binary), "-C", str(clone), command, "--format", "json", "--fail-on", "never"]
    done = subprocess.run(arguments, capture_output=True, check=False)
    if not done.stdout:
        print(f"{clone}: {command}: {done.stderr.decode(errors='replace').strip()}", file=sys.stderr)
    return dict(json.loads(done.stdout or "{}"))


def items(binary: Path, clone: Path, commands: list[str]) -> Iterator[Item]:
    """The findings and claims of a clone. A copy of a commit repeats the findings of its original, and is left out."""
    for command in commands:
        report = run(binary, clone, command)
        for commit in report.get("commits", []):
            for item in commit["findings"] + commit["claims"]:
                if "twin_of" not in item and not (
                    "changelog" in commands and item.get("rule") == "changelog/late-entry"
                ):
                    yield {"clone": str(clone), "commit": commit["id"], **item}
        for finding in report.get("findings", []):
            yield {"clone": str(clone), **finding}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--commands", default="check,changelog")
    parser.add_argument("--size", type=int, default=20, help="how many of each rule and severity")
    parser.add_argument("--confirmations", type=int, default=0, help="how many confirmed claims")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    chance = random.Random(args.seed)
    pools: dict[str, list[Item]] = defaultdict(list)
    totals: Counter[str] = Counter()
    for clone in args.clones:
        own: dict[str, list[Item]] = defaultdict(list)
        for item in items(args.binary, clone, args.commands.split(",")):
            if item.get("severity") in ("error", "warning"):
                own[f"{item['rule']} {item['severity']}"].append(item)
            elif item.get("verdict") == "confirmed":
                own["confirmed"].append(item)
        for kind, found in own.items():
            totals[kind] += len(found)
            pools[kind] += chance.sample(found, min(MOST_FROM_A_CLONE, len(found)))
    for kind, pool in sorted(pools.items()):
        sample = chance.sample(pool, min(args.confirmations if kind == "confirmed" else args.size, len(pool)))
        print(f"{kind}: {len(sample)} of {totals[kind]:,}", file=sys.stderr)
        for item in sample:
            print(json.dumps(item))


if __name__ == "__main__":
    main()
