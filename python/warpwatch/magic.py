"""The notebook magics. They pass a cell to the C program, and show what that prints."""

from __future__ import annotations

import hashlib
import re
import shlex
import subprocess
import sys
from pathlib import Path

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import publish_display_data

from . import launcher, toolkit

# The commands that take one experiment, and so can take a cell.
CELL_COMMANDS = {"run", "inspect", "sweep", "check", "export", "report"}
TEXT_OPTIONS = {"--json", "--csv", "--ascii", "--help", "-h"}
EXIT_TROUBLE = 2


def _words(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError as error:
        raise UsageError(f"warpwatch: {error}") from None


def _call(words: list[str]) -> None:
    """Runs one command. A wrong result is shown like any other; only trouble stops the notebook."""
    options = words[: words.index("--")] if "--" in words else words
    as_html = words[0] == "run" and TEXT_OPTIONS.isdisjoint(options)
    if as_html:
        words = ["run", "--html", *words[1:]]
    toolkit.fetch()
    done = subprocess.run(
        [launcher.program("warpwatch"), *words],
        # A kernel's locale is often plain C, in which the charts would be drawn in ASCII.
        env={**launcher.environment(), "LC_ALL": "C.UTF-8"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if as_html and done.stdout:
        publish_display_data({"text/html": done.stdout, "text/plain": "warpwatch's charts (HTML)"})  # type: ignore[no-untyped-call]
    else:
        sys.stdout.write(done.stdout)
    if done.returncode >= EXIT_TROUBLE or done.returncode < 0:
        raise UsageError(done.stderr.strip() or f"warpwatch ended with status {done.returncode}")
    sys.stderr.write(done.stderr)


def _file_for(cell: str) -> Path:
    """A name in the notebook's folder, so that the cell finds its headers and data there.

    It follows from the text, so that an unchanged cell finds its build in the cache.
    """
    # A script returns a table from its top level, where C has no statements.
    is_script = re.search(r"\A\s*(--|local\s|return\s*\{)", cell) is not None
    digest = hashlib.sha256(cell.encode()).hexdigest()[:6]
    return Path(f"cell-{digest}.{'lua' if is_script else 'cu'}")


def warpwatch(line: str, cell: str | None = None) -> None:
    """Runs the CUDA program or Lua script in this cell, and shows its output, bars and findings.

    %%warpwatch [COMMAND] [OPTIONS] [-- ARGUMENTS]    the command is `run` unless you name another
    %warpwatch COMMAND ...                            any command, such as `run vector-add`
    """
    words = _words(line)
    if cell is None:
        _call(words or ["--help"])
        return
    command = words.pop(0) if words and words[0] in CELL_COMMANDS else "run"
    path = _file_for(cell)
    try:
        # The magic is the cell's first line, so an empty one keeps the numbers that the user sees.
        path.write_text("\n" + cell, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"warpwatch: cannot write the cell to {path}: {error.strerror}") from None
    try:
        _call([command, str(path), *words])
    finally:
        path.unlink(missing_ok=True)


def register(shell: InteractiveShell) -> None:
    shell.register_magic_function(warpwatch, "line_cell")
