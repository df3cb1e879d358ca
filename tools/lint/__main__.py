"""Checks the format, includes, types and habits of the sources. Run it as `make lint`."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from . import includes, tidy
from .sources import ROOT, find_sources


def run(command: list[str], files: list[Path]) -> bool:
    return not files or subprocess.run([*command, *files], cwd=ROOT, check=False).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="lint", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT], help="files or folders")
    parser.add_argument("--cache", type=Path, required=True, help="for clang-tidy's results")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    for path in arguments.paths:
        if not path.exists():
            parser.error(f"{path} does not exist")

    cpp = find_sources(arguments.paths, {".cc", ".h"})
    python = find_sources(arguments.paths, {".py"})
    typed = [file for file in python if file.parts[0] != "tests"]
    results = {
        "clang-format": run(["clang-format", "--dry-run", "--Werror"], cpp),
        "includes": includes.check(cpp),
        "ruff check": run(["ruff", "check", "--quiet"], python),
        "ruff format": run(["ruff", "format", "--check", "--quiet"], python),
        "mypy": run(["mypy", "--no-error-summary"], typed),
        "clang-tidy": tidy.check(cpp, arguments.cache, arguments.jobs),
    }
    failed = [name for name, passed in results.items() if not passed]
    print(f"lint failed: {', '.join(failed)}" if failed else "lint passed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
