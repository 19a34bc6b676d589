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
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYPI = {
    "committed": "committed==1.1.11",
    "diffmatch": "diffmatch==0.1.0",
    "git-cliff": "git-cliff==2.14.2",
    "gitlint": "gitlint==0.19.1",
    "styxx-diffgate-commit-msg": "styxx==7.50.0",
}
NPM = ["@commitlint/cli@20", "@commitlint/config-conventional@20"]
# The statuses with which each program reports findings. gitlint's is their number.
FINDINGS = {"git-audit": range(2), "committed": range(2), "commitlint": range(2), "gitlint": range(253)}
FINDINGS |= {"diffmatch": range(2), "styxx-diffgate-commit-msg": range(2)}
MOST_MB, GOAL_MB = 500, 250
# A report does all that `check` does and more, so it cannot be faster. It is level if it is within a tenth.
LEVEL = 0.9
MESSAGE = """\
fix(docs): add the missing note

The note says why the setting is there.

Files changed:
- {path}

Closes #12
"""


@dataclass
class Entry:
    """One command of a row. `must` and `goal` say how many times as fast as it git-audit should be."""

    name: str
    command: Sequence[str | Path]
    must: float | None = None
    goal: float | None = None
    # For a peer that runs on a sample of the commits: the whole divided by the sample.
    scale: float = 1.0
    # Its seconds on a single commit, which are mostly start-up and so are not scaled.
    start_up: float = 0.0
    seconds: list[float] = field(default_factory=list)
    # Processor time, its children's included, which a busy machine distorts far less.
    processor: list[float] = field(default_factory=list)
    failure: str | None = None
    timed_out: bool = False

    @property
    def median(self) -> float:
        return self.start_up + max(statistics.median(self.seconds) - self.start_up, 0) * self.scale


class Bench:
    """A scratch clone, the programs, and the means to time them."""

    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch, self.clone = options, scratch, scratch / "clone"
        self.binary: Path = options.binary.resolve()
        self.missed: list[str] = []
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        self.env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_NO_LAZY_FETCH": "1", "NO_COLOR": "1"}
        clone = ["git", "clone", "--quiet", "--no-checkout", options.clone, self.clone]
        subprocess.run(clone, check=True, env=self.env)
        # git-cliff and commitlint would otherwise read, or run, the clone's own configuration.
        (scratch / "cliff.toml").write_text("[git]\nfilter_unconventional = false\n")
        self.commits = int(self.git("rev-list", "--count", "HEAD"))

    def git(self, *args: str) -> str:
        return subprocess.check_output(["git", *args], cwd=self.clone, env=self.env, text=True).strip()

    def peer(self, program: str) -> Path:
        """Installs a program from PyPI on first use, into an environment of its own."""
        folder: Path = self.options.cache / PYPI[program]
        if not (folder / "bin" / program).exists():
            print(f"installing {PYPI[program]}", file=sys.stderr)
            subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
            pip: list[str | Path] = [
                folder / "bin/pip",
                "install",
                "--quiet",
                "--disable-pip-version-check",
                PYPI[program],
            ]
            subprocess.run(pip, check=True)
        return folder / "bin" / program

    def commitlint(self, *args: str | Path) -> list[str | Path]:
        folder: Path = self.options.cache / "commitlint"
        program, config = folder / "node_modules/.bin/commitlint", folder / "commitlint.json"
        if not program.exists():
            print("installing commitlint", file=sys.stderr)
            subprocess.run(["npm", "install", "--silent", "--prefix", folder, *NPM], check=True)
        config.write_text('{"extends": ["@commitlint/config-conventional"]}')
        return [program, "--config", config, *args]

    def cliff(self, *args: str) -> list[str | Path]:
        return [self.peer("git-cliff"), "--offline", "--no-exec", "--config", self.scratch / "cliff.toml", *args]

    def run(self, entry: Entry, watch: Callable[[int], None] | None = None) -> int:
        """Runs a command once, records how it went, and gives its peak resident size in bytes."""
        with tempfile.TemporaryFile() as errors:
            quiet = subprocess.DEVNULL
            start = time.perf_counter()
            child = subprocess.Popen(
                entry.command, cwd=self.clone, env=self.env, stdin=quiet, stdout=quiet, stderr=errors
            )
            limit = threading.Timer(self.options.timeout, os.kill, [child.pid, signal.SIGKILL])
            limit.start()
            if watch:
                watch(child.pid)
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
            limit.cancel()
            child.returncode = os.waitstatus_to_exitcode(status)
            entry.timed_out = seconds >= self.options.timeout
            errors.seek(0)
            complaint = errors.read().decode(errors="replace").strip()
        crashed = "Traceback (most recent call last)" in complaint
        program = "git-audit" if entry.command[0] == self.binary else Path(entry.command[0]).name
        if entry.timed_out or (child.returncode in FINDINGS.get(program, [0]) and not crashed):
            entry.seconds.append(seconds)
            entry.processor.append(usage.ru_utime + usage.ru_stime)
        else:
            entry.failure = f"ends with {child.returncode}: {complaint.splitlines()[-1][:90] if complaint else ''}"
        return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)

    def row(self, title: str, ours: Entry, peers: list[Entry], runs: int) -> None:
        """Runs the commands in turns, so that a busy moment slows all alike, and prints the medians."""
        entries = [ours, *peers]
        for _ in range(runs + 1):
            for entry in entries:
                if not entry.failure and sum(entry.seconds) < self.options.timeout / 2:
                    self.run(entry)
        print(f"\n## {title}\n\n| command | median | processor time of a run | runs | git-audit is | must | goal |")
        print("|---" * 7 + "|")
        for entry in entries:
            # The first run warms the caches, and counts only if there was time for no other.
            entry.seconds = entry.seconds[1:] or entry.seconds
            print("| " + " | ".join([entry.name, *self.cells(title, entry, ours)]) + " |", flush=True)

    def cells(self, title: str, entry: Entry, ours: Entry) -> list[str]:
        if entry is ours and (entry.failure or entry.timed_out):
            self.missed.append(f"{title}: git-audit did not finish")
        if entry.failure:
            return [entry.failure, "", "", "", "", ""]
        over = "over " if entry.timed_out else ""
        timing = [over + duration(entry.median), duration(statistics.median(entry.processor)), str(len(entry.seconds))]
        if entry is ours or ours.failure:
            return [*timing, "", "", ""]
        ratio = entry.median / ours.median
        if entry.must and ratio < entry.must and not entry.timed_out:
            self.missed.append(f"{title}: {ratio:.2f}x {entry.name}, not {entry.must:g}x")
        short = "not shown" if entry.timed_out else "missed"
        targets = [f"{n:g}x: {'met' if ratio >= n else short}" if n else "" for n in (entry.must, entry.goal)]
        return [*timing, f"{over}{ratio:.2f}x as fast", *targets]


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"


def hook(bench: Bench) -> None:
    """One staged edit in a full index, with a message whose claims are true."""
    bench.git("read-tree", "HEAD")
    files = bench.git("ls-files", "-z").split("\0")[:-1]
    path = next((path for path in files if path.endswith(".md") and "/" in path), files[0])
    bench.git("checkout-index", "--force", "--", path)
    with (bench.clone / path).open("a") as file:
        file.write("\nA note.\n")
    bench.git("add", "--", path)
    # As `git commit` does before it runs the hook.
    bench.git("write-tree")
    message = bench.clone / ".git/COMMIT_EDITMSG"
    message.write_text(MESSAGE.format(path=path))
    plain = bench.env
    bench.env = plain | {"GIT_INDEX_FILE": ".git/index", "GIT_EDITOR": ":"}
    bench.git("config", "user.name", "Test Author")
    bench.git("config", "user.email", "author@example.com")
    peers = [
        Entry("committed", [bench.peer("committed"), "--commit-file", message], goal=0.5),
        Entry("gitlint", [bench.peer("gitlint"), "--staged", "--msg-filename", message], must=15),
        Entry("styxx", [bench.peer("styxx-diffgate-commit-msg"), message], must=50),
        Entry("commitlint", bench.commitlint("--edit", message)),
    ]
    ours = Entry("git-audit hook commit-msg", [bench.binary, "hook", "commit-msg", message])
    bench.row(f"hook, over {len(files):,} files", ours, peers, 5 * bench.options.runs)
    bench.env = plain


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
        Entry("git log --numstat", ["git", "log", "--numstat", "--no-renames"], must=3, goal=5),
        Entry("git-cliff", bench.cliff(), must=1, goal=2),
        replace(diffmatch, must=20, goal=50),
        sampled(bench, "gitlint", lambda _, start: [bench.peer("gitlint"), "--commits", f"{start}..HEAD"]),
        sampled(bench, "commitlint", lambda _, start: bench.commitlint("--from", start, "--to", "HEAD")),
    ]
    ours = Entry("git-audit check", [bench.binary, "check"])
    bench.row(f"check, {bench.commits:,} commits", ours, peers, bench.options.runs)


def beside_check(bench: Bench, name: str, args: list[str], revs: list[str]) -> None:
    """A report beside `check` and git-cliff on the same commits."""
    peers = [
        Entry("git-audit check", [bench.binary, "check", *revs], must=LEVEL),
        Entry("git-cliff", bench.cliff(*revs), goal=2),
    ]
    count = int(bench.git("rev-list", "--count", *(revs or ["HEAD"])))
    ours = Entry(f"git-audit {name}", [bench.binary, name, *args])
    bench.row(f"{' '.join([name, *args])}, {count:,} commits", ours, peers, 5 * bench.options.runs)


def release(bench: Bench) -> None:
    """From the tenth tag back to the latest, or the last 500 commits of a history with no tags."""
    log = bench.git("log", "--first-parent", "--decorate-refs=refs/tags/", "--format=%H %D").splitlines()
    marks = [line.split()[0][:12] for line in log if len(line.split()) > 1][:10]
    ends = marks if len(marks) > 1 else [line[:12] for line in log[:501]]
    span = bench.options.range or f"{ends[-1]}..{ends[0]}"
    beside_check(bench, "release", [span], [span])


def changelog(bench: Bench) -> None:
    names = bench.git("ls-tree", "--name-only", "HEAD").splitlines()
    name = next((name for name in names if name.lower() in ("changelog.md", "changes.md", "history.md")), None)
    if name is None:
        print("\n## changelog\n\nThe clone has no change log at its root.")
        return
    bench.git("checkout", "--quiet", "HEAD", "--", name)
    beside_check(bench, "changelog", [name], [])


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

        entry = Entry("check", [bench.binary, "check", "-n", str(count)])
        resident = bench.run(entry, watch) / 1e6
        peak = max(heap) / 1e6 or resident
        if entry.failure or entry.timed_out or peak > MOST_MB:
            bench.missed.append(f"memory, {count:,} commits: {entry.failure or f'{peak:.0f} MB'}")
        targets = " | ".join(f"{most} MB: {'met' if peak <= most else 'missed'}" for most in (MOST_MB, GOAL_MB))
        print(f"| {count:,} | {f'{peak:.0f} MB' if max(heap) else 'unknown'} | {resident:.0f} MB | {targets} |")


ROWS = {row.__name__: row for row in (hook, facts, check, release, changelog, memory)}


def main() -> int:
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "git-audit-peers"
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path, help="the repository to measure on")
    parser.add_argument("--rows", default=",".join(ROWS), help="which to run (default: %(default)s)")
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/git-audit", help="the program to time")
    parser.add_argument("--runs", type=int, default=5, help="timed runs; five times that for hook, facts and reports")
    parser.add_argument("--timeout", type=float, default=60, help="seconds after which a run is ended (default: 60)")
    parser.add_argument("--sample", type=int, default=200, help="commits for the slowest peers (default: 200)")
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
