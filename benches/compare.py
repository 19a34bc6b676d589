#!/usr/bin/env python3
"""Times git-audit beside its peers on one clone, and prints each ratio against its target.

    cargo build --release && benches/compare.py CLONE [--rows hook,facts]

CLONE may be bare, and is only read: the commands run in a scratch clone of it.
The peers are installed, with pip and npm, into a cache folder. The exit status is 1 if a "must" is missed.
Needs Linux or macOS.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from timing import Bench, Entry, duration

ROOT = Path(__file__).resolve().parent.parent
MOST_MB, GOAL_MB = 250, 125
# Runs of each command on each replayed commit, of which the first only warms the caches.
REPLAYS = 3


def check_out(bench: Bench, commit: str) -> None:
    """A clone may lack its largest files, which git reports and passes over."""
    command = ["git", "checkout", "--quiet", "--force", "--detach", commit]
    subprocess.run(command, cwd=bench.clone, env=bench.env, stderr=subprocess.DEVNULL, check=False)


@contextmanager
def committing(bench: Bench, commit: str, message: str | None = None) -> Iterator[Path]:
    """Puts the clone as it was when `commit` was made, and gives the file of its message."""
    head, plain, file = bench.git("rev-parse", "HEAD"), bench.env, bench.clone / ".git/COMMIT_EDITMSG"
    check_out(bench, commit)
    bench.git("reset", "--soft", f"{commit}~")
    bench.git("config", "user.name", "Test Author")
    bench.git("config", "user.email", "author@example.com")
    file.write_text(message or bench.git("log", "-1", "--format=%B", commit) + "\n")
    bench.env = plain | {"GIT_INDEX_FILE": ".git/index", "GIT_EDITOR": ":"}
    yield file
    bench.env = plain
    bench.git("update-ref", "--no-deref", "HEAD", head)


def hook(bench: Bench) -> None:
    """Replays the latest commits. Each counts with the median of its runs."""
    file = bench.clone / ".git/COMMIT_EDITMSG"
    ours = Entry("git-audit hook commit-msg", [bench.binary, "hook", "commit-msg", file])
    peers = [
        Entry("committed", [bench.peer("committed"), "--commit-file", file], goal=0.5),
        Entry("gitlint", [bench.peer("gitlint"), "--staged", "--msg-filename", file], must=15),
        Entry("styxx", [bench.peer("styxx-diffgate-commit-msg"), file], must=50),
    ]
    commits = bench.git("rev-list", "--min-parents=1", "--no-merges", f"-{bench.options.replay}", "HEAD").split()
    for commit in commits:
        with committing(bench, commit):
            for entry in [ours, *peers]:
                once = replace(entry, seconds=[], processor=[])
                for _ in range(REPLAYS + 1):
                    bench.run(once)
                entry.failure = entry.failure or once.failure
                entry.seconds.append(statistics.median(once.seconds[1:] or [0]))
                entry.processor.append(statistics.median(once.processor[1:] or [0]))
    bench.table(f"hook, on the latest {len(commits)} commits", ours, peers)
    seconds, commit = max(zip(ours.seconds, commits, strict=True))
    print(f"\nThe slowest took {duration(seconds)}: {commit[:8]}.")


def stale(bench: Bench) -> None:
    """The hook on a hash that a rebase left behind, and on one whose subject is nowhere, which takes the longest."""
    commit, *_, cited = bench.git("rev-list", "--no-merges", "-200", "HEAD").split()
    subjects = {
        "a stale hash": bench.git("log", "-1", "--format=%s", cited),
        "an unknown hash": "no such work was done",
    }
    for title, subject in subjects.items():
        with committing(bench, commit, f'Follow up\n\nThis follows commit 0123abcd4567 ("{subject}").\n') as file:
            peers = [Entry("gitlint", [bench.peer("gitlint"), "--staged", "--msg-filename", file], must=2, goal=10)]
            ours = Entry("git-audit hook commit-msg", [bench.binary, "hook", "commit-msg", file])
            bench.row(f"hook, with {title}", ours, peers, 5 * bench.options.runs)


def facts(bench: Bench) -> None:
    # committed takes a lone revision for one commit, so its range starts at a root.
    root = bench.git("rev-list", "--first-parent", "--max-parents=0", "HEAD")
    peers = [Entry("committed", [bench.peer("committed"), f"{root}..HEAD"], must=2, goal=3)]
    ours = Entry("git-audit facts", [bench.binary, "facts"])
    bench.row(f"facts, {bench.commits:,} commits", ours, peers, 5 * bench.options.runs)


def sampled(bench: Bench, name: str, command: Callable[[int, str], Sequence[str | Path]]) -> Entry:
    """A peer that is too slow for a whole history, timed on the latest commits and scaled up.

    `command` takes the number of commits and the ancestor at which their range starts.
    """

    def on_latest(about: int) -> tuple[int, Sequence[str | Path]]:
        start = bench.git("rev-list", "--topo-order", f"--skip={min(about, bench.commits - 1)}", "-1", "HEAD")
        count = int(bench.git("rev-list", "--count", f"{start}..HEAD"))
        return count, command(count, start)

    (few, short), (count, long) = on_latest(1), on_latest(bench.options.sample)
    probe = Entry(name, short)
    for _ in range(3):
        bench.run(probe)
    scale = (bench.commits - few) / max(count - few, 1)
    return Entry(f"{name}, from {count} commits", long, scale=scale, start_up=min(probe.seconds, default=0))


def check(bench: Bench) -> None:
    diffmatch = sampled(bench, "diffmatch", lambda count, _: [bench.peer("diffmatch"), "log", "--limit", str(count)])
    peers = [
        Entry("git log --numstat", ["git", "log", "--numstat", "--no-renames"], must=4, goal=8),
        Entry("git-cliff", bench.cliff(), must=2, goal=3),
        replace(diffmatch, must=40, goal=100),
        sampled(bench, "gitlint", lambda _, start: [bench.peer("gitlint"), "--commits", f"{start}..HEAD"]),
        sampled(bench, "commitlint", lambda _, start: bench.commitlint("--from", start, "--to", "HEAD")),
    ]
    ours = Entry("git-audit check", [bench.binary, "check", "--allow-missing"])
    bench.row(f"check, {bench.commits:,} commits", ours, peers, bench.options.runs)


def beside_cliff(bench: Bench, name: str, args: list[str], revs: list[str]) -> None:
    """A report beside git-cliff on the same commits."""
    peers = [Entry("git-cliff", bench.cliff(*revs), must=2, goal=3)]
    count = int(bench.git("rev-list", "--count", *(revs or ["HEAD"])))
    ours = Entry(f"git-audit {name}", [bench.binary, name, *args])
    bench.row(f"{' '.join([name, *args])}, {count:,} commits", ours, peers, 5 * bench.options.runs)


def release(bench: Bench) -> None:
    """From the tenth tag back to the latest, or the last 500 commits of a history with no tags."""
    log = bench.git("log", "--first-parent", "--decorate-refs=refs/tags/", "--format=%H %D").splitlines()
    marks = [line.split()[0][:12] for line in log if len(line.split()) > 1][:10]
    ends = marks if len(marks) > 1 else [line[:12] for line in log[:501]]
    span = bench.options.range or f"{ends[-1]}..{ends[0]}"
    beside_cliff(bench, "release", [span, "--allow-missing"], [span])


def changelog(bench: Bench) -> None:
    names = bench.git("ls-tree", "--name-only", "HEAD").splitlines()
    name = next((name for name in names if name.lower() in ("changelog.md", "changes.md", "history.md")), None)
    if name is None:
        print("\n## changelog\n\nThe clone has no change log at its root.")
        return
    bench.git("checkout", "--quiet", "HEAD", "--", name)
    beside_cliff(bench, "changelog", [name], [])


def log(bench: Bench) -> None:
    """The history of the first resource that the tree declares."""
    search = ["git", "grep", "-hoE", "-m1", r'^resource "\w+" "\w+"', "HEAD", "--", "*.tf"]
    found = subprocess.run(search, cwd=bench.clone, env=bench.env, capture_output=True, text=True, check=False).stdout
    if not found:
        print("\n## log\n\nThe clone declares no Terraform resource.")
        return
    _, kind, _, name, *_ = found.split('"')
    peers = [Entry("git log -S", ["git", "log", "-S", f'"{kind}" "{name}"', "--", "*.tf"], must=1, goal=3)]
    ours = Entry("git-audit log", [bench.binary, "log", "--resource", f"{kind}.{name}"])
    bench.row(f"log --resource, {bench.commits:,} commits", ours, peers, bench.options.runs)


def run(bench: Bench) -> None:
    """A recorded test run that does nothing, so that all of its time is what `run` adds."""
    check_out(bench, "HEAD")
    # Files as new as the index have to be read to be compared.
    time.sleep(1.1)
    bench.git("status", "--porcelain")
    peers = [Entry("git status", ["git", "status"], must=0.5, goal=1)]
    ours = Entry("git-audit run", [bench.binary, "run", "--as", "tests", "--", "true"])
    bench.row("run", ours, peers, 5 * bench.options.runs)


def memory(bench: Bench) -> None:
    """The resident size counts the pages of mapped packs too. Linux gives the heap alone, sampled every 5 ms."""
    print("\n## memory of check\n\n| commits | peak heap | peak resident | must | goal |\n|---|---|---|---|---|")
    for count in (max(bench.commits // 10, 1), bench.commits):
        heap = [0]

        def watch(pid: int, heap: list[int] = heap) -> None:
            status = Path(f"/proc/{pid}/status")
            # The line goes when the process ends.
            while status.exists() and (rest := status.read_text().partition("RssAnon:")[2]):
                heap.append(int(rest.split()[0]) * 1024)
                time.sleep(0.005)

        entry = Entry("check", [bench.binary, "check", "--allow-missing", "-n", str(count)])
        resident = bench.run(entry, watch) / 1e6
        peak = max(heap) / 1e6 or resident
        if entry.failure or entry.timed_out or peak > MOST_MB:
            bench.missed.append(f"memory, {count:,} commits: {entry.failure or f'{peak:.0f} MB'}")
        targets = " | ".join(f"{most} MB: {'met' if peak <= most else 'missed'}" for most in (MOST_MB, GOAL_MB))
        print(f"| {count:,} | {f'{peak:.0f} MB' if max(heap) else 'unknown'} | {resident:.0f} MB | {targets} |")


ROWS = {row.__name__: row for row in (hook, stale, facts, check, release, changelog, log, run, memory)}


def main() -> int:
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "git-audit-peers"
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path, help="the repository to measure on")
    parser.add_argument("--rows", default=",".join(ROWS), help="which to run (default: %(default)s)")
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/git-audit", help="the program to time")
    parser.add_argument("--runs", type=int, default=5, help="timed runs; five times that for hook, facts and reports")
    parser.add_argument("--timeout", type=float, default=60, help="seconds after which a run is ended (default: 60)")
    parser.add_argument("--sample", type=int, default=200, help="commits for the slowest peers (default: 200)")
    parser.add_argument("--replay", type=int, default=40, help="commits to replay through the hook (default: 40)")
    parser.add_argument("--range", help="A..B for the release row")
    parser.add_argument("--cache", type=lambda text: Path(text).resolve(), default=cache, help="where the peers go")
    options = parser.parse_args()
    rows = options.rows.split(",")
    if unknown := [row for row in rows if row not in ROWS]:
        parser.error(f"unknown row {unknown[0]}; the rows are {', '.join(ROWS)}")
    if not shutil.which(options.binary.resolve()):
        parser.error(f"{options.binary} is missing; run `cargo build --release`")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        print(f"# {options.clone} at {bench.git('rev-parse', '--short', 'HEAD')}, {os.cpu_count()} processors")
        print(f"\nLoad average at the start: {os.getloadavg()[0]:.1f}")
        for row in rows:
            ROWS[row](bench)
    print("".join(f"\nmissed: {miss}" for miss in bench.missed))
    return 1 if bench.missed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
