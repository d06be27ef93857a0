"""Starts the packaged programs, with the libraries that pip has put elsewhere."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from . import toolkit

PACKAGE = Path(__file__).resolve().parent
EXIT_INTERRUPTED = 130


def program(name: str) -> Path:
    return PACKAGE / "bin" / name


def _installed(relative: str) -> list[Path]:
    """What other packages have installed there, in any of Python's folders."""
    return [path for folder in sys.path if folder for path in Path(folder).glob(relative)]


def environment() -> dict[str, str]:
    """The caller's environment, with the way to CUDA, BLAS and the bundled libraries.

    A path built into the programs would not do. NVIDIA's packages are in another folder than this
    one, and the stand-in runtime is loaded into users' programs by its descriptor, from which no
    relative path leads anywhere.
    """
    variables = dict(os.environ)
    bundled = PACKAGE.with_name("warpwatch.libs")
    folders = [toolkit.libraries(), bundled, variables.get("LD_LIBRARY_PATH")]
    variables["LD_LIBRARY_PATH"] = os.pathsep.join(str(folder) for folder in folders if folder)
    for library in _installed("scipy_openblas32/lib/libscipy_openblas*.so")[:1]:
        variables.setdefault("WARPWATCH_BLAS", str(library))
    # The bundled ncurses would look only in the folder where it was built.
    variables.setdefault("TERMINFO_DIRS", "/etc/terminfo:/lib/terminfo:/usr/share/terminfo")
    return variables


def _become(name: str) -> None:
    if sys.argv[1:] not in (["--help"], ["-h"], ["--version"]):
        try:
            toolkit.fetch()
        except KeyboardInterrupt:
            sys.exit(EXIT_INTERRUPTED)
    os.execve(program(name), [name, *sys.argv[1:]], environment())


def main() -> None:
    _become("warpwatch")


def worker() -> None:
    _become("warpwatch-worker")
