#!/usr/bin/env python3
"""Mine the accidents that authors later confess, and measure how many of them git-audit flags.

benches/confessions.py BINARY CLONE... [-v]

A confession is a commit whose subject owns up to an accident, such as "Add the missing file" or "Remove accidentally
committed log". Its diff says which files it is about, and their history says which commit is to blame. No person reads
the pairs, so some are wrong, and some accidents could not be seen at the time: the share is a floor.
"""

import argparse
import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

BY_ACCIDENT = r"accident|by mistake|mistakenly|inadvertent|unintend|unintention|oops|stray|leftover"
# A confession that touches more files does other work too, so its diff does not say what it confesses.
MOST_FILES = 5


class Kind(NamedTuple):
    """`status` is what the confession does to the files, and `blamed` what the accident did, as in `--diff-filter`."""

    name: str
    subject: str
    status: str
    blamed: str


KINDS = [
    Kind("run bit", r"(make|mark).* executable|exec(utable|ute)? (bit|permission)|chmod \+x", "X", "AM"),
    Kind("lock file", r"(forg[eo]t|miss|stale|out.of.sync|\bsync).*lock ?file|forg[eo]t.*[.-]lock", "M", ""),
    Kind("unwanted file", rf"{BY_ACCIDENT}|should(n't| not) (be|have been) (commit|track|check)|untrack", "D", "A"),
    Kind("lost work", rf"(restore|re-?add|re-?apply|recover).*({BY_ACCIDENT}|lost|clobber|stale|overwrit)", "AM", "DM"),
    Kind("forgotten file", r"forg[eo]t|missing|missed", "A", ""),
]


class Confession(NamedTuple):
    kind: Kind
    commit: str
    subject: str
    paths: list[str]


def git(clone: Path, *args: str) -> str:
    done = subprocess.run(["git", "--literal-pathspecs", "-C", str(clone), *args], capture_output=True, check=False)
    if done.returncode != 0:
        sys.exit(f"git {args[0]} in {clone}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout.decode(errors="surrogateescape")


def statuses(clone: Path, commit: str) -> dict[str, str]:
    """What a commit does to each path: A, D or M, or X where it only makes a file executable."""
    fields = git(clone, "diff-tree", "-r", "-z", "--no-commit-id", commit).split("\0")[:-1]
    found = {}
    for record, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, old, new, status = record.split()
        found[path] = "X" if old == new and mode == "100755" else status
    return found


def confessions(clone: Path) -> Iterator[Confession]:
    for line in git(clone, "log", "--no-merges", "-z", "--format=%H %s").split("\0")[:-1]:
        commit, _, subject = line.partition(" ")
        for kind in (kind for kind in KINDS if re.search(kind.subject, subject, re.IGNORECASE)):
            changes = statuses(clone, commit)
            paths = [path for path, status in changes.items() if status in kind.status]
            if (
                paths
                and len(changes) - len(paths) <= (kind.status != "A")
                and (kind.status == "D" or len(paths) <= MOST_FILES)
            ):
                yield Confession(kind, commit, subject, paths)
                break


def blamed(clone: Path, confession: Confession) -> str:
    """The last commit to do the harm to the first of the files. For what was left out, that is the parent."""
    harm = [f"--diff-filter={confession.kind.blamed}", "--", confession.paths[0]] if confession.kind.blamed else []
    return git(
        clone, "log", "-1", "--no-merges", "--no-renames", "--format=%H", f"{confession.commit}^@", *harm
    ).strip()


def flagged(binary: Path, clone: Path, commits: set[str]) -> dict[str, list[tuple[str, list[str]]]]:
    """The rule and the paths of each error and warning on these commits."""
    options = ["--format", "json", "--fail-on", "never", "--allow-missing", "--no-walk"]
    command = [str(binary), "-C", str(clone), "check", *options, *commits]
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{binary} on {clone}: {done.stderr.decode(errors='replace').strip()}")
    return {
        commit["id"]: [(found["rule"], found["paths"]) for found in commit["findings"] if found["severity"] != "note"]
        for commit in json.loads(done.stdout)["commits"]
    }


def is_about(confession: Confession, rule: str, paths: list[str]) -> bool:
    """A finding counts only if it names a confessed file. One on a forgotten file may name the file that refers to it."""
    return bool(set(paths) & set(confession.paths)) or (not confession.kind.blamed and rule.startswith("forgotten/"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("-v", "--verbose", action="store_true", help="list each confession")
    args = parser.parse_args()
    mined: Counter[str] = Counter()
    caught: Counter[str] = Counter()
    for clone in args.clones:
        pairs = [(confession, commit) for confession in confessions(clone) if (commit := blamed(clone, confession))]
        findings = flagged(args.binary.resolve(), clone, {commit for _, commit in pairs}) if pairs else {}
        for confession, commit in pairs:
            rules = sorted({rule for rule, paths in findings[commit] if is_about(confession, rule, paths)})
            mined[confession.kind.name] += 1
            caught[confession.kind.name] += bool(rules)
            if args.verbose:
                told = json.dumps([confession.subject, confession.paths[0]])
                print(f"{clone} {commit[:10]} {confession.kind.name}: {', '.join(rules) or 'missed'} {told}")
    for name in sorted(mined):
        print(f"{name:16}{caught[name]:4} of {mined[name]}")
    print(f"{'all':16}{caught.total():4} of {mined.total()}")


if __name__ == "__main__":
    main()
