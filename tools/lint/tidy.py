"""Runs clang-tidy in parallel, and remembers by content which files have passed."""

import hashlib
import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .sources import ROOT, text_of, with_headers

BUILD = ROOT / "build"
PRECOMPILED = re.compile(r"-include-pch -Xclang (\S+)\.pch")


def compile_commands() -> dict[Path, dict[str, str]]:
    """One entry for each source, though the build may compile it several times."""
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    return {Path(entry["file"]).resolve().relative_to(ROOT): entry for entry in reversed(entries)}


def precompiled_headers(command: str) -> set[Path]:
    return {Path(header).resolve().relative_to(ROOT) for header in PRECOMPILED.findall(command)}


def build_precompiled_headers(commands: list[str]) -> None:
    headers = {header for command in commands for header in precompiled_headers(command)}
    if targets := [f"{header.relative_to('build')}.pch" for header in headers]:
        subprocess.run(["ninja", "--quiet", "-C", BUILD, *targets], check=True)


def fingerprint(source: Path, command: str, version: str) -> str:
    """Of all that the result depends on, but not of where the clone is.

    The command names the toolchain's folder, which stands for the other libraries' headers.
    """
    generated = precompiled_headers(command)
    inputs = with_headers([source, *generated]) - generated
    inputs |= {p / ".clang-tidy" for p in source.parents if (ROOT / p / ".clang-tidy").exists()}
    parts = [version, command.replace(str(ROOT), ""), *(text_of(file) for file in sorted(inputs))]
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


def check(files: list[Path], cache: Path, jobs: int) -> bool:
    """A header is checked with the sources that include it."""
    commands = compile_commands()
    database = BUILD / "lint"
    for folder in (database, cache):
        folder.mkdir(parents=True, exist_ok=True)
    (database / "compile_commands.json").write_text(json.dumps(list(commands.values())))
    sources = [file for file in files if file.suffix == ".cc"]
    build_precompiled_headers([commands[file]["command"] for file in sources if file in commands])
    # The other lines describe the machine.
    version = subprocess.check_output(["clang-tidy", "--version"], text=True)
    version = next(line for line in version.splitlines() if "version" in line)

    def passes(source: Path) -> bool:
        if source not in commands:
            print(f"{source}: note: not tidied, since the build does not compile it")
            return True
        stamp = cache / fingerprint(source, commands[source]["command"], version)
        if stamp.exists():
            return True
        command = ["clang-tidy", "--quiet", "-p", str(database), commands[source]["file"]]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode == 0:
            stamp.touch()
        else:
            print(result.stdout or result.stderr, end="", flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(jobs) as pool:
        results = list(pool.map(passes, sources))
    return all(results)
