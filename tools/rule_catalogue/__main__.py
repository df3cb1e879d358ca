"""Writes docs/rule-catalogue.md from the rules' comments, or checks that it is up to date."""

import argparse
import itertools
import re
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

from tools.generated_page import write_or_check

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "rule-catalogue.md"
FOLDERS = ("algebra", "analyzer", "codegen", "files", "planner", "plugins", "runtime", "session")

DEFINITION = re.compile(r"((?:^//.*\n)*)^GRAFT_RULE(?:_TO)?\(\s*(\w+)", re.MULTILINE)
BATCH = re.compile(r"  (\S.*) \((\w+)\) .*")
STRATEGIES = {
    "once": "Runs once.",
    "fixed_point": "Runs until nothing changes.",
    "on_demand": "Runs on demand.",
}

INTRODUCTION = """\
# Catalogue of rules

The built-in rules, in the order of `graft rules`. `spark.sql.optimizer.excludedRules` switches off
any that is not mandatory, and a plugin [places](rules.md#placement) its own by these names.
`make rule-catalogue` writes this page from the comment above each rule.
"""


@dataclass(frozen=True)
class Description:
    source: Path
    lines: list[str]


def descriptions() -> dict[str, Description]:
    """Each comment that stands right above a rule, from the line that starts with its name."""
    found = {}
    for source in sorted(path for folder in FOLDERS for path in (ROOT / folder).rglob("*.cc")):
        for comment, name in DEFINITION.findall(source.read_text()):
            _, named, text = comment.partition(f"// {name}: ")
            if named:
                lines = [line.removeprefix("//").removeprefix(" ") for line in text.splitlines()]
                found[name] = Description(source.relative_to(ROOT), lines)
    return found


def entry(name: str, mandatory: bool, description: Description) -> list[str]:
    """Indented lines are an example, and the others prose."""
    head = f"**[{name}](../{description.source})**{' (mandatory)' if mandatory else ''}: "
    blocks = []
    for is_example, lines in itertools.groupby(description.lines, lambda line: line[:1] == " "):
        text = "\n".join(lines)
        blocks.append(f"```text\n{textwrap.dedent(text)}\n```\n" if is_example else f"{text}\n")
    return [head + blocks[0], *blocks[1:]]


def page(listing: str, known: dict[str, Description]) -> str:
    blocks = [INTRODUCTION]
    described = set()
    for line in listing.splitlines():
        if batch := BATCH.fullmatch(line):
            blocks += [f"### {batch[1]}\n", f"{STRATEGIES[batch[2]]}\n"]
        elif not line.startswith(" "):
            blocks.append(f"## {line.capitalize()}\n")
        elif (name := line.split()[0]) in described:
            blocks.append(f"**{name}**, again.\n")
        else:
            described.add(name)
            blocks += entry(name, line.endswith(", mandatory"), known[name])
    return "\n".join(blocks)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--check", action="store_true", help="fail if the page is out of date")
    options = parser.parse_args()
    listing = subprocess.check_output([options.build / "bin" / "graft", "rules"], text=True)
    known = descriptions()
    if missing := sorted(set(re.findall(r"^    (\w+)", listing, re.MULTILINE)) - set(known)):
        print(f"Write `// Name: what it does.` right above these rules: {', '.join(missing)}.")
        return 1
    text = page(listing, known)
    return write_or_check(PAGE, text, check=options.check, make_target="rule-catalogue")


if __name__ == "__main__":
    sys.exit(main())
