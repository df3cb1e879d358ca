"""Keeps a generated page of the manual up to date."""

import difflib
from pathlib import Path


def write_or_check(page: Path, text: str, *, check: bool, make_target: str) -> int:
    """Gives the exit status: 1 if the page was only to be checked, and differs."""
    if not check:
        page.write_text(text)
    elif (old := page.read_text()) != text:
        print(*difflib.unified_diff(old.splitlines(), text.splitlines(), n=0), sep="\n")
        print(f"{page.name} is out of date: run `make {make_target}`.")
        return 1
    return 0
