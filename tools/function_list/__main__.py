"""Writes docs/function-list.md from a build, or checks that it is up to date."""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

from tools.generated_page import write_or_check

HERE = Path(__file__).parent
PAGE = HERE.parents[1] / "docs" / "function-list.md"

TITLES = {
    "agg": "Aggregate",
    "csv": "CSV",
    "datetime": "Date and time",
    "json": "JSON",
    "lambda": "Higher-order",
    "misc": "Miscellaneous",
    "st": "Geospatial",
    "url": "URL",
    "xml": "XML",
}

# Spark counts these as functions, though they cannot be written as calls.
SYNTAX = {"!": "! true", "case": "CASE WHEN true THEN 1 END", "in": "1 IN (1)"}
SYNTAX["when"] = SYNTAX["case"]

UNKNOWN = ("UNRESOLV", "UNSUPPORTED_FEATURE", "PARSE_SYNTAX_ERROR")


def spark_groups() -> dict[str, list[str]]:
    text = (HERE / "spark.txt").read_text().replace("\n ", " ")
    groups = re.findall(r"^(\w+): (.*)", text, re.MULTILINE)
    return {TITLES.get(group, group.capitalize()): names.split() for group, names in groups}


def registered(build: Path) -> set[str]:
    """The functions of every kind that the modules' manifests name."""
    manifests = (build / "lib" / "graft").glob("*.manifest")
    text = "\n".join(manifest.read_text() for manifest in manifests)
    return set(re.findall(r"^(?:[\w ]*function|generator):(.+)", text, re.MULTILINE))


def use_of(name: str) -> str:
    return SYNTAX.get(name) or (f"{name}()" if name.isidentifier() else f"NULL {name} NULL")


def expanded(build: Path, names: list[str]) -> set[str]:
    """Those that the analyzer knows by itself: it takes a use, or objects only to its arguments."""
    answers = subprocess.run(
        [build / "bin" / "graft", "sql", "--format", "json", "--keep-going"],
        input="".join(f"SELECT {use_of(name)};\n" for name in names),
        capture_output=True,
        text=True,
        check=False,
    ).stdout.splitlines()
    errors = [json.loads(answer).get("error", {}).get("class", "") for answer in answers]
    return {
        name for name, error in zip(names, errors, strict=True) if not error.startswith(UNKNOWN)
    }


def listed(names: list[str]) -> str:
    return ", ".join("`" + name.replace("|", r"\|") + "`" for name in names)


def page(build: Path) -> str:
    groups = spark_groups()
    spark = {name for names in groups.values() for name in names}
    known = registered(build)
    known |= expanded(build, sorted(spark - known))
    lines = [
        "# List of functions",
        "",
        f"Graft has {len(spark & known)} of the {len(spark)} functions of Spark 4.1."
        " [functions.md](functions.md) says where they differ.",
        "`make function-list` writes this page from the registry and the analyzer.",
        "",
        "| Family | In Graft | Only in Spark |",
        "|---|---|---|",
    ]
    for title, names in sorted(groups.items(), key=lambda group: group[0].lower()):
        present = [name for name in names if name in known]
        missing = [name for name in names if name not in known]
        lines.append(f"| {title} | {listed(present)} | {listed(missing)} |")
    others = sorted(name for name in known - spark if name.isidentifier())
    lines += ["", f"Graft also has {listed(others)}.", ""]
    return "\n".join(lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--check", action="store_true", help="fail if the page is out of date")
    options = parser.parse_args()
    text = page(options.build)
    return write_or_check(PAGE, text, check=options.check, make_target="function-list")


if __name__ == "__main__":
    sys.exit(main())
