"""warpwatch's own copy of NVIDIA's packages, in a folder where no other package looks.

They cannot be ordinary dependencies. Their parts work together only within one release, while
torch pins some of them to a release of its own. And CuPy and Numba take a CUDA 13 NVRTC that they
find among Python's packages, even where they were installed for CUDA 12.
"""

from __future__ import annotations

import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

# pyproject.toml builds the programs against the same release.
RELEASE = "13.0"
REQUIREMENTS = [
    f"cuda-toolkit[nvcc,cccl,nvrtc,cudart,cupti,cublas,curand]=={RELEASE}.*",
    "nvidia-cuda-nvdisasm>=13,<14",
]


def _homes() -> list[Path]:
    """Where it may be: with this Python, for all its users, or else with the user's own data."""
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    return [root / "warpwatch" / f"cuda-{RELEASE}" for root in (Path(sys.prefix, "share"), data)]


def libraries() -> Path | None:
    """The folder of its libraries, once it has been fetched."""
    folders = (home / "nvidia/cu13/lib" for home in _homes())
    return next((folder for folder in folders if os.access(folder, os.R_OK)), None)


def _install(home: Path) -> None:
    """Fills `home` whole or not at all."""
    unfinished = home.with_name(f"{home.name}.unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir()
    packages = unfinished / "packages"
    options = ["--target", str(packages), "--no-user", "--no-compile", "--no-warn-conflicts"]
    options += ["--no-input", "--retries=1", "--disable-pip-version-check"]
    # Constraints are meant for the neighbours' packages, and /tmp may be too small for these.
    variables = {**os.environ, "PIP_CONSTRAINT": os.devnull, "TMPDIR": str(unfinished)}
    try:
        # Standard input and output may be a worker's connection.
        subprocess.run(
            [sys.executable, "-m", "pip", "install", *options, *REQUIREMENTS],
            cwd=unfinished,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=2,
            check=True,
        )
        packages.rename(home)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


def _say(text: str) -> None:
    print(f"warpwatch: {text}", file=sys.stderr, flush=True)


def fetch() -> None:
    """Fetches it unless it is there. After a failure, recordings and --via still work."""
    if libraries() or os.environ.get("WARPWATCH_CUDA") == "none":
        return
    shared, own = _homes()
    home = shared if os.access(sys.prefix, os.W_OK) else own
    try:
        home.parent.mkdir(parents=True, exist_ok=True)
        with home.with_name("lock").open("w") as lock:
            _say(f"fetching NVIDIA's CUDA {RELEASE} packages into {home}, this once (about 1 GB).")
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not libraries():
                _install(home)
    except (OSError, subprocess.CalledProcessError) as error:
        cause = error if isinstance(error, OSError) else "pip failed"
        _say(
            f"there is no CUDA ({cause}), so only recordings and --via will work. The next start "
            "tries again; WARPWATCH_CUDA=none stops that."
        )
