"""Fetches what the benchmark needs from PyPI: the data generator, the queries and DuckDB."""

import functools
import json
import shutil
import subprocess
import venv
from pathlib import Path

# The extension is built for one DuckDB, seldom the newest, so it has an environment of its own.
READ_QUERIES = """
import duckdb, duckdb_extension_tpch, json, pathlib
[extension] = pathlib.Path(duckdb_extension_tpch.__path__[0]).rglob("tpch.duckdb_extension")
connection = duckdb.connect(config={"autoinstall_known_extensions": False})
connection.load_extension(str(extension))
print(json.dumps(connection.execute("FROM tpch_queries()").fetchall()))
"""


def environment(folder: Path, packages: list[str]) -> Path:
    """The `bin` of a virtual environment with the newest versions of these packages."""
    if not (folder / "bin/pip").exists():
        venv.create(folder, with_pip=True, clear=True)
    install = ["install", "--quiet", "--upgrade", "--disable-pip-version-check"]
    subprocess.run([folder / "bin/pip", *install, *packages], check=True)
    return folder / "bin"


@functools.cache
def generator(cache: Path) -> Path:
    return environment(cache / "generator", ["tpchgen-cli>=4,<5", "duckdb-extension-tpch"])


def queries(cache: Path) -> dict[int, str]:
    listing = subprocess.check_output([generator(cache) / "python", "-c", READ_QUERIES])
    return {number: text.strip().rstrip(";") for number, text in json.loads(listing)}


def tables(cache: Path, scale: float) -> dict[str, Path]:
    """The Parquet file of each table, generated on first use."""
    folder = cache / f"sf{scale:g}"
    if not folder.exists():
        partial = folder.with_name(f"{folder.name}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        options = ["parquet", "-s", f"{scale:g}", "--output-dir", str(partial)]
        subprocess.run([generator(cache) / "tpchgen-cli", *options], check=True)
        partial.rename(folder)
    return {path.stem: path for path in sorted(folder.glob("*.parquet"))}
