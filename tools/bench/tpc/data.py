"""The tables and the queries, made by tools from PyPI."""

import functools
import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tools.bench.environments import environment

READ_QUERIES = """
import duckdb, importlib, json, pathlib, sys
name = sys.argv[1]
package = importlib.import_module(f"duckdb_extension_{name}")
[extension] = pathlib.Path(package.__path__[0]).rglob(f"{name}.duckdb_extension")
connection = duckdb.connect(config={"autoinstall_known_extensions": False})
connection.load_extension(str(extension))
print(json.dumps(connection.execute(f"FROM {name}_queries()").fetchall()))
"""


@dataclass
class Suite:
    name: str  # tpch or tpcds
    cache: Path

    @property
    def title(self) -> str:
        return f"TPC-{self.name.removeprefix('tpc').upper()}"

    @functools.cached_property
    def tools(self) -> Path:
        """An extension is built for one DuckDB, so it has an environment of its own."""
        packages = ["tpcgen-cli>=4,<5", f"duckdb-extension-{self.name}"]
        return environment(self.cache / f"{self.name}-tools", *packages)

    def queries(self) -> dict[int, str]:
        listing = subprocess.check_output([self.tools / "python", "-c", READ_QUERIES, self.name])
        return {number: text.strip().rstrip(";") for number, text in json.loads(listing)}

    def tables(self, scale: float) -> dict[str, Path]:
        """The Parquet file of each table, generated on first use."""
        folder = self.cache / f"{self.name}-sf{scale:g}"
        if not folder.exists():
            partial = folder.with_name(f"{folder.name}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            options = [self.name, "parquet", "-s", f"{scale:g}", "--output-dir", str(partial)]
            subprocess.run([self.tools / "tpcgen-cli", *options], check=True)
            partial.rename(folder)
        return {path.stem: path for path in sorted(folder.glob("*.parquet"))}
