#!/usr/bin/env python3
"""Plant accidents in the real commits of clones, and report the share that git-audit catches.

    benches/plant.py BINARY CLONE... [--most N] [-v]

A commit is remade without one file that it adds and that another of its added lines names.

What to plant is chosen with git and plain text search, not with git-audit's own readers. The clones are only read:
the new commits go into a scratch repository that borrows their objects.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

# Languages that name a module without its extension, and the words that begin such a line.
MODULES = {
    "JavaScript": (".js .jsx .mjs .cjs .ts .tsx .vue .svelte", r"\b(from|import|require)\b\s*\(?['\"]"),
    "Python": (".py", r"^\s*(from\s+\S+\s+import|import)\s"),
    "Rust": (".rs", r"^\s*(pub\S*\s+)?mod\s+\w+;"),
    "Go": (".go", r'^\s*(import\s+)?(\w+\s+)?"\S+/\S+"$'),
    "Java": (".java", r"^import\s"),
    "Ruby": (".rb", r"^\s*(require|require_relative|autoload)\b"),
    "C": (".c .h .cc .cpp .cxx .hpp", r"^\s*#\s*include\b"),
}
# Tools that name a file in full, by the paths of their own files.
TOOLS = {
    ".NET": r"\.(\w+proj|resx)$",
    "Terraform": r"\.tf$",
    "Nix": r"\.nix$",
    "Kustomize": r"(^|/)kustomization\.ya?ml$",
    "Compose": r"(^|/)(docker-)?compose[^/]*\.ya?ml$",
    "Dockerfile": r"(^|/)Dockerfile[^/]*$",
    "CI": r"^\.github/workflows/|^\.gitlab-ci\.yml$",
    "Ansible": r"(^|/)(tasks|playbooks)/.*\.ya?ml$",
    "Helm": r"(^|/)templates/.*\.ya?ml$",
}
COMMENT = re.compile(r"\s*(//|/?\*|<!--|#(?!\s*include))")
# A larger commit is an import, and is slow to read.
MOST_FILES = 60


@dataclass(frozen=True)
class Change:
    path: str
    status: str
    # The mode and id before the commit, as `git update-index --index-info` takes them.
    old: str


@dataclass(frozen=True)
class Plant:
    group: str
    real: str
    planted: str
    # The dropped file, or the undone commit.
    lost: str
    detail: str


class Scratch:
    """A repository that borrows the objects of a clone."""

    def __init__(self, clone: Path, folder: Path) -> None:
        self.folder = clone
        self.head = self.git("rev-parse", "HEAD").strip()
        objects = self.git("rev-parse", "--path-format=absolute", "--git-path", "objects")
        self.folder = folder
        self.git("init", "--quiet")
        (folder / ".git/objects/info/alternates").write_text(objects)

    def git(self, *args: str, text: str = "") -> str:
        command = ["git", "-C", str(self.folder), "-c", "core.quotePath=false", *args]
        data = text.encode(errors="surrogateescape")
        done = subprocess.run(command, input=data, capture_output=True, check=True)
        return done.stdout.decode(errors="surrogateescape")

    def commits(self, seed: int) -> list[tuple[str, str]]:
        """Each commit that has one parent, with that parent, in a random order."""
        lines = self.git("rev-list", "--parents", "--min-parents=1", "--max-parents=1", self.head).splitlines()
        random.Random(seed).shuffle(lines)
        return [(line.split()[0], line.split()[1]) for line in lines]

    def changes(self, commit: str) -> list[Change]:
        fields = self.git("diff-tree", "-r", "-z", "--no-commit-id", "--no-renames", commit).split("\0")
        heads = [head.lstrip(":").split() for head in fields[:-1:2]]
        return [Change(path, head[4], f"{head[0]} {head[2]}") for head, path in zip(heads, fields[1::2], strict=True)]

    def added_lines(self, commit: str) -> Iterator[tuple[str, str]]:
        path = ""
        for line in self.git("diff-tree", "-p", "-M", "-U0", commit).split("\n"):
            if line.startswith("+++ "):
                path = line.removeprefix("+++ b/").rstrip("\t")
            elif line.startswith("+"):
                yield path, line[1:].rstrip()

    def remake(self, commit: str, undone: list[Change]) -> str:
        """The commit with its own parent, people and message, but with these changes undone."""
        self.git("read-tree", commit)
        self.git("update-index", "-z", "--index-info", text="".join(f"{it.old}\t{it.path}\0" for it in undone))
        tree = self.git("write-tree", "--missing-ok").strip()
        rest = self.git("cat-file", "commit", commit).split("\n", 1)[1]
        return self.git("hash-object", "-t", "commit", "-w", "--stdin", text=f"tree {tree}\n{rest}").strip()


def kind_of_reference(referrer: str, line: str, target: PurePosixPath, added: list[str]) -> str | None:
    """The language or tool in which a line seems to name a file."""
    if COMMENT.match(line):
        return None

    def has(name: str) -> bool:
        return bool(name) and re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", line) is not None

    for language, (extensions, statement) in MODULES.items():
        if PurePosixPath(referrer).suffix in extensions.split() and re.search(statement, line):
            # These are known by their folder. A Go package is only lost with its last file.
            by_folder = target.stem in ("index", "__init__", "mod") or language == "Go"
            alone = sum(PurePosixPath(path).parent == target.parent for path in added) == 1
            name = target.name if language == "C" else target.parent.name if by_folder else target.stem
            fits = target.suffix in extensions.split() and (alone or not by_folder)
            return language if fits and has(name) else None
    tool = next((tool for tool, pattern in TOOLS.items() if re.search(pattern, referrer)), None)
    return tool if target.suffix and has(target.name) else None


def forgotten(repo: Scratch, commit: str) -> Plant | None:
    changes = repo.changes(commit)
    added = [change.path for change in changes if change.status == "A"]
    if not added or len(changes) > MOST_FILES:
        return None
    lines = list(repo.added_lines(commit))
    files = [PurePosixPath(path) for path in repo.git("ls-tree", "-r", "-z", "--name-only", commit).split("\0")]
    moved = {PurePosixPath(change.path).stem for change in changes if change.status == "D"}
    for path in random.Random(commit).sample(added, len(added)):
        target = PurePosixPath(path)
        # Where another file has the same name, text search cannot tell which of them a line means.
        if target.stem in moved or sum((it.stem, it.suffix) == (target.stem, target.suffix) for it in files) > 1:
            continue
        if target.suffix == ".go" and sum(it.parent == target.parent for it in files) > 1:
            continue
        for referrer, line in lines:
            if referrer != path and (group := kind_of_reference(referrer, line, target, added)):
                planted = repo.remake(commit, [change for change in changes if change.path == path])
                return Plant(group, commit, planted, path, f"{referrer}: {line.strip()[:120]}")
    return None


def is_caught(plant: Plant, findings: list[dict[str, Any]]) -> bool:
    """Whether an error or a warning names the dropped file, with any extension, or its folder."""
    lost = PurePosixPath(plant.lost)
    raised = [it for it in findings if it["severity"] != "note" and it["rule"].startswith("forgotten/")]
    names = {PurePosixPath(path).name.split(".")[0] for finding in raised for path in finding["paths"]}
    return bool(names & {lost.name.split(".")[0], lost.parent.name})


def plant_in(repo: Scratch, most: int, seed: int) -> list[Plant]:
    plants: list[Plant] = []
    for commit, _ in repo.commits(seed):
        try:
            plant = forgotten(repo, commit)
        except subprocess.CalledProcessError:
            continue  # A partial clone lacks some files.
        plants += [plant] if plant else []
        if len(plants) == most:
            break
    return plants


def audit(binary: Path, repo: Scratch, plants: list[Plant]) -> dict[str, list[dict[str, Any]]]:
    command = [str(binary), "-C", str(repo.folder), "check", "--format", "json", "--fail-on", "never", "--no-walk"]
    done = subprocess.run([*command, *(plant.planted for plant in plants)], capture_output=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{binary}: {done.stderr.decode(errors='replace').strip()}")
    return {commit["id"]: commit["findings"] for commit in json.loads(done.stdout)["commits"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--most", type=int, default=30, help="accidents in each clone")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("-v", "--verbose", action="store_true", help="list every miss")
    args = parser.parse_args()
    planted: Counter[str] = Counter()
    caught: Counter[str] = Counter()
    for clone in args.clones:
        with tempfile.TemporaryDirectory() as folder:
            repo = Scratch(clone, Path(folder))
            plants = plant_in(repo, args.most, args.seed)
            findings = audit(args.binary.resolve(), repo, plants) if plants else {}
        for plant in plants:
            planted[plant.group] += 1
            if is_caught(plant, findings[plant.planted]):
                caught[plant.group] += 1
            elif args.verbose:
                print(f"missed {clone} {plant.real[:10]} {json.dumps(plant.lost)} {json.dumps(plant.detail)}")
    rows = [(group, caught[group], planted[group]) for group in sorted(planted)]
    for group, part, whole in [*rows, ("all", caught.total(), planted.total())]:
        print(f"{group:22}{part:5} of {whole:<5}{part / max(whole, 1):7.1%}")


if __name__ == "__main__":
    main()
