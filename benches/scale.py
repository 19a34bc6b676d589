#!/usr/bin/env python3
"""Runs each command once on generated repositories of a tenth and of full size, and prints a Markdown table.

    cargo build --release && benches/scale.py FOLDER [--shapes commits,tags]

The repositories are written to FOLDER and used again. Needs Linux, for the heap.
"""

import argparse
import os
import re
import subprocess
import time
from pathlib import Path

from generate import SHAPES, generate

ROOT = Path(__file__).resolve().parent.parent
SIZES = {"commits": 500_000, "files": 200_000, "changes": 50_000, "tags": 5_000, "packages": 2_000, "citations": 3_000}
FORMATS = ["text", "markdown", "csv", "json", "html"]
COMMANDS = {
    "check": ["check", "--all", "--format", "json"],
    "facts": ["facts"],
    "release": ["release", "TAG", "--format", "html"],
    **{f"release of all, {form}": ["release", "ROOT..TAG", "--format", form] for form in FORMATS},
    "changelog": ["changelog", "--all"],
    "log": ["log"],
    "hook": ["hook", "commit-msg", "message"],
}
# A bare name that is not staged makes the hook search the tree.
MESSAGE = "fix: tidy a step\n\nFiles changed:\n- step7.py\n"


def measure(command: list[str], repo: Path) -> tuple[float, float]:
    """Seconds of CPU, and the peak of anonymous memory in MB. Mapped packs, which the kernel can drop, are left out."""
    tag = subprocess.check_output(["git", "describe", "--tags", "--match", "v*"], cwd=repo, text=True).strip()
    command = [word.replace("TAG", tag).replace("ROOT", "v1.0.0") if "TAG" in word else word for word in command]
    with subprocess.Popen(command, cwd=repo, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        heap = 0
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            found = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text())
            heap = max(heap, int(found[1]) if found else 0)
            time.sleep(0.002)
        child.returncode = os.waitstatus_to_exitcode(ended[1])
    if child.returncode not in (0, 1):
        raise SystemExit(f"{' '.join(command)} ended with {child.returncode} in {repo}")
    return ended[2].ru_utime + ended[2].ru_stime, heap / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shapes", default=",".join(SIZES))
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/git-audit")
    args = parser.parse_args()
    print("| full size | command | CPU at a tenth | CPU at full size | heap at a tenth | heap at full size |")
    print("|---|---|--:|--:|--:|--:|")
    for shape in args.shapes.split(","):
        repos = {size: args.folder / f"{shape}-{size}" for size in (SIZES[shape] // 10, SIZES[shape])}
        for size, repo in repos.items():
            if not repo.exists():
                generate(SHAPES[shape], size, repo)
            (repo / "message").write_text(MESSAGE)
        for name, arguments in COMMANDS.items():
            command = [str(args.binary.resolve()), "--jobs", "2", *arguments]
            small, full = (measure(command, repo) for repo in repos.values())
            figures = f"{small[0]:.3f} s | {full[0]:.3f} s | {small[1]:.0f} MB | {full[1]:.0f} MB"
            print(f"| {SIZES[shape]:,} {shape} | `{name}` | {figures} |", flush=True)


if __name__ == "__main__":
    main()
