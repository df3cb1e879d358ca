"""A console to talk to, and pyarrow as the judge of files."""

import itertools
import json
import os
import random
import subprocess
import tempfile
import unittest
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq


class ParquetTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.numbers = itertools.count()
        self.start()

    def start(self, *arguments, **options):
        command = [os.environ["GRAFT"], "sql", "--format", "json", "--keep-going", *arguments]
        self.console = self.enterContext(
            subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                errors="replace",
                **options,
            )
        )

    def answer(self, sql):
        print(sql + ";", file=self.console.stdin, flush=True)
        return json.loads(self.console.stdout.readline())

    def result(self, sql):
        answer = self.answer(sql)
        self.assertNotIn("error", answer, sql)
        return answer

    def rows(self, sql):
        return self.result(sql)["rows"]

    def types(self, sql):
        return [column["type"] for column in self.result(sql)["columns"]]

    def assert_error(self, sql, error_class, text=""):
        error = self.answer(sql)["error"]
        self.assertEqual(error["class"], error_class, error)
        self.assertIn(text, error["message"])

    def new_path(self):
        return self.folder / f"{next(self.numbers)}.parquet"

    def save(self, columns, path=None, **options):
        path = path or self.new_path()
        path.parent.mkdir(exist_ok=True)
        pq.write_table(pa.table(columns), path, **options)
        return path

    def view(self, path, columns="", options=""):
        self.result(view_sql(path, columns, options))

    def write(self, query, options=""):
        path = self.new_path()
        self.result(f"INSERT OVERWRITE DIRECTORY '{path}' USING parquet {options} {query}")
        return path

    def assert_holds(self, path, expected):
        """The files, in order, have the rows of the table."""
        found = pa.concat_tables(read(file) for file in files_in(path))
        self.assertEqual(found.column_names, expected.column_names)
        for name, column in zip(found.column_names, found.columns, strict=True):
            lossless = pc.CastOptions(column.type, allow_time_truncate=True)
            wanted = pc.cast(expected[name], options=lossless)
            if not column.equals(wanted):  # as where there is a NaN
                same = repr(column.to_pylist()) == repr(wanted.to_pylist())
                self.assertTrue(same, f"{name} differs")


def view_sql(path, columns="", options=""):
    return (
        f"CREATE OR REPLACE TEMPORARY VIEW t {columns} USING parquet "
        f"OPTIONS (path '{path}' {options})"
    )


def files_in(folder):
    return sorted(folder.glob("*.parquet"))


def read(file):
    options = {"coerce_int96_timestamp_unit": "us", "page_checksum_verification": True}
    return pq.ParquetFile(file, **options).read(use_threads=False)


def random_table(rows, seed=1):
    """Flat and nested columns, with NULLs and empty lists at every depth."""
    rng = random.Random(seed)

    def value(kind):
        if rng.random() < 0.15:
            return None
        if pa.types.is_map(kind):
            return [(f"k{i}", value(kind.item_type)) for i in range(rng.randrange(3))]
        if pa.types.is_list(kind):
            return [value(kind.value_type) for _ in range(rng.randrange(4))]
        if pa.types.is_struct(kind):
            return {field.name: value(field.type) for field in kind}
        number = rng.randrange(-50, 50) if rng.random() < 0.7 else rng.randrange(-(10**6), 10**6)
        if pa.types.is_string(kind):
            return f"é{number}" * (number % 5)
        if pa.types.is_decimal(kind):
            return Decimal(number).scaleb(-kind.scale)
        return number > 0 if pa.types.is_boolean(kind) else number

    point = pa.struct({"x": pa.int32(), "tags": pa.list_(pa.string())})
    kinds = {
        "b": pa.bool_(),
        "i": pa.int32(),
        "d": pa.float64(),
        "s": pa.string(),
        "narrow": pa.decimal128(9, 2),
        "wide": pa.decimal128(30, 4),
        "point": point,
        "grid": pa.list_(pa.list_(pa.int64())),
        "places": pa.map_(pa.string(), pa.list_(point)),
    }
    columns = {name: pa.array([value(k) for _ in range(rows)], k) for name, k in kinds.items()}
    return pa.table({"id": range(rows), **columns})
