"""The project's files, as paths from its root, and what they include."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)


def files_under(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for folder, subfolders, names in path.walk():
        subfolders[:] = [
            name
            for name in subfolders
            if not name.startswith(".") and not (folder / name / "CMakeCache.txt").exists()
        ]
        yield from (folder / name for name in names)


def find_sources(paths: list[Path], suffixes: set[str]) -> list[Path]:
    files = {file for path in paths for file in files_under(path.resolve())}
    return sorted(file.relative_to(ROOT) for file in files if file.suffix in suffixes)


@cache
def text_of(file: Path) -> str:
    return (ROOT / file).read_text()


@cache
def includes_of(file: Path) -> list[str]:
    return INCLUDE.findall(text_of(file))


def project_header(include: str, file: Path) -> Path | None:
    """The header that an include in a file names, unless it is another library's."""
    if include.startswith("graft/"):
        header = ROOT / include.removeprefix("graft/")
    else:
        header = ROOT / file.parent / include
    return header.resolve().relative_to(ROOT) if header.is_file() else None


def with_headers(files: list[Path]) -> set[Path]:
    """The files, and all the project's headers that they reach."""
    found, waiting = set(files), list(files)
    while waiting:
        file = waiting.pop()
        for include in includes_of(file):
            header = project_header(include, file)
            if header and header not in found:
                found.add(header)
                waiting.append(header)
    return found
