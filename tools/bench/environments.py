"""Fetches the peers and the tools, from PyPI and conda-forge."""

import functools
import shutil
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


def conda_environment(folder: Path, *packages: str) -> Path:
    """The root of an environment with these packages of conda-forge, made on first use."""
    ready = folder / ".ready"
    if not ready.exists():
        # The Makefile has made sure that there is one of them.
        conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))))
        shutil.rmtree(folder, ignore_errors=True)
        create = ["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
        subprocess.run([conda, *create, "--prefix", folder, *packages], check=True)
        ready.touch()
    return folder
