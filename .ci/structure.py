"""Checks that each C type's name is defined once, and that runtime/ keeps to its layers."""

from __future__ import annotations

import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

# A folder of runtime/ may include only itself and those before it.
LAYERS = [
    "base",
    "ptx",
    "sim",
    "estimate",
    "model",
    "survey",
    "source",
    "script",
    "explain",
    "client",
    "course",
    "output",
    "worker",
    "preload",
]
GENERATED = ["assets.h", "config.h", "functions.inc"]
# Text that the program emits, and the tests' inputs, are parts of other programs.
SOURCES = ["*.c", "*.h", ":!*/text/*", ":!tests/scripts", ":!tests/cases", ":!*/programs/*"]

COMMENT_OR_STRING = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.S)
INCLUDE = re.compile(r'^\s*#\s*include\s+"([^"]+)"', re.M)
DEFINITION = re.compile(r"\btypedef\b|\b(?:struct|union|enum)\s+(\w+)\s*\{")
FORWARD = re.compile(r"typedef\s+(?:struct|union)\s+(\w+)\s+\1\s*;")
DECLARED = re.compile(r"\(\s*\*?\s*(\w+)\s*\)\s*\(|(\w+)\s*(?:\[|\(|$)")
ATTRIBUTE = re.compile(r"__attribute__\s*\(\(.*\)\)")


def declared_name(code: str, start: int) -> str:
    """The name that the typedef at `start` gives."""
    depth = 0
    outside = ""
    for letter in code[start:]:
        if letter == ";" and depth == 0:
            break
        depth += (letter == "{") - (letter == "}")
        if depth == 0:
            outside += letter
    found = DECLARED.search(ATTRIBUTE.sub("", outside).strip())
    return (found[1] or found[2]) if found else ""


def type_names(text: str) -> set[str]:
    code = COMMENT_OR_STRING.sub(" ", text)
    return {
        found[1] or declared_name(code, found.start())
        for found in DEFINITION.finditer(code)
        if not FORWARD.match(code, found.start())
    }


def clashes(sources: dict[str, str]) -> Iterator[str]:
    homes = defaultdict(list)
    for path, text in sources.items():
        for name in type_names(text):
            homes[name].append(path)
    for name, paths in sorted(homes.items()):
        if len(paths) > 1:
            yield f"{name} is defined in {' and '.join(paths)}"


def breaches(path: str, text: str) -> Iterator[str]:
    top, folder, *_ = Path(path).parts
    if top != "runtime":
        return
    if folder not in LAYERS:
        yield f"{path}: {folder} is not one of the layers in {Path(__file__).name}"
        return
    allowed = LAYERS[: LAYERS.index(folder) + 1]
    for header in INCLUDE.findall(text):
        if header not in GENERATED and Path(header).parts[0] not in allowed:
            yield f"{path}: {folder}/ may not include {header}"


def main() -> int:
    paths = subprocess.check_output(["git", "ls-files", "--", *SOURCES], text=True).splitlines()
    sources = {path: Path(path).read_text(encoding="utf-8") for path in paths}
    problems = list(clashes(sources))
    for path, text in sources.items():
        problems += breaches(path, text)
    for problem in problems:
        print(problem)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
