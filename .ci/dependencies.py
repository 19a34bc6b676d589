"""Checks that each dependency is used and has an accepted licence. It compiles nothing.

Usage: dependencies.py
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent

# Each of these asks no more of a binary than that it carries the notice.
ACCEPTED = {"Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "CDLA-Permissive-2.0", "ISC", "MIT", "Unicode-3.0", "Zlib"}
# MPL-2.0 binds the crate's own files, which are used unchanged; the notices say where their source is.
EXCEPTIONS = {"uluru": {"MPL-2.0"}}


def cargo(*args: str) -> str:
    return subprocess.check_output(["cargo", *args, "--locked"], cwd=ROOT, encoding="utf-8")


def packages() -> list[Any]:
    """This package and all that it depends on, on any system."""
    return list(json.loads(cargo("metadata", "--format-version=1"))["packages"])


def allows(expression: str, accepted: set[str]) -> bool:
    """Whether an SPDX expression can be met with the accepted licences. Older crates write OR as a slash.

    >>> [allows(text, {"MIT"}) for text in ["GPL-3.0 OR MIT", "Zlib/MIT", "MIT OR Zlib AND ISC", "(Zlib OR MIT)"]]
    [True, True, True, True]
    >>> [allows(text, {"MIT"}) for text in ["", "MIT-0", "MIT AND GPL-3.0", "(MIT OR Zlib) AND ISC", "MIT WITH x"]]
    [False, False, False, False, False]
    """

    def reduce(flat: str) -> bool:
        choices = (choice.split(" AND ") for choice in re.split(" OR |/", flat))
        return any(all(term.strip() in accepted | {"yes"} for term in choice) for choice in choices)

    while group := re.search(r"\(([^()]*)\)", expression):
        expression = expression.replace(group[0], "yes" if reduce(group[1]) else "no")
    return reduce(expression)


def imports(source: str, crate: str) -> bool:
    """Whether Rust source names a crate at the start of a path, outside comments.

    >>> [imports(text, "a-b") for text in ["use a_b::C;", "#[derive(a_b::C)]", "// a_b::C", "super::a_b::C", "a_b"]]
    [True, True, False, False, False]
    """
    return re.search(rf"^(?!\s*//).*(?<![\w:]){crate.replace('-', '_')}::", source, re.MULTILINE) is not None


def source_under(*folders: str) -> str:
    return "\n".join(file.read_text(encoding="utf-8") for folder in folders for file in (ROOT / folder).rglob("*.rs"))


def problems() -> list[str]:
    found = []
    program, everything = source_under("src"), source_under("src", "tests", "benches")
    for package in packages():
        name, licence = package["name"], package["license"] or ""
        if not allows(licence, ACCEPTED | EXCEPTIONS.get(name, set())):
            found.append(f"{name} {package['version']}: the licence '{licence}' is not accepted")
        for dependency in package["dependencies"] if package["source"] is None else []:
            crate = dependency["rename"] or dependency["name"]
            if not imports(everything if dependency["kind"] == "dev" else program, crate):
                found.append(f"{crate}: Cargo.toml lists it, and nothing imports it")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(problems()) or None)
