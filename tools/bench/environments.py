"""Fetches the peers and the tools from PyPI."""

import functools
import subprocess
import venv
from pathlib import Path


@functools.cache
def environment(folder: Path, *packages: str) -> Path:
    """The `bin` of a virtual environment with the newest versions of these packages."""
    # A link, so that it is missing once the toolchain that made the environment has gone.
    if not (folder / "bin/python").exists() or not (folder / "bin/pip").exists():
        venv.create(folder, with_pip=True, clear=True, symlinks=True)
    install = ["install", "--quiet", "--upgrade", "--disable-pip-version-check"]
    subprocess.run([folder / "bin/pip", *install, *packages], check=True)
    return folder / "bin"
