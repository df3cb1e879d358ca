"""Fetches the peers and the tools from PyPI."""

import functools
import subprocess
import venv
from pathlib import Path


@functools.cache
def environment(folder: Path, *packages: str) -> Path:
    """The `bin` of a virtual environment with the newest versions of these packages."""
    if not (folder / "bin/pip").exists():
        venv.create(folder, with_pip=True, clear=True)
    install = ["install", "--quiet", "--upgrade", "--disable-pip-version-check"]
    subprocess.run([folder / "bin/pip", *install, *packages], check=True)
    return folder / "bin"
