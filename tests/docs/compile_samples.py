"""Compiles the C++ samples of pages: compile_samples.py COMPILER INCLUDE_FOLDER PAGE...

A page opts in with a comment, which its readers do not see:

    <!-- sample file -->          starts a source file; the cpp blocks that follow are its text
    <!-- sample code: TEXT -->    adds a line that the page leaves out, such as an include

Errors are reported at the page's own lines.
"""

import re
import subprocess
import sys
from pathlib import Path

PIECE = re.compile(
    r"^(?:<!-- sample file -->|<!-- sample code: (.*?) -->|```cpp\n(.*?)^```)",
    re.MULTILINE | re.DOTALL,
)


def sources_of(page):
    text = page.read_text()
    sources = []
    for piece in PIECE.finditer(text):
        if piece.lastindex is None:
            sources.append("")
        elif sources:
            line = text.count("\n", 0, piece.start(piece.lastindex)) + 1
            sources[-1] += f'#line {line} "{page.name}"\n{piece[piece.lastindex]}\n'
    return sources


def main(compiler, include, *pages):
    command = [compiler, "-std=c++20", "-fsyntax-only", "-Werror", f"-I{include}", "-xc++", "-"]
    sources = [source for page in pages for source in sources_of(Path(page))]
    failed = sum(
        subprocess.run(command, input=source, text=True, check=False).returncode != 0
        for source in sources
    )
    print(f"{len(sources) - failed} of {len(sources)} sample files compile")
    return 1 if failed or not sources else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
