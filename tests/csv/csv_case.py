"""One `graft sql` process and one folder for each class of tests."""

import itertools
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

COMMAND = [os.environ["GRAFT"], "sql", "--format", "json", "--threads", "3"]


class GraftError(Exception):
    pass


class Table:
    def __init__(self, line):
        answer = json.loads(line)
        if "error" in answer:
            raise GraftError("{class}: {message}".format(**answer["error"]))
        self.columns = " ".join("{name}:{type}".format(**column) for column in answer["columns"])
        self.rows = answer["rows"]


def literal(value):
    if value is None:
        return "CAST(NULL AS STRING)"
    return "'" + "".join(c if c.isalnum() else f"\\U{ord(c):08x}" for c in str(value)) + "'"


def listed(**options):
    return ", ".join(f"{key} {literal(value)}" for key, value in options.items())


class CsvCase(unittest.TestCase):
    arguments = ()

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.numbers = itertools.count()
        command = [*COMMAND, "--keep-going", "--set", "spark.sql.session.timeZone=UTC"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        cls.graft = cls.enterClassContext(subprocess.Popen([*command, *cls.arguments], **pipes))

    def sql(self, statement):
        self.graft.stdin.write(f"{statement};\n".encode())
        self.graft.stdin.flush()
        return Table(self.graft.stdout.readline())

    def path(self, extension=""):
        return self.folder / f"{next(self.numbers)}{extension}"

    def file(self, contents, extension=".csv"):
        path = self.path(extension)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    def read(self, contents, schema="", *, using="csv", query="SELECT * FROM t", **options):
        path = contents if isinstance(contents, Path) else self.file(contents)
        source = (
            f"{schema and f'({schema})'} USING {using} OPTIONS ({listed(path=path, **options)})"
        )
        self.sql(f"CREATE OR REPLACE TEMPORARY VIEW t {source}")
        return self.sql(query)

    def detect(self, contents, **options):
        return self.read(contents, detect=True, **options)

    def by_path(self, path):
        command = [*COMMAND, "--table", f"t={path}", "-e", "SELECT * FROM t"]
        return Table(subprocess.run(command, capture_output=True, check=False).stdout)

    def write(self, query, using="csv", **options):
        folder = self.path()
        given = f"OPTIONS ({listed(**options)})" if options else ""
        self.sql(f"INSERT OVERWRITE DIRECTORY '{folder}' USING {using} {given} {query}")
        return folder

    def written(self, query, using="csv", **options):
        files = sorted(self.write(query, using, **options).glob("[!_.]*"))
        return b"".join(file.read_bytes() for file in files)

    def fails(self, message):
        return self.assertRaisesRegex(GraftError, message)

    def assert_table(self, table, columns, rows):
        self.assertEqual((table.columns, table.rows), (columns, rows))
