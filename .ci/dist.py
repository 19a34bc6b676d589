"""Builds the wheel and the archive of a release, each with the man page, the completions and the licences.

Usage: dist.py FOLDER [OPTION OF `maturin build`]...

The target is CARGO_BUILD_TARGET, or else this machine. The program writes its own man page, so it must run here.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections import defaultdict
from pathlib import Path

from dependencies import ROOT, cargo, packages

# maturin puts this folder in the wheel if it exists, and pip unpacks its `data` beside `bin`.
WHEEL_DATA = ROOT / "git-audit.data"

GENERATED = {
    "man/man1/git-audit.1": ["man"],
    "bash-completion/completions/git-audit": ["completions", "bash"],
    "zsh/site-functions/_git-audit": ["completions", "zsh"],
    "fish/vendor_completions.d/git-audit.fish": ["completions", "fish"],
    "elvish/lib/git-audit.elv": ["completions", "elvish"],
    "powershell/git-audit.ps1": ["completions", "powershell"],
}


def write(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)


def build_wheel(folder: Path, options: list[str]) -> None:
    subprocess.run(["maturin", "build", "--profile", "dist", "--out", str(folder), *options], cwd=ROOT, check=True)


def unpack_program(wheel: Path, folder: Path) -> Path:
    with zipfile.ZipFile(wheel) as archive:
        (name,) = (name for name in archive.namelist() if ".data/scripts/" in name)
        program = folder / Path(name).name
        write(program, archive.read(name))
    program.chmod(0o755)
    return program


def notices(target: str) -> str:
    """The crates in the program, then each of their licence texts once."""
    tree = cargo("tree", "--edges=normal,no-proc-macro", "--prefix=none", f"--target={target}")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    lines = ["git-audit is built with these crates. The source of each is at its address.\n"]
    holders = defaultdict(list)
    for package in packages():
        if package["source"] and (package["name"], f"v{package['version']}") in linked:
            crate = f"{package['name']} {package['version']}"
            lines.append(f"{crate} ({package['license']}) {package['repository'] or ''}".rstrip())
            for file in sorted(Path(package["manifest_path"]).parent.rglob("*")):
                if file.is_file() and file.name.upper().startswith(("LICENSE", "LICENCE", "COPYING", "NOTICE")):
                    holders[file.read_text(encoding="utf-8", errors="replace").strip()].append(crate)
    lines += [f"\n{'=' * 80}\n{', '.join(crates)}\n\n{text}" for text, crates in holders.items()]
    return "\n".join(lines) + "\n"


def fill_share(share: Path, program: Path, target: str) -> None:
    for name, args in GENERATED.items():
        write(share / name, subprocess.check_output([program, *args]))
    manual = share / "doc/git-audit"
    shutil.copytree(ROOT / "docs", manual / "docs")
    for file in [*ROOT.glob("*.md"), *ROOT.glob("LICENSE-*")]:
        shutil.copy(file, manual)
    write(manual / "THIRD-PARTY-NOTICES", notices(target).encode())


def main(out: Path, options: list[str]) -> None:
    host = subprocess.check_output(["rustc", "--print", "host-tuple"], encoding="utf-8").strip()
    target = os.environ.get("CARGO_BUILD_TARGET", host)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        build_wheel(scratch, options)
        (bare,) = scratch.glob("*.whl")
        prefix = scratch / f"git-audit-{bare.name.split('-')[1]}-{target}"
        fill_share(prefix / "share", unpack_program(bare, prefix / "bin"), target)
        try:
            shutil.copytree(prefix / "share", WHEEL_DATA / "data/share")
            build_wheel(out, options)
        finally:
            shutil.rmtree(WHEEL_DATA)
        shutil.make_archive(str(out / prefix.name), "zip" if "windows" in target else "gztar", scratch, prefix.name)


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
