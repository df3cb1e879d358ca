"""Runs statements through the command."""

import json
import os
import re
import subprocess
from pathlib import Path

BUILD = Path(os.environ["GRAFT_BUILD"])


def run(statements, **settings):
    """For each statement, its rows or the class of its error."""
    command = [BUILD / "bin/graft", "sql", "--format", "json", "--keep-going", "--threads", "1"]
    command += ["--plugin", BUILD / "lib/libodd_enumerators.so"]
    for key, value in settings.items():
        command += ["--set", f"{key}={value}"]
    script = "".join(f"{statement};\n" for statement in statements)
    done = subprocess.run(command, input=script, capture_output=True, text=True, check=False)
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(results) == len(statements), (statements[len(results)], done.stderr)
    return [r["error"]["class"] if "error" in r else r["rows"] for r in results]


def plan_text(rows):
    """What EXPLAIN gave, with the column ids numbered in order of appearance."""
    ids = {}
    text = "\n".join(row[0] for row in rows)
    return re.sub(r"#\d+", lambda found: f"#{ids.setdefault(found[0], len(ids))}", text)
